"""The simulated A/B test: two arms on the same goals and the same users, judged by a paired bootstrap."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from dialoop.core.settings.method import EvaluationSettings
from dialoop.core.verdict import Interval, Measure, Verdict

_RESAMPLES = 2000
Outcomes = NDArray[Any]  # a record for each goal: success, turns, acts, told, told_wanted


class Contrast(NamedTuple):
    baseline: Interval
    candidate: Interval
    difference: Interval


def judge(baseline: Outcomes, candidate: Outcomes, limits: EvaluationSettings, method: str, seed: int) -> Verdict:
    """`better` needs the whole 95% interval of the gain above 0, and of each guardrail within its limit."""
    both = baseline["success"] * candidate["success"]  # failing early must not look like being quick
    ratios = [
        (numerator, denominator)
        for arm in (baseline, candidate)
        for numerator, denominator in (
            (arm["success"], np.ones(len(arm))),
            (arm["turns"] * both, both),
            (arm["acts"], arm["turns"]),
            (arm["told_wanted"], arm["told"]),
        )
    ]
    success, turns, acts, precision = contrasts(np.array(ratios), seed)
    guardrails = (
        ("turns, on goals that both complete", turns, 1, limits.max_extra_turns),
        ("acts per turn", acts, 1, limits.max_extra_acts),
        ("inform precision", precision, -1, limits.max_precision_loss),
    )
    measures, broken = [], []
    for name, (before, after, change), harm, limit in guardrails:
        least, most = sorted((harm * change.low, harm * change.high))
        measures.append(Measure(name=name, baseline=before, candidate=after, passed=most <= limit))
        broken += [name] if least > limit else []
    gain, doubtful = success.difference, [measure.name for measure in measures if not measure.passed]
    points, low, high = (f"{100 * value:+.1f}" for value in (gain.value, gain.low, gain.high))
    reason = f"Success changes by {points} points (95% interval {low} to {high})"
    verdict: Literal["better", "worse", "inconclusive"] = "inconclusive"
    if broken or gain.high < 0:
        verdict = "worse"
    elif gain.low > 0 and not doubtful:
        verdict = "better"
    if doubtful:
        reason += f", and a guardrail {'is broken' if broken else 'is in doubt'}: {'; '.join(broken or doubtful)}."
    else:
        reason += ", and every guardrail holds."
    return Verdict(
        verdict=verdict,
        reason=reason,
        method=method,
        metric="success",
        baseline=_proportion(baseline["success"]),
        candidate=_proportion(candidate["success"]),
        difference=gain,
        measures=tuple(measures),
    )


def contrasts(ratios: NDArray[Any], seed: int) -> list[Contrast]:
    """`ratios` is [2 * measures, numerator and denominator, goals], the baseline's half first."""
    rng, count = np.random.default_rng(seed), ratios.shape[2]
    draws = (np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES))
    sums = np.array([ratios.sum(2), *(ratios @ weights for weights in draws)])
    before, after = np.split(sums[..., 0] / np.maximum(sums[..., 1], 1e-9), 2, axis=1)
    return [Contrast(*map(_interval, (b, a, a - b))) for b, a in zip(before.T, after.T, strict=True)]


def _interval(estimates: NDArray[Any]) -> Interval:
    low, high = np.quantile(estimates[1:], (0.025, 0.975))
    return Interval(value=estimates[0], low=low, high=high)


def _proportion(successes: NDArray[Any]) -> Interval:
    """Wilson's interval, which unlike a bootstrap has a width at 100% too."""
    low, high = binomtest(int(successes.sum()), len(successes)).proportion_ci(method="wilson")
    return Interval(value=int(successes.sum()) / len(successes), low=low, high=high)
