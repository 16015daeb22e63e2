"""The ledger's entries, and what follows from them: which versions may be served, and what must happen next."""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

FORMAT = 1
EXTERNAL = "external"  # stands for a version where an arm is a bot behind a URL
Alias = Literal["champion", "challenger", "candidate"]
ALIASES: tuple[Alias, ...] = ("champion", "challenger", "candidate")
REWORDED = "reworded"  # the gate's verdict on the champion's own policy with other wordings
REFRESHED = "refreshed"  # ... and on a model that does as well as the champion, with a changed database
PASSES = ("better", REWORDED, REFRESHED)
Result = Literal["won", "lost", "undecided"]


class Experiment(BaseModel, frozen=True):
    """A live test. Nothing in it changes while it runs."""

    id: str
    champion: str
    challenger: str
    share: float  # of users who get the challenger
    salt: str
    started_at: datetime


class Traffic(BaseModel, frozen=True):
    """What the servers' settings ask for."""

    share: float = 0.0
    external: bool = False  # the challenger is a bot behind a URL


class Entry(BaseModel, frozen=True):
    """One event. `aliases` holds the moves that it made; None removes an alias."""

    format: int = FORMAT
    event: Literal["baseline", "gate", "approve", "rollback", "trial", "edit", "queue", "traffic", "start", "result"]
    who: str = "dialoop"
    why: str
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    aliases: dict[Alias, str | None] = {}
    version: str | None = None  # gate, trial, result: the version judged
    against: str | None = None  # ... and the champion that it was compared with
    verdict: str | None = None  # gate
    result: Result | None = None
    test: str | None = None  # result: the experiment's id
    traffic: Traffic | None = None  # traffic, trial
    experiment: Experiment | None = None  # start


@dataclass
class Standing:
    """The fold of a ledger. An alias is a request; `champion` and `challenger` are what the evidence allows."""

    entries: list[Entry] = field(default_factory=list)
    applied: bool = True  # false while a writer has yet to move the aliases in MLflow
    aliases: dict[Alias, str] = field(default_factory=dict)
    line: list[str] = field(default_factory=list)  # of champions, oldest first; a rollback shortens it
    former: set[str] = field(default_factory=set)  # every version that was ever champion
    challenger: str | None = None
    waiting: str | None = None  # passed its gate while a test was running
    experiment: Experiment | None = None
    experiments: list[Experiment] = field(default_factory=list)
    ended: dict[str, datetime] = field(default_factory=dict)  # by experiment
    decided: dict[str, Entry] = field(default_factory=dict)  # by experiment
    traffic: Traffic = field(default_factory=Traffic)
    set_aside: set[str] = field(default_factory=set)  # withdrawn or rolled back; only a person brings one back
    # Evidence holds for one pair, (version, champion), so a new champion makes it stale.
    verdicts: dict[tuple[str, str | None], str] = field(default_factory=dict)
    results: dict[tuple[str, str | None], Result] = field(default_factory=dict)
    trials: dict[tuple[str, str | None], float] = field(default_factory=dict)

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Self:
        standing = cls()
        for entry in entries:
            standing._apply(entry)
        return standing

    @property
    def champion(self) -> str | None:
        return self.line[-1] if self.line else None

    def objection(self, version: str) -> str | None:
        """Why the evidence does not let a version replace the champion, if it does not."""
        pair = (version, self.champion)
        if self.results.get(pair) == "lost":
            return f"version {version} lost its live test against the champion, version {self.champion}"
        if self.results.get(pair) == "won" or self.verdicts.get(pair) in PASSES:
            return None
        if pair in self.verdicts:
            return f"the gate's verdict on version {version} was '{self.verdicts[pair]}', and it has won no live test"
        if earlier := [against for judged, against in self.verdicts if judged == version]:
            return f"version {version} was compared with version {earlier[-1]}, and the champion is now {self.champion}"
        return f"version {version} has not been through the gate"

    @property
    def alert(self) -> str | None:
        """Says so while an alias asks for something that is not served."""
        wanted, rival = self.aliases.get("champion"), self.aliases.get("challenger")
        if wanted != self.champion:
            fault = f"is not followed: {self.objection(wanted)}" if wanted else "was removed"
            return f"The champion alias {fault}. Version {self.champion} is still served; `dialoop rollback` mends it."
        if rival and rival not in (self.challenger, self.champion):
            return f"The challenger alias is not followed: {self.objection(rival)}."
        return None

    def due(self) -> Entry | None:
        """The entry that the rules call for next, with nobody's decision."""
        if self.champion is None:
            return None
        if self.aliases.get("challenger") == self.champion:
            return Entry(event="queue", why=f"Version {self.champion} is the champion.", aliases={"challenger": None})
        if self.experiment:
            return None
        rival = EXTERNAL if self.traffic.external and EXTERNAL not in self.set_aside else self.challenger
        if rival and (share := self.trials.get((rival, self.champion), self.traffic.share)):
            experiment = Experiment(
                id=f"test-{len(self.experiments) + 1}",
                champion=self.champion,
                challenger=rival,
                share=share,
                salt=secrets.token_hex(8),
                started_at=datetime.now(UTC),
            )
            why = f"{experiment.id}: version {rival} gets {share * 100:g}% of users, against version {self.champion}."
            return Entry(event="start", why=why, experiment=experiment)
        if self.waiting:
            why = f"Version {self.waiting} passed its gate and waited for the live test to end."
            return Entry(event="queue", why=why, aliases={"challenger": self.waiting})
        return None

    def _apply(self, entry: Entry) -> None:
        self.entries.append(entry)
        for alias, version in entry.aliases.items():
            if version:
                self.aliases[alias] = version
            else:
                self.aliases.pop(alias, None)
        running = self.experiment
        self._note_evidence(entry)
        self._follow_champion(entry)
        self._follow_challenger(entry)
        if (test := self.experiment) and not self._still_pinned(test):
            self.experiment = None
        if running and not self.experiment:
            self.ended[running.id] = entry.at

    def _note_evidence(self, entry: Entry) -> None:
        pair = (entry.version or "", entry.against)
        if entry.verdict:
            self.verdicts[pair] = entry.verdict
            if entry.verdict in PASSES and entry.against == self.champion and pair[0] not in self.set_aside:
                self.waiting = entry.version
        elif entry.result and entry.test:
            self.results[pair] = entry.result
            self.decided[entry.test] = entry
            if entry.result != "won":
                self.set_aside.add(pair[0])
                self.trials.pop(pair, None)
                if self.experiment and self.experiment.challenger == entry.version:
                    self.experiment = None
        elif entry.event == "trial" and entry.traffic:
            self.trials[pair] = entry.traffic.share
            self.results.pop(pair, None)
        elif entry.traffic:
            self.traffic = entry.traffic
            self.set_aside.discard(EXTERNAL)
        elif entry.experiment:
            self.experiment = entry.experiment
            self.experiments.append(entry.experiment)

    def _follow_champion(self, entry: Entry) -> None:
        wanted = self.aliases.get("champion")
        if wanted is None or wanted == self.champion:
            return
        if entry.event == "baseline":
            self.line, self.former = [wanted], {wanted, *self.former}
        elif wanted in self.line and entry.event != "approve":
            kept = self.line.index(wanted) + 1
            self.set_aside.update(self.line[kept:])
            del self.line[kept:]
        elif wanted in self.former or not self.objection(wanted):
            self.line.append(wanted)
            self.former.add(wanted)

    def _follow_challenger(self, entry: Entry) -> None:
        wanted = self.aliases.get("challenger")
        if wanted is None and self.challenger and entry.event == "edit" and "challenger" in entry.aliases:
            self.set_aside.add(self.challenger)
        if wanted is None or self._may_challenge(wanted):
            self.challenger = wanted
        elif self.challenger and not self._may_challenge(self.challenger):
            self.challenger = None
        if self.waiting and (self.waiting in (self.challenger, self.champion) or self.objection(self.waiting)):
            self.waiting = None

    def _may_challenge(self, version: str) -> bool:
        return version != self.champion and ((version, self.champion) in self.trials or not self.objection(version))

    def _still_pinned(self, test: Experiment) -> bool:
        present = self.traffic.external if test.challenger == EXTERNAL else test.challenger == self.challenger
        share = self.trials.get((test.challenger, self.champion), self.traffic.share)
        return present and test.champion == self.champion and test.share == share


Decision = Callable[[Standing], Entry | None]
