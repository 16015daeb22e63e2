"""What is for sale, and the least that may be taken for it."""

import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Self

from dialoop.core.errors import InputError
from dialoop.text.numerals import find_numerals
from dialoop.text.redaction import redact
from dialoop.text.redaction.names import has_name_cue
from dialoop.text.redaction.vocabulary import announced

DEFAULT_FLOOR = 0.6  # of the list price
HIGHEST_PRICE = 1e9
_LEAST = "floor|minimum|minimal|min|reservation|reserve|lowest|lower|low|least|bottom|walkaway|limit|threshold|cutoff"
_MONEY = r"price|amount|bid|offer|value|usd|dollars|cents|accept(?:able|ed)?|allowed|sale|sell(?:ing|er)?|line|bound"
_FLOOR = re.compile(rf"(?:{_MONEY})*(?:{_LEAST})(?:{_LEAST}|{_MONEY})*|.*(?:(?:{_LEAST})price|price(?:{_LEAST})).*")
_FLOOR_NAMES = ("floor", "minimum", "floorprice", "minprice", "minimumprice", "reserveprice", "lowestprice")
# Beside the redactor's own cues, those with which an advertisement names a person or an id.
_TITLE_CUE = re.compile(
    r"#|\b(?:by|from|c/o|contact|call|text|e?mail|message|ask|see|owner|seller|order|ref|invoice|serial|vin|id|"
    r"belong\w* to)\b",
    re.I,
)
_WORDS = ("title", "description", "category")


@dataclass(frozen=True)
class Listing:
    title: str
    description: str
    category: str
    list_price: float
    floor_price: float

    @classmethod
    def of(cls, context: Mapping[str, Any]) -> Self:
        """From a conversation's context. Its texts are redacted, and its prices are whole cents."""
        if context.get("list_price") is None:
            raise InputError(
                "This bot sells a listing, so turn 0 needs a context with list_price, and should have title, "
                "description and category. floor_price is optional."
            )
        # A misspelt floor must not quietly become the default one.
        inner = [key for value in context.values() if isinstance(value, Mapping) for key in value]
        unknown = [key for key in context if key not in cls.__dataclass_fields__ and not isinstance(context[key], bool)]
        if stray := next(filter(_means_floor, [*unknown, *inner]), None):
            raise InputError(f"context: unknown key '{stray[:40]}'; the least to take goes in context.floor_price.")
        listed = read_price(context["list_price"], "context.list_price")
        given = context.get("floor_price")
        floor = DEFAULT_FLOOR * listed if given is None else read_price(given, "context.floor_price")
        if listed < 0.01 or floor > listed:
            raise InputError("context: list_price must be at least 0.01, and floor_price must not be above it.")
        top, bottom = math.floor(round(listed * 100, 6)), math.ceil(round(floor * 100, 6))
        title, description, category = (_text(context.get(name)) for name in _WORDS)
        return cls(_label(title), _redacted(description), _label(category), max(top, bottom) / 100, bottom / 100)

    @property
    def context(self) -> dict[str, Any]:
        return asdict(self)


def read_price(given: object, name: str, plausible: float = math.inf) -> float:
    """A JSON number, or a text that is one amount and nothing else. A reading above `plausible` raises no doubt."""
    price: object = given
    if isinstance(given, str):
        bare = re.sub(r"(?i)^(?:us)?[$€£]|^usd|(?:[$€£]|usd|dollars?|bucks)$", "", given.strip()).strip()
        if (numeral := next(find_numerals(bare), None)) and (numeral.start, numeral.end) == (0, len(bare)):
            price = numeral.value
            clipped = numeral.spelled and price >= 100 and not re.search("(?i)hundred|thousand|grand|million", bare)
            if (clipped or re.fullmatch(r"(?!0)\d{1,3}\.\d{3}|0,\d{3}", bare)) and price <= plausible:
                raise InputError(
                    f"{name} is ambiguous: '{bare}' may be {write_price(price)} or "
                    f"{price / (100 if clipped else 1000):g}. Write it in digits, with two decimals at most."
                )
        if re.fullmatch(r"\d*\.\d+", bare):
            price = float(bare)  # a program's float, however many decimals it has
    if isinstance(price, bool) or not isinstance(price, int | float) or not 0 <= price <= HIGHEST_PRICE:
        raise InputError(f"{name} must be an amount from 0 to {HIGHEST_PRICE:,.0f}, such as 120 or 119.99.")
    return float(price)


def write_price(price: float) -> str:
    return f"{price:.2f}".removesuffix(".00")


def _means_floor(key: str) -> bool:
    letters = re.sub("[^a-z]", "", key[:60].lower())
    return bool(_FLOOR.fullmatch(letters) or get_close_matches(letters, _FLOOR_NAMES, cutoff=0.82))


def _text(given: object) -> str:
    """CraigslistBargain gives a description as a list of lines."""
    lines = given if isinstance(given, list) else str("" if given is None else given).splitlines()
    kept = [line for line in (str(line).strip() for line in lines) if line]
    return " ".join([*(line if line[-1] in ".!?:," else f"{line}." for line in kept[:-1]), *kept[-1:]])


def _label(text: str) -> str:
    """A make and a model, such as "Trek Domane", look like a name or an id. They stay if nothing announces one."""
    safe = _redacted(text)
    found = list(re.finditer(r"\[[A-Z]+\]", safe))
    if not found or any(each[0] not in ("[NAME]", "[ORDER]") or announced(safe, each.start())[0] for each in found):
        return safe
    return safe if _TITLE_CUE.search(text) or has_name_cue(text) or has_name_cue(safe) else text


@lru_cache(4096)
def _redacted(text: str) -> str:
    return redact(text).text
