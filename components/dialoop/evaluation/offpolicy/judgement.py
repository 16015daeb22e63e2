"""The verdict on a candidate, from conversations that were used for neither training nor picking."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import stats

from dialoop.core.findings import Findings
from dialoop.core.verdict import Interval, Verdict
from dialoop.evaluation.offpolicy import explanation
from dialoop.evaluation.offpolicy.estimates import CONFIDENCE, Assessor, Estimate
from dialoop.evaluation.offpolicy.sample import Contender, Sample

REPLICATES = 12
_LEAST_EPISODES, _LEAST_EVENTS = 100, 10
_PREDICTABLE = 0.93  # agents whose next action can be told this often leave no alternatives to compare
_LIVE_Z = 4.2  # 80% power for a test that is read continuously at 5%; a fixed-length one would need 2.8


def judge(sample: Sample, candidate: Contender, champion: Contender | None, seed: int) -> tuple[Verdict, Findings]:
    """Without a champion, the baseline is what the logging agents achieved."""
    outcomes = sample.conversations["outcome"].to_numpy()
    binary = bool(np.isin(outcomes, (0, 1)).all())
    least, most = float(outcomes.min(initial=0)), float(outcomes.max(initial=1 if binary else 0))
    observed, spread = _observed(sample, least, most), max(most - least, 1e-9)
    anything = Interval(value=observed.value, low=least, high=most)
    common = {
        "metric": "conversion" if binary else "mean outcome",
        "method": f"Fitted Q evaluation, a second customer model and a doubly robust estimate on {len(outcomes):,} "
        f"held-out conversations, with one-sided {CONFIDENCE:.0%} bounds from {REPLICATES} bootstrap refits.",
    }
    if why := too_small(sample):
        reason = f"The logs cannot tell: {why}. {_live_test(sample, 0)}"
        difference = Interval(value=0, low=-spread, high=spread)
        verdict = Verdict(
            verdict="inconclusive",
            reason=reason,
            baseline=observed,
            candidate=anything,
            difference=difference,
            **common,
        )
        return verdict, explanation.findings(sample, candidate, None, None)

    assessor = Assessor(sample, seed)
    model_fault = assessor.model_fault()
    new = assessor.assess(candidate, model_fault)
    old = assessor.assess(champion, model_fault) if champion else None
    rivals = old.estimates if old else [assessor.observed()] * len(new.estimates)
    gains = [estimate.minus(rival) for estimate, rival in zip(new.estimates, rivals, strict=True)]
    difference = _envelope(gains, -spread, spread)

    if (share := _predictability(sample)) >= _PREDICTABLE:
        why = f"the logged agents act by rule ({share:.0%} of their turns follow from the text), so the logs hold no "
        why += "alternatives to compare; serving.exploration would supply them"
    elif sum(gain.fault is None for gain in gains) < 2:
        faults = dict.fromkeys(gain.fault for gain in gains if gain.fault)
        why = f"fewer than two estimators pass their checks ({'; '.join(faults)})"
    shown = f"{difference.value:+.3f} ({difference.low:+.3f} to {difference.high:+.3f})"
    rival = "the champion" if champion else "the logged agents"
    ruling, reason = "inconclusive", f"The logs cannot tell: {why or f'the difference from {rival} is {shown}'}."
    if not why and (difference.low > 0 or difference.high < 0):
        ruling, side = ("better", "ahead of") if difference.low > 0 else ("worse", "behind")
        reason = f"Every reliable estimator puts the candidate {side} {rival}: the difference is {shown}."
    else:
        reason += f" {_live_test(sample, difference.value)}"
    verdict = Verdict.model_validate(
        {
            "verdict": ruling,
            "reason": reason,
            "baseline": _envelope(old.estimates, least, most) if old else observed,
            "candidate": _envelope(new.estimates, least, most),
            "difference": difference,
            "measures": explanation.measures(sample, new, old),
            **common,
        }
    )
    return verdict, explanation.findings(sample, candidate, new, old)


def too_small(sample: Sample) -> str | None:
    outcomes = sample.episodes.outcome[sample.episodes.last]
    if len(outcomes) < _LEAST_EPISODES:
        return (
            f"only {len(outcomes)} held-out conversations have a decision and an outcome, of {_LEAST_EPISODES} needed"
        )
    if (events := len(outcomes) - np.unique(outcomes, return_counts=True)[1].max()) < _LEAST_EVENTS:
        return f"all but {events} of the held-out conversations have the same outcome"
    return None


def _envelope(estimates: Sequence[Estimate], least: float, most: float) -> Interval:
    """The widest bounds among the reliable estimates. With fewer than two of those, any value is possible."""
    reliable = [estimate.interval() for estimate in estimates if estimate.fault is None]
    bounds = (least, most)
    if len(reliable) >= 2:
        bounds = (min(each.low for each in reliable), max(each.high for each in reliable))
    values = [each.value for each in (reliable if len(reliable) >= 2 else estimates)]
    value, low, high = np.clip([np.median(values), *bounds], least, most).tolist()
    return Interval(value=value, low=low, high=high)


def _observed(sample: Sample, least: float, most: float) -> Interval:
    """A user's conversations are not independent, so the error is summed by user."""
    outcomes = sample.conversations["outcome"].to_numpy()
    if len(outcomes) < 2 or outcomes.min() == outcomes.max():
        return Interval(value=float(outcomes.sum() / max(len(outcomes), 1)), low=least, high=most)
    mean = float(outcomes.mean())
    margin = stats.t.ppf(CONFIDENCE, len(outcomes) - 1) * np.linalg.norm(np.bincount(sample.user, outcomes - mean))
    margin /= len(outcomes)
    return Interval(value=mean, low=max(mean - margin, least), high=min(mean + margin, most))


def _predictability(sample: Sample) -> float:
    """Logged exploration is an alternative for certain, however little of it there is."""
    if (sample.turns["propensity"] < 0.5).any():
        return 0.0
    return float((sample.habits.argmax(1) == sample.episodes.action).mean())


def _live_test(sample: Sample, difference: float) -> str:
    outcomes = sample.conversations["outcome"].to_numpy()
    mean, variance = (outcomes.mean(), outcomes.var()) if len(set(outcomes)) > 1 else (0.5, 0.25)
    gap = max(abs(difference), 0.1 * abs(mean), 0.05 * math.sqrt(variance))
    users = math.ceil(2 * variance * (_LIVE_Z / gap) ** 2 / 100) * 100
    return f"A live test with about {users:,} users an arm would settle a difference of {gap:.3f}."
