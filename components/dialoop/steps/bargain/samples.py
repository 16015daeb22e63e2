"""Simulated negotiations as the report shows them."""

from dialoop.agent.bargain import Working, template_of
from dialoop.core.findings import Line, Table, Transcript
from dialoop.simulators.bargain.episodes import Episode
from dialoop.tasks.bargain.listing import write_price
from dialoop.tasks.bargain.menu import MOVES
from dialoop.tasks.bargain.wording import fill

_WORDINGS_SHOWN = 2


def transcript(buyer: str, episode: Episode) -> Transcript:
    lines = []
    for utterance, weighed, reply in episode.exchanges:
        lines.append(Line(speaker="user", text=utterance.text))
        lines.append(Line(speaker="agent", text=reply.text, skill=weighed.skill, action=reply.action))
    ending = f"sold for ${write_price(episode.talks.deal)}" if episode.talks.deal else "not sold"
    return Transcript(title=f"{_title(episode)}: {ending}; buyer: {buyer}", turns=lines)


def scored_candidates(episode: Episode) -> Table:
    """For each turn, the best wordings of every legal move, from the one that was said down."""
    rows: list[list[str | int | float | None]] = []
    for utterance, weighed, _ in episode.exchanges:
        working: Working = weighed.working
        scored = {
            (move, text): float(working.scores[move, working.ranks[move][rank]])
            for move, option in enumerate(working.options)
            if option.legal
            for rank, text in reversed(list(enumerate(_texts(working, move))))  # a fixed wording counts once
        }
        for place, (move, text) in enumerate(sorted(scored, key=lambda each: -scored[each])):
            rows.append([None if place else utterance.text, MOVES[move], text, scored[move, text]])
    columns = ["buyer", "move", "candidate", "score"]
    return Table(title=f"Each turn's scored candidates: {_title(episode)}", columns=columns, rows=rows)


def _texts(working: Working, move: int) -> list[str]:
    return [
        fill(template_of(working, move, rank), working.options[move].event.price) for rank in range(_WORDINGS_SHOWN)
    ]


def _title(episode: Episode) -> str:
    return f"{episode.listing.title[:60]}, listed at ${write_price(episode.listing.list_price)}"
