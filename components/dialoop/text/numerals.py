"""Numbers as people type them: 1,200, 1.200,50, 1.2k, twelve hundred, a grand, two fifty."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    "fourty": 40,
}
_SCALES = {"hundred": 100, "k": 1000, "thousand": 1000, "grand": 1000, "million": 10**6, "mil": 10**6}
_COUNT = rf"(?:{'|'.join(_VALUES)})\b"
_SCALE = r"(?:hundred|thousand|grand|million)\b"
_DIGITS = (
    r"\d{1,3}(?:[,'\u2019\u00a0\u202f]\d{3}|,? 000|, \d00){1,3}(?:\.\d{1,2})?(?!\d)|\d{1,2} \d\d[05](?![\d,.]?\d)"
    r"|\d{1,3}(?:\.\d{3}){1,3}(?:,\d\d)?(?!\d| ?k\b)|\.\d{1,2}(?=k\b)|\d{1,12}(?:\.\d{1,3}|,\d{1,2})?(?!\d)"
)
_NUMERAL = re.compile(
    rf"(?<!\d)(?P<digits>{_DIGITS})(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    rf"|\b(?:{_COUNT}|(?:a )?(?:hundred|thousand)\b|a (?:grand|million)\b)"
    rf"(?:[ -](?:{_COUNT}|{_SCALE}|and a half\b)|(?<=d) and {_COUNT}){{0,8}}",
    re.I,
)


class Numeral(NamedTuple):
    start: int
    end: int
    value: float
    spelled: bool


def find_numerals(text: str) -> Iterator[Numeral]:
    for found in _NUMERAL.finditer(text):
        if found["digits"]:
            value = _from_digits(found["digits"], bool(found["scale"])) * _SCALES.get((found["scale"] or "").lower(), 1)
        else:
            value = _from_words(re.split("[ -]", found[0].lower()))
        yield Numeral(*found.span(), round(value, 2), not found["digits"])


def _from_digits(written: str, scaled: bool) -> float:
    """A last group of three digits is thousands, whichever mark sets it off; 1.250k is the exception."""
    decimal = re.fullmatch(r"(.*)[.,](\d{1,2})", written) or (scaled and re.fullmatch(r"(\d+)\.(\d+)", written))
    whole, fraction = decimal.groups() if decimal else (written, "0")
    return float(f"{''.join(filter(str.isdecimal, whole))}.{fraction}")


def _from_words(words: list[str]) -> float:
    total, part, unit = 0.0, 0.0, 1
    for before, word in zip(["", *words], words, strict=False):
        if word == "half":
            part += unit / 2
        elif word == "hundred":
            part = (part or 1) * 100
        elif word in _SCALES:
            unit = _SCALES[word]
            total, part = total + (part or 1) * unit, 0
        elif word in _VALUES:
            clipped = before in _VALUES and _VALUES[word] >= 10  # "two fifty"
            part = part * (100 if clipped else 1) + _VALUES[word]
    return total + part
