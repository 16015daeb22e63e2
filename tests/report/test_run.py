from html.parser import HTMLParser
from itertools import pairwise

import pytest
from tests.releases import small_verdict

from dialoop.core.findings import Findings, Line, Table, Transcript
from dialoop.core.release import Release
from dialoop.core.verdict import Interval, Measure
from dialoop.report.run import run_page
from dialoop.report.skill_graph import HEIGHT, WIDTH, Edge, Skill, SkillGraph, lay_out

MARKUP = '</title></text><script>alert("x")</script><img src=x> $\\frac{ {{ 7*7 }}$'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def chain(*names):
    return SkillGraph(
        skills=[Skill(name=name, share=1 / len(names), examples=[f"example of {name}"]) for name in names],
        edges=[Edge(source=one, target=other, share=0.5) for one, other in pairwise(names)],
    )


def page_about(text):
    few, many = Interval(value=5.0, low=4.9, high=5.1), Interval(value=9.25, low=9.0, high=9.5)
    turns = [Line(speaker="user", text=text), Line(speaker="agent", text="Which order?", skill=text, action=text)]
    found = Findings(
        notes=[text],
        tables=[Table(title=text, columns=[text, "rows", "none"], rows=[[text, 12345, None]])],
        dialogues=[Transcript(title=text, turns=turns)],
    )
    return run_page(
        project="shop",
        task="ecommerce",
        release=Release(version="2", champion="1", outcome="`dialoop approve` makes it the champion."),
        verdict=small_verdict(measures=(Measure(name="turns", baseline=few, candidate=many, passed=False),)),
        graph=chain("greet", text, "close"),
        curves={"policy": {text: [[0, 0.1], [1000, 0.9]], "empty": []}, text: {text: [[1000, 0.9]]}},
        findings={"corpus": found},
    )


def test_the_page_gives_the_verdict_guardrails_skills_and_findings():
    page = Page(page_about("ask"))
    for expected in ("Version 2 is better", "60.0%", "89.0% to 91.0%", "+30.0", "9.25", "broken", "12,345"):
        assert expected in page.text
    assert all(f"example of {name}" in page.text for name in ("greet", "ask", "close"))
    assert [tag for tag, _ in page.elements].count("svg") == 2


def test_a_reply_has_the_colour_of_its_skill_in_the_graph():
    elements = Page(page_about("ask")).elements
    fills = [attributes["fill"] for tag, attributes in elements if tag == "circle"]
    (reply,) = [attributes for _, attributes in elements if attributes.get("class") == "turn"]
    assert len(set(fills)) == 3
    assert reply["style"] == f"--tone: {fills[1]}"


def test_text_stays_text_and_nothing_is_loaded():
    page = Page(page_about(MARKUP))
    assert MARKUP in page.text
    assert not {"script", "img", "link"} & {tag for tag, _ in page.elements}
    links = [value for _, found in page.elements for key, value in found.items() if key.endswith(("href", "src"))]
    assert all(link.startswith("#") for link in links)


def test_equal_runs_give_equal_pages():
    assert page_about("ask") == page_about("ask")


@pytest.mark.parametrize("count", [1, 2, 12, 64])
def test_skills_follow_the_flow_and_never_overlap(count):
    names = [f"skill {number}" for number in range(count)]
    graph = chain(*names)
    nodes, arrows = lay_out(SkillGraph(skills=[graph.skills[0], *graph.skills[:0:-1]], edges=graph.edges))
    assert [node.skill.name for node in nodes] == names
    assert len(arrows) == count - 1
    for place, node in enumerate(nodes):
        assert node.radius < node.centre.real < WIDTH - node.radius
        assert node.radius < node.centre.imag < HEIGHT - node.radius
        assert all(abs(node.centre - other.centre) > node.radius + other.radius for other in nodes[:place])
