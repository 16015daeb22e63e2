"""Made-up served traffic, committed to a project's real journal."""

from datetime import UTC, datetime, timedelta

from dialoop.stores.journal.entries import Entry, Opening, Turn
from dialoop.stores.journal.traffic import open_journal

NOW = datetime.now(UTC)


def ago(**span):
    return NOW - timedelta(**span)


def micros(time):
    return round(time.timestamp() * 1e6)


class Visitors:
    def __init__(self, project):
        self.journal = open_journal(project)

    def talk(self, conversation, at, *, user=None, turns=1, text="hello", arm="champion", **opening):
        """Turns are a second apart."""
        opened = Opening(micros(at), arm, {"champion": "1", "challenger": "2"}[arm], user, **opening)
        for number in range(turns):
            self.say(conversation, number, at + timedelta(seconds=number), text, None if number else opened)

    def say(self, conversation, number, at, text="more", opening=None):
        turn = Turn(number, micros(at), "How can I help?", "greet", user_text=text, skill="open", propensity=0.8)
        assert self.journal.commit([Entry(conversation, turn, opening)]) == [True]

    def end(self, conversation, value, at):
        assert self.journal.set_outcome(conversation, value, micros(at))
