"""What is for sale, and the least that may be taken for it."""

import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, Self

from dialoop.core.errors import InputError
from dialoop.text.numerals import find_numerals
from dialoop.text.redaction import redact

DEFAULT_FLOOR = 0.6  # of the list price
HIGHEST_PRICE = 1e9
_FLOOR = re.compile(r"floor|(?:floor|min|minimum).?price|price.?floor", re.I)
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
        if stray := [key for key in context if _FLOOR.fullmatch(key) and key != "floor_price"]:
            raise InputError(f"context: unknown key '{stray[0][:40]}'; did you mean 'floor_price'?")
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


def read_price(given: object, name: str) -> float:
    """A JSON number, or a text that is one amount and nothing else."""
    price: object = given
    if isinstance(given, str):
        bare = re.sub(r"(?i)^(?:us)?[$€£]|^usd|(?:[$€£]|usd|dollars?|bucks)$", "", given.strip()).strip()
        if re.fullmatch(r"\d*\.\d+", bare) and not re.fullmatch(r"[1-9]\d{0,2}\.\d00", bare):
            price = float(bare)  # a program's float, however many decimals it has
        elif (numeral := next(find_numerals(bare), None)) and (numeral.start, numeral.end) == (0, len(bare)):
            price = numeral.value
    if isinstance(price, bool) or not isinstance(price, int | float) or not 0 <= price <= HIGHEST_PRICE:
        raise InputError(f"{name} must be an amount from 0 to {HIGHEST_PRICE:,.0f}, such as 120 or 119.99.")
    return float(price)


def write_price(price: float) -> str:
    return f"{price:.2f}".removesuffix(".00")


def _text(given: object) -> str:
    """CraigslistBargain gives a description as a list of lines."""
    lines = given if isinstance(given, list) else str("" if given is None else given).splitlines()
    kept = [line for line in (str(line).strip() for line in lines) if line]
    return " ".join([*(line if line[-1] in ".!?:," else f"{line}." for line in kept[:-1]), *kept[-1:]])


def _label(text: str) -> str:
    """A make and a model, such as "Trek Domane", would be taken for a person's name or an order's number."""
    safe = _redacted(text)
    return text if set() < set(re.findall(r"\[[A-Z]+\]", safe)) <= {"[NAME]", "[ORDER]"} else safe


@lru_cache(4096)
def _redacted(text: str) -> str:
    return redact(text).text
