"""The page that tells what one run found."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from dialoop.core.findings import Findings
from dialoop.core.release import Release
from dialoop.core.verdict import Verdict
from dialoop.report import skill_graph
from dialoop.report.charts import curve_chart
from dialoop.report.page import render

Points = Sequence[Sequence[float]]
_HEADINGS = {"verdict": "Evaluation", "corpus": "Data", "catalogue": "Actions", "picked": "Learners"}


def run_page(
    *,
    project: str,
    task: str,
    release: Release,
    verdict: Verdict,
    graph: skill_graph.SkillGraph,
    curves: Mapping[str, Mapping[str, Points]],
    findings: Mapping[str, Findings],
) -> str:
    """`curves` is by trainer, then by series; series of one name share a chart. `findings` is by artifact."""
    series: dict[str, dict[str, Points]] = defaultdict(dict)
    for trainer, own in curves.items():
        for name, points in own.items():
            if points:
                series[name][trainer] = points
    nodes, arrows = skill_graph.lay_out(graph)
    return render(
        "run.html",
        project=project,
        task=task,
        release=release,
        verdict=verdict,
        nodes=nodes,
        arrows=arrows,
        canvas=(skill_graph.WIDTH, skill_graph.HEIGHT),
        colours={node.skill.name: node.colour for node in nodes},
        charts={name: curve_chart(lines) for name, lines in series.items()},
        dialogues=[dialogue for found in findings.values() for dialogue in found.dialogues],
        findings={_HEADINGS.get(name, name.capitalize()): found for name, found in findings.items()},
    )
