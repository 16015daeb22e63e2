"""Choose among trained policies on the validation conversations."""

from collections.abc import Mapping

from dialoop.core.findings import Findings, Table
from dialoop.evaluation.offpolicy.estimates import Assessment, Assessor
from dialoop.evaluation.offpolicy.judgement import too_small
from dialoop.evaluation.offpolicy.sample import Contender, Sample

REPLICATES = 6
_CONFIDENCE = 0.95


def pick(sample: Sample, players: Mapping[str, Contender], seed: int) -> tuple[str, Findings]:
    """The first is kept unless another is ahead by more than the noise, which on small data is most of any lead."""
    first = next(iter(players))
    if len(players) == 1:
        return first, Findings(notes=[f"The candidate is the {first} policy."])
    if why := too_small(sample):
        return first, Findings(notes=[f"The candidate is the {first} policy, with no comparison: {why}."])
    assessor = Assessor(sample, seed)
    assessed = {name: assessor.assess(player) for name, player in players.items()}
    leads = {name: _lead(found, assessed[first]) for name, found in assessed.items()}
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


def _lead(one: Assessment, other: Assessment) -> float:
    """The smaller of the fitted estimators' lower bounds. Importance weights are too noisy for a sample this small."""
    pairs = zip(one.estimates[:2], other.estimates[:2], strict=True)
    return min(ahead.minus(behind).interval(_CONFIDENCE).low for ahead, behind in pairs)
