"""What the server tells Prometheus. No label holds anything that a user sent."""

from collections.abc import Mapping
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        counter = partial(Counter, namespace="dialoop", registry=self.registry)
        gauge = partial(Gauge, namespace="dialoop", registry=self.registry)
        histogram = partial(Histogram, namespace="dialoop", registry=self.registry)
        self.requests = histogram("request_seconds", "Time to answer.", ["route", "status"], buckets=_SECONDS)
        self.batches = histogram("batch_size", "Turns weighed together.", buckets=(1, 2, 4, 8, 16, 32, 64, 128))
        self.turns = counter("turns", "Turns committed.", ["arm", "version", "author"])
        self.skills = counter("skill_turns", "Turns by active skill.", ["version", "skill"])
        self.handoffs = counter("handoffs", "Replies that ask for a person.", ["arm", "version"])
        self.shadow = counter("shadow_turns", "Shadow decisions, against the reply served.", ["version", "result"])
        self.refills = counter("feature_refills", "States that Feast lacked and the journal supplied.")
        self.feature_errors = counter("feature_errors", "Calls to Feast's online store that failed.")
        self.bot_failures = counter("bot_failures", "Calls to your own bot that led to the fall-back.", ["cause"])
        self.alert = gauge("alert", "1 while something needs a person; the log says what.", ["reason"])
        self._arms = gauge("serving_info", "1 for the versions that take new conversations.", ["arm", "version"])
        self._ever_shown: set[tuple[str, str]] = set()

    def show_arms(self, arms: Mapping[str, str]) -> None:
        self._ever_shown |= set(arms.items())
        for arm, version in self._ever_shown:
            self._arms.labels(arm, version).set(arms.get(arm) == version)
