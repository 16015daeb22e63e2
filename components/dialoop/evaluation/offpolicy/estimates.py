"""Three estimates of a policy's mean outcome, each with the check that says whether it may be relied on."""

from dataclasses import dataclass

from scipy import stats

from dialoop.core.protocols import Floats
from dialoop.core.verdict import Interval
from dialoop.evaluation.offpolicy import fitted_q
from dialoop.evaluation.offpolicy.rollouts import Played, play
from dialoop.evaluation.offpolicy.sample import Contender, Sample
from dialoop.learning.offline.behaviour import learn_customers

CONFIDENCE = 0.99  # one-sided
LEAST_OVERLAP = 0.9
LEAST_MATCHES = 50  # effective turns on which the agents said what the policy would
LEAST_EFFECTIVE = 100  # effective conversations, for importance weights
_RARE = 0.005


@dataclass(frozen=True)
class Estimate:
    name: str
    value: float
    replicates: Floats
    fault: str | None = None  # why it may not be relied on
    shortfall: float = 0.0  # by how much unseen data says that it is too low; the interval grows to that side

    def minus(self, other: "Estimate") -> "Estimate":
        value, replicates = self.value - other.value, self.replicates - other.replicates
        return Estimate(self.name, value, replicates, self.fault or other.fault, self.shortfall - other.shortfall)

    def interval(self, confidence: float = CONFIDENCE) -> Interval:
        """Student's t allows for a spread that is itself estimated from few replicates."""
        margin = float(stats.t.ppf(confidence, len(self.replicates) - 1) * self.replicates.std(ddof=1))
        low, high = sorted((self.value, self.value + self.shortfall))
        return Interval(value=self.value, low=low - margin, high=high + margin)


@dataclass(frozen=True)
class Assessment:
    estimates: tuple[Estimate, Estimate, Estimate]
    played: Played
    overlap: float  # the share of its turns on which the agents sometimes say the same
    matches: float  # the effective number of logged turns that agree with it
    effective: float  # the effective number of logged conversations that agree with it throughout


class Assessor:
    """Fits the customer model once, for any number of policies."""

    def __init__(self, sample: Sample, seed: int) -> None:
        self.sample, self._seed = sample, seed
        self._model = learn_customers(sample.task, sample.episodes, sample.row_weights, seed)
        self._rare = min(sample.task.terms.support or _RARE, _RARE)
        self._outcomes = sample.episodes.outcome[sample.episodes.last]

    def observed(self) -> Estimate:
        """What the logging agents achieved."""
        value = float(self.sample.conversations["outcome"].to_numpy().mean())
        return Estimate("held-out logs", value, self.sample.overall(self.sample.mean(self._outcomes)))

    def model_fault(self) -> str | None:
        """With the agents' imitation speaking, the customer model must give back the logs' own rate."""
        modelled, seen = play(self.sample, self._model, None, self._rare, self._seed).outcome.mean(), self._outcomes
        if abs(modelled - seen.mean()) > 3 * stats.sem(seen) + 0.1 * seen.mean():
            return f"it puts the agents' own result at {modelled / max(seen.mean(), 1e-9):.0%} of what was observed"
        return None

    def assess(self, player: Contender, model_fault: str | None = None) -> Assessment:
        sample, episodes = self.sample, self.sample.episodes
        played = play(sample, self._model, player, self._rare, self._seed)
        fitted = fitted_q.fit_q(sample, player.choices, self._seed)
        unseen, weights = fitted_q.out_of_bag(sample, fitted), fitted_q.importance(sample, player.choices)
        agrees = (player.choices == episodes.action) / sample.propensity
        overlap = 1 - float(played.unsupported.sum() / max(played.turns.sum(), 1e-9))
        matches, effective = fitted_q.effective_size(agrees), fitted_q.effective_size(weights[episodes.last])

        apart = None
        if overlap < LEAST_OVERLAP:
            apart = f"on {1 - overlap:.0%} of its turns the policy says what the agents hardly ever do"
        elif matches < LEAST_MATCHES:
            apart = f"the agents agree with the policy on only {matches:.0f} effective turns, of {LEAST_MATCHES} needed"
        thin = None
        if effective < LEAST_EFFECTIVE:
            thin = f"its effective sample size is {effective:.0f}, of {LEAST_EFFECTIVE} needed"
        elif not 0.5 < (mass := weights[episodes.last].mean()) < 1.5:
            thin = f"its importance weights average {mass:.2f}, not 1"

        # Unseen turns on which the agents did as the policy would show how far the fitted values are off.
        errors, hopeful, shortfall = fitted_q.residuals(sample, unseen)[0, agrees > 0], None, 0.0
        if not apart:
            shortfall = float(errors.mean() * played.turns.mean())
            if -errors.mean() > 3 * stats.sem(errors) + 0.1 * self._outcomes.mean():
                hopeful = f"its values are {-errors.mean() * episodes.span:.3f} too high on unseen turns"

        # The sample's part of the spread comes from reweighting scores; the refitting's, from each replicate's values.
        scores = fitted_q.doubly_robust(sample, unseen, weights)
        refitted = fitted_q.doubly_robust(sample, fitted, weights).mean(1)
        estimates = (
            self._estimate("fitted Q", sample.mean(fitted.chosen[:, episodes.first]), apart or hopeful, shortfall),
            self._estimate("customer model", sample.mean(played.outcome, played.episodes), apart or model_fault),
            self._estimate("doubly robust", sample.mean(scores) + refitted - refitted.mean(), apart or thin),
        )
        return Assessment(estimates, played, overlap, matches, effective)

    def _estimate(self, name: str, means: Floats, fault: str | None, shortfall: float = 0.0) -> Estimate:
        replicates = self.sample.overall(means)
        return Estimate(name, float(replicates.mean()), replicates, fault, shortfall * self.sample.episodes.span)
