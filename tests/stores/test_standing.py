from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from dialoop.core.errors import InputError
from dialoop.stores import decisions
from dialoop.stores.standing import EXTERNAL, Entry, Standing, Traffic

VERSIONS = st.sampled_from("1234")
SHARES = st.sampled_from([0.1, 0.5])
BY = {"who": "test", "why": ""}


class AnyHistory(RuleBasedStateMachine):
    """Whatever runs, people, servers and live tests do, in whatever order, only proven models are served."""

    def __init__(self):
        super().__init__()
        self.standing = Standing.of([decisions.baseline(Standing(), version="1", replaces=None, who="test")])
        self.champions, self.proven, self.tried = {"1"}, set(), set()

    def record(self, decide, **arguments):
        before, entry = self.standing, None
        with suppress(InputError):
            entry = decide(before, **arguments)
        for _ in range(5):
            if entry:
                self.standing = Standing.of([*self.standing.entries, entry])
                entry = self.standing.due()
        assert entry is None, "the rules keep asking for more entries"
        if self.standing.champion != before.champion:
            assert self.standing.champion in self.champions or (self.standing.champion, before.champion) in self.proven
            self.champions.add(self.standing.champion)

    @rule(version=VERSIONS, against=st.none() | VERSIONS, verdict=st.sampled_from(["better", "inconclusive", "worse"]))
    def gate(self, version, against, verdict):
        before, against = self.standing, against or self.standing.champion
        if verdict == "better":
            self.proven.add((version, against))
        self.record(decisions.gate, version=version, against=against, verdict=verdict, **BY)
        if not before.alert:
            assert self.standing.champion == before.champion
            assert self.standing.alert is None
            assert before.experiment in (None, self.standing.experiment)
        if self.standing.champion == before.champion:
            assert decisions.gate(self.standing, version=version, against=against, verdict=verdict, **BY) is None

    @rule(version=st.none() | VERSIONS)
    def approve(self, version):
        self.record(decisions.approve, version=version, against=None, **BY)

    @rule(to=st.none() | VERSIONS)
    def rollback(self, to):
        self.record(decisions.rollback, to=to, **BY)

    @rule(version=VERSIONS, share=SHARES)
    def trial(self, version, share):
        self.tried.add((version, self.standing.champion))
        self.record(decisions.trial, version=version, share=share, **BY)

    @rule(share=st.just(0.0) | SHARES, external=st.booleans())
    def start_server(self, share, external):
        self.record(decisions.traffic, wanted=Traffic(share=share, external=external), who="test")

    @rule(alias=st.sampled_from(["champion", "challenger"]), version=st.none() | VERSIONS)
    def edit_in_mlflow(self, alias, version):
        self.record(lambda _: Entry(event="edit", aliases={alias: version}, **BY))

    @precondition(lambda self: self.standing.experiment)
    @rule(result=st.sampled_from(["won", "lost", "undecided"]))
    def conclude(self, result):
        test = self.standing.experiment
        if result == "won":
            self.proven.add((test.challenger, test.champion))
        self.record(decisions.conclude, experiment=test, result=result, **BY)
        if result != "won" and self.standing.experiment:
            assert self.standing.experiment.challenger != test.challenger

    @precondition(lambda self: self.standing.ended)
    @rule(data=st.data())
    def find_harm_late(self, data):
        before = self.standing
        test = data.draw(st.sampled_from([test for test in before.experiments if test.id in before.ended]))
        self.record(decisions.conclude, experiment=test, result="lost", **BY)
        assert self.standing.champion == before.champion
        if before.experiment and before.experiment.challenger != test.challenger:
            assert self.standing.experiment == before.experiment

    @invariant()
    def traffic_goes_only_to_a_challenger_with_evidence(self):
        if test := self.standing.experiment:
            assert test.champion == self.standing.champion != test.challenger
            assert test.challenger == EXTERNAL or (test.challenger, test.champion) in self.proven | self.tried


TestAnyHistory = AnyHistory.TestCase
TestAnyHistory.settings = settings(max_examples=200, stateful_step_count=25, deadline=None, derandomize=True)
