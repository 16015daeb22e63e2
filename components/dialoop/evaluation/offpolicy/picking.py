"""Choose among trained policies on the validation conversations."""

from collections.abc import Mapping

import numpy as np

from dialoop.core.findings import Findings, Table
from dialoop.evaluation.offpolicy.estimates import Assessor, Estimate
from dialoop.evaluation.offpolicy.judgement import too_small
from dialoop.evaluation.offpolicy.sample import Contender, Sample

REPLICATES = 6
_CONFIDENCE = 0.9


def pick(sample: Sample, players: Mapping[str, Contender], seed: int) -> tuple[str, Findings]:
    """The first is kept unless another is ahead by more than the noise, which on small data is most of any lead."""
    first = next(iter(players))
    if len(players) == 1:
        return first, Findings(notes=[f"The candidate is the {first} policy."])
    if why := too_small(sample):
        return first, Findings(notes=[f"The candidate is the {first} policy, with no comparison: {why}."])
    assessor = Assessor(sample, seed)
    assessed = {name: assessor.assess(player) for name, player in players.items()}
    scores = {}
    for name, assessment in assessed.items():
        replicates = np.mean([estimate.replicates for estimate in assessment.estimates[:2]], 0)
        scores[name] = Estimate(name, float(replicates.mean()), replicates)
    leads = {name: score.minus(scores[first]).interval(_CONFIDENCE).low for name, score in scores.items()}
    chosen = max(leads, key=leads.__getitem__)
    table = Table(
        title="Learners on the validation conversations",
        columns=["learner", "fitted Q", "customer model", "overlap", "picked"],
        rows=[
            [name, *(each.value for each in found.estimates[:2]), found.overlap, "yes" if name == chosen else ""]
            for name, found in assessed.items()
        ],
    )
    return chosen, Findings(notes=[f"The candidate is the {chosen} policy."], tables=[table])
