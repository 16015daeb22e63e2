"""Times and outcomes, however an export spells them."""

import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TypeVar
from zoneinfo import ZoneInfo

import polars as pl
from dateutil import parser

from dialoop.core.settings.logs import MappingSettings
from dialoop.ingest.exports.headers import plain
from dialoop.ingest.exports.tables import Table

T = TypeVar("T")
TIME = pl.Datetime("us", "UTC")
UNSETTLED = float("nan")  # an outcome that is said to be unknown, as opposed to one that is missing
_BLANK = {"", "null", "none", "nil", "na", "nan", "nat"}
_UNSETTLED = {"unknown", "pending", "open", "tbd", "inprogress"}
_YES = (
    r"yes|y|true|t|x|✓|✔|won|closedwon|converted|success(ful)?|purchased|sold|booked|resolved|ja|wahr|oui|vrai|s[ií]|是"
)
_NO = (
    rf"no|n|false|f|(closed)?lost|fail(ed|ure)?|abandoned|nein|falsch|non|faux|否|(not|un)({_YES})|no(sale|conversion)"
)
_CURRENCY = re.compile(r"^(?:[A-Z]{3}|[A-Z]{0,2}\$|kr\.?)|(?:[A-Z]{3}|kr\.?)$|[$€£¥₹元\s'\u2019]")
_AMOUNTS = {
    ".": re.compile(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|(?=\.\d))(?:\.\d*)?(?:[eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?(?:[eE][-+]?\d+)?"),
}
_SHORT_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_HOURS_EAST = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_ZONES = {name: hours * 3600 for name, hours in _HOURS_EAST.items()}
_NO_DAY = datetime(2000, 1, 1)  # noqa: DTZ001
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001


def read_times(table: Table, column: str, mapping: MappingSettings) -> pl.Series:
    values = table.rows[column].drop_nulls().unique(maintain_order=True).to_list()
    day_first, zone = _day_first(table, column, values, mapping), ZoneInfo(mapping.timezone)

    def read(value: str) -> datetime | None:
        moment = _moment(value, day_first)
        return moment and (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)

    with warnings.catch_warnings(action="ignore", category=parser.UnknownTimezoneWarning):
        return _convert(
            table, column, values, read, TIME, "is not a time. Correct it, or write it as 2024-03-09 14:05."
        )


def _day_first(table: Table, column: str, values: list[str], mapping: MappingSettings) -> bool:
    if mapping.dates:
        return mapping.dates == "day-first"
    dates = [(int(it[1]), int(it[3]), it[2], value) for value in values if (it := _SHORT_DATE.search(value))]
    if any(first > 12 or mark == "." for first, _, mark, _ in dates):
        return all(second <= 12 for _, second, _, _ in dates) or any(first > 12 for first, *_ in dates)
    if all(second <= 12 for _, second, _, _ in dates):
        for value in (value for first, second, _, value in dates if first != second):
            raise table.fault(
                table.rows.filter(pl.col(column) == value),
                f"'{value}' can be read day first or month first. Set mapping.dates to day-first or month-first.",
            )
    return False


def _moment(value: str, day_first: bool) -> datetime | None:
    if re.fullmatch(r"\d+([.,]\d+)?([eE]\+?\d+)?", value) and not re.fullmatch(r"(19|20)\d{6}(\d{6})?", value):
        number = float(value.replace(",", "."))
        if 25_569 < number < 73_000:  # a spreadsheet's days, from 1970 to 2099
            return _SPREADSHEET_EPOCH + timedelta(milliseconds=round(number * 86_400_000))
        per_second = next((unit for unit in (1, 1e3, 1e6) if number < 1e11 * unit), 1e9)
        return datetime.fromtimestamp(number / per_second, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    if plain(value) in _BLANK:
        return None
    short = _SHORT_DATE.search(value)
    if short and int(short[3 if day_first else 1]) > 12:
        raise ValueError("the column's other dates have day and month the other way round")
    # dateutil would take GMT+2 for two hours west, as POSIX does.
    spelt = re.sub(r"(?:GMT|UTC)(?=[+-])|\(.*\)$", "", re.sub("[年月]", "-", value).replace("日", " "))
    return parser.parse(spelt, default=_NO_DAY, dayfirst=day_first and bool(short), tzinfos=_ZONES)


def read_outcomes(table: Table, column: str, mapping: MappingSettings) -> pl.Series:
    """Yes is 1 and no is 0. A cell that is empty is null, and one that says "pending" is UNSETTLED."""
    values = table.rows[column].drop_nulls().unique(maintain_order=True).to_list()
    successes = {plain(success) or success for success in mapping.successes}
    mark = "." if successes else mapping.decimal or _decimal_mark(table, column, values)

    def read(value: str) -> float | None:
        word = plain(value) or value
        if word in successes:
            return 1.0
        if word in _UNSETTLED or value == "?":
            return UNSETTLED
        if word in _BLANK or value in ("-", "\u2013", "\u2014"):
            return None
        if successes or re.fullmatch(_NO, word):
            return 0.0
        if re.fullmatch(_YES, word):
            return 1.0
        if _AMOUNTS[mark].fullmatch(digits := _bare(value)):
            amount = float(digits.replace("," if mark == "." else ".", "").replace(",", "."))
            if math.isfinite(amount):
                return amount
        raise ValueError(value)

    advice = "is neither yes, no nor an amount. Correct it, or list the outcomes that mean yes in mapping.successes."
    return _convert(table, column, values, read, pl.Float64(), advice)


def _bare(amount: str) -> str:
    return re.sub(
        r"^\((.*)\)$", r"-\1", _CURRENCY.sub("", unicodedata.normalize("NFKC", amount)).replace("\u2212", "-")
    )


def _decimal_mark(table: Table, column: str, values: list[str]) -> str:
    """The first amount that can be read only one way settles it."""
    doubtful = None
    for value in values:
        marks = [mark for mark, pattern in _AMOUNTS.items() if pattern.fullmatch(_bare(value))]
        if len(marks) == 1 or (marks and re.match("[$£]", value)):
            return marks[0]
        if marks and re.search("[.,]", value):
            doubtful = doubtful or value
    if doubtful:
        raise table.fault(
            table.rows.filter(pl.col(column) == doubtful),
            f"'{doubtful}' can be read as thousands or as a fraction. Set mapping.decimal to '.' or ','.",
        )
    return "."


def _convert(
    table: Table, column: str, values: Iterable[str], read: Callable[[str], T], kind: pl.DataType, advice: str
) -> pl.Series:
    converted = {}
    for value in values:
        try:
            converted[value] = read(value)
        except (ValueError, OverflowError, OSError):
            rows = table.rows.filter(pl.col(column) == value)
            raise table.fault(rows, f"'{value[:60]}' in the column '{column}' {advice}") from None
    old, new = pl.Series(list(converted), dtype=pl.String), pl.Series(list(converted.values()), dtype=kind)
    return table.rows[column].replace_strict(old, new, default=None, return_dtype=kind)
