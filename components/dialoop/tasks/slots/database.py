"""The schema and its rows as arrays, and the search over them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialoop.tasks.slots.acts import DONTCARE, KNOWN
from dialoop.tasks.slots.kernel import Record, routine
from dialoop.tasks.slots.schema import MAX_SLOTS, Domain

_SETS = ("search", "required", "attribute", "detail", "exact", "earliest", "latest")
DOMAIN = np.dtype(
    [
        *((name, "i4") for name in _SETS),  # the last three: the search slots that rows must equal, follow, precede
        *((name, "i4") for name in ("slots", "key", "concession", "first_row", "rows")),
        ("offer", "?"),
        ("bookable", "?"),
        ("concession_cost", "f4"),
        ("vocabulary", "i4", MAX_SLOTS),  # how many values each slot has
        ("index_at", "i4", MAX_SLOTS),
        ("meanings_at", "i4", MAX_SLOTS),
    ],
    align=True,
)


class Database(NamedTuple):
    domains: NDArray[Any]  # [domains] of DOMAIN
    cells: NDArray[np.int32]  # [rows of all domains, MAX_SLOTS]
    # The rows with value v in an exact slot s are lookup[lookup[a + v] : lookup[a + v + 1]], where a = index_at[s].
    lookup: NDArray[np.int32]
    meanings: NDArray[np.int32]  # from meanings_at[s], a number for each value; equal texts share it across slots


def build_database(
    domains: Sequence[Domain], cells: Sequence[NDArray[np.int32]], vocabularies: Sequence[Sequence[Sequence[str]]]
) -> Database:
    table = np.zeros(len(domains), DOMAIN)
    index, used, first_row = [np.zeros(0, np.int64)], 0, 0
    numbers: dict[str, int] = {}
    meanings: list[int] = []
    for entry, domain, rows, vocabulary in zip(table, domains, cells, vocabularies, strict=True):
        sizes = [len(values) for values in vocabulary]
        entry["slots"], entry["first_row"], entry["rows"] = len(domain.slots), first_row, len(rows)
        entry["key"] = list(domain.slots).index(domain.key) if domain.key else -1
        entry["offer"], entry["bookable"] = domain.offer, domain.book > 0
        entry["concession"], entry["concession_cost"] = -1, domain.concession_cost
        entry["vocabulary"][: len(sizes)] = sizes
        for number, slot in enumerate(domain.slots.values()):
            entry["meanings_at"][number] = len(meanings)
            meanings += [numbers.setdefault(text.casefold(), len(numbers)) for text in vocabulary[number]]
            sets: set[str] = {*slot.roles, "search"} if slot.searchable else {*slot.roles}
            if slot.searchable and slot.in_table:
                sets.add({"from": "earliest", "until": "latest"}.get(slot.time or "", "exact"))
            for name in sets & {*_SETS}:
                entry[name] |= 1 << number
            if "concession" in sets:
                entry["concession"] = number
            if "exact" in sets:
                order = np.argsort(rows[:, number], kind="stable")
                starts = np.searchsorted(rows[order, number], np.arange(KNOWN + sizes[number] + 1))
                index += [starts + used + len(starts), order + first_row]
                entry["index_at"][number], used = used, used + len(starts) + len(order)
        first_row += len(rows)
    return Database(table, np.concatenate(cells), np.concatenate(index).astype(np.int32), np.array(meanings, np.int32))


@routine
def violated(domain: Record, cells: NDArray[np.int32], row: int, wanted: NDArray[np.int32]) -> int:
    """The slots in which a row fails the constraints."""
    return _failed(domain, cells, row, wanted, _constraining(domain, wanted))


@routine
def _constraining(domain: Record, wanted: NDArray[np.int32]) -> int:
    """The slots that narrow the search. A value that no row has matches nothing, and an unreadable time anything."""
    slots = 0
    for slot in range(domain.slots):
        slots |= (wanted[slot] > DONTCARE) << slot & domain.exact
        slots |= (wanted[slot] >= KNOWN) << slot & (domain.earliest | domain.latest)
    return slots


@routine
def _failed(domain: Record, cells: NDArray[np.int32], row: int, wanted: NDArray[np.int32], slots: int) -> int:
    failed, slot = 0, 0
    while slots >> slot:
        has, want = cells[row, slot], wanted[slot]
        failed |= (
            (has < KNOWN) | (has < want) & ~domain.latest >> slot | (has > want) & ~domain.earliest >> slot
        ) << slot
        slot += 1
    return failed & slots


@routine
def search(db: Database, number: int, wanted: NDArray[np.int32], skip: int) -> tuple[int, int]:
    """How many rows other than `skip` match, and the best: the nearest in time, else the first. -1 if none."""
    domain, cells, lookup = db.domains[number], db.cells, db.lookup
    start, stop, indexed, timed = np.int64(0), np.int64(domain.rows), 0, -1
    for slot in range(domain.slots):
        if wanted[slot] > DONTCARE and domain.exact >> slot & 1:
            at = domain.index_at[slot] + wanted[slot]
            if wanted[slot] < KNOWN:
                return 0, -1
            if lookup[at + 1] - lookup[at] <= stop - start:  # scan the rows of the rarest value
                start, stop, indexed = lookup[at], lookup[at + 1], 1 << slot
        elif wanted[slot] >= KNOWN and (domain.earliest | domain.latest) >> slot & 1:
            timed = slot
    left = _constraining(domain, wanted) & ~indexed
    if not left and skip < 0:
        return int(stop - start), -1 if start == stop else lookup[start] if indexed else domain.first_row
    # Most rows fail the first constraint tried, so two are unpacked into plain ranges.
    first, least, most, left = _unpack(domain, wanted, left)
    second, lowest, highest, left = _unpack(domain, wanted, left)
    count, best, nearest = 0, -1, 1 << 30
    for place in range(start, stop):
        row = lookup[place] if indexed else domain.first_row + place
        fits = (least <= cells[row, first] <= most) & (lowest <= cells[row, second] <= highest)
        if fits and row != skip and not (left and _failed(domain, cells, row, wanted, left)):
            count += 1
            gap = abs(cells[row, timed] - wanted[timed]) if timed >= 0 else 0
            if gap < nearest:
                best, nearest = row, gap
    return count, best


@routine
def _unpack(domain: Record, wanted: NDArray[np.int32], slots: int) -> tuple[int, int, int, int]:
    """One of the slots, an exact one if there is any; the least and most that it allows; and the other slots."""
    preferred = slots & domain.exact or slots
    for slot in range(domain.slots):
        if preferred >> slot & 1:
            least = KNOWN if domain.latest >> slot & 1 else wanted[slot]
            return slot, least, 1 << 30 if domain.earliest >> slot & 1 else wanted[slot], slots ^ 1 << slot
    return 0, -1 << 30, 1 << 30, 0
