"""Find phone, card, order and account numbers, in digits or in words, and leave prices, dates and times alone."""

import re
from collections.abc import Iterator

from dialoop.text.redaction.vocabulary import ALNUM, END, LETTER, START, Asked, Span, announced, is_ordinary

_COUNTS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen",
    "cero uno dos tres cuatro cinco seis siete ocho nueve",
    "zéro un deux trois quatre cinq six sept huit neuf",
    "null eins zwei drei vier fünf sechs sieben acht neun",
)
_HAN_COUNTS = ("零一二三四五六七八九", "\u3007壹贰叁肆伍陆柒捌玖", "零幺两")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {
    **{word: str(value) for words in (*map(str.split, _COUNTS), *_HAN_COUNTS) for value, word in enumerate(words)},
    **{word: f"{value}0" for value, word in enumerate(_TENS, 2)},
    **dict.fromkeys(("oh", "o", "nought"), "0"),
    "hundred": "00",
    "thousand": "000",
}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_WORDS = "|".join(sorted((word for word in (*_VALUES, *_REPEATS) if word[0] < "\u3000"), key=len, reverse=True))
_HAN_DIGIT = f"[{''.join(_HAN_COUNTS)}]"
_PART = re.compile(rf"\d{{1,40}}|{_WORDS}|{_HAN_DIGIT}", re.I)
_ANY_PART = re.compile(rf"\d|{_HAN_DIGIT}|\b(?:{_WORDS})[ ,.-]{{0,3}}(?:{_WORDS})")
_GROUP = (
    rf"(?:\d{{1,40}}+(?!:\d\d|(?<!\d{{3}}) ?(?:[ap]m|st|nd|rd|th)\b)"
    rf"|(?<!{LETTER})(?:{_WORDS}){{1,16}}(?!{LETTER})|{_HAN_DIGIT})"
)
_GAP = rf"(?:[ \n./()_*·-]{{0,3}}|(?<!\d\d), ?(?!\d\d)|(?<={LETTER}), | (?:dash|dot) )"
_DAY, _YEAR = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:19|20)\d\d"
_NUMBER = re.compile(
    # Dates, times and amounts come first, so that a number never starts inside one.
    rf"(?<![\d+])(?:{_YEAR}[-/.][01]?\d[-/.]{_DAY}|{_DAY}[-/.]{_DAY}[-/.](?:{_YEAR}|\d\d)|\d\d?:\d\d(?::\d\d)?|"
    r"\d\d?\.\d\d ?- ?\d\d?\.\d\d|\d{1,3}(?:,\d{3}){1,4}|\d{1,3}(?:\.000){1,4}|\d{1,6}\.\d\d(?! \d))(?![-/.]?\d)|"
    r"[$€£¥₹] ?\d{1,9}(?:[.,]\d{1,3}){0,4}|"
    rf"(?P<number>(?:\(?\+ ?|\bplus |\((?=\d{{2,5}}\))|#)?{_GROUP}(?:{_GAP}{_GROUP}){{0,40}})"
    r"(?: ?(?:x|ext\.? ?)\d{1,5}\b)?",
    re.I,
)
_UNIT = re.compile(
    r" ?(?:[%$€£¥元块万年]|(?:dollars?|bucks|euros?|pounds?|usd|eur|gbp|rupees|yen|k|sq\w{0,6}|square|km|kg|miles?|"
    r"people|children|items?|units?|pieces|days?|weeks?|months?|years?|hours?|minutes?|times)\b)",
    re.I,
)
_UNDER_20 = _COUNTS[0].split()[1:]
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_UNDER_20[:9])}))?|{'|'.join(_UNDER_20)})"
_UNDER_1000 = rf"{_UNDER_100}(?: hundred(?: {_UNDER_100})?)?"
_AMOUNT = re.compile(rf"{_UNDER_1000} thousand(?:,? {_UNDER_1000})?", re.I)  # nobody reads out a phone number so
_RANGE = re.compile(r"([1-9]\d{0,5}0) ?[-/] ?([1-9]\d{0,5}0)|((?:19|20)\d\d) ?[-/] ?((?:19|20)\d\d)")
_LINK = re.compile(
    r"(?:[ :#.,=是为号码\uff1a-]|\b(?:number|num|no|nr|id|code|is|was|it's|its|digits|are|will be|in)\b|'s){0,12}", re.I
)
_LEAD = re.compile(r"(?:[ ,.:!#]|\b(?:it'?s|it is|that'?s|sure|ok|okay|yes|yeah|number|is)\b){0,12}", re.I)
_CODE = re.compile(rf"{START}(?<![\d][.:,])#?{ALNUM}{{1,64}}+(?:[-_]{ALNUM}{{1,32}}+){{0,6}}+{END}")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b")
_MEASURE = re.compile(
    r"(?:\d{1,5}(?:[ap]m|st|nd|rd|th|k|h|hrs?|mins?|[cmk]?m|ft|sq\w{0,2}|kg|lbs?|[gmt]b|x|usd|eur|s|br|ba|beds?|baths?)?-?){1,4}|"
    r"\d{1,4}(?:-[a-z]{2,12}){1,3}|\d{4}-\d\d-\d\dt\d\d",
    re.I,
)
_MAY_HOLD_CODE = re.compile(r"\d[-_]?[^\W\d]|[^\W\d][-_]?\d|[A-Z]{5}|_")
_IDS = ("order", "account", "card", "messenger")


def find_numbers(text: str, asked: Asked) -> Iterator[Span]:
    if not _ANY_PART.search(text.lower()):
        return
    for found in _NUMBER.finditer(text):
        digits = _digits(written := found["number"] or "")
        if len(digits) >= 3 and (kind := _kind(text, found, digits, asked)):
            plus = "+" if written.lower().startswith(("+", "plus")) else ""
            yield Span(*found.span(), kind, plus + digits if any(map(str.isalpha, written)) else "")


def _digits(written: str) -> str:
    digits, repeat, tens = "", 1, False
    for part in _PART.findall(re.sub("dash|dot|plus", "", written.lower())):
        value = _VALUES.get(part, part)
        if part in _REPEATS:
            repeat = _REPEATS[part]
        else:
            digits = digits[:-1] + value if tens and len(value) == 1 and value != "0" else digits + value * repeat
            repeat = 1
        tens = part in _TENS
    return digits


def _kind(text: str, found: re.Match[str], digits: str, asked: Asked) -> str | None:
    written, size = found["number"], len(digits)
    cue, between = announced(text, found.start())
    named = cue if _LINK.fullmatch(between) else None  # "order no. 4821", but not "order about 4821"
    if (size < 10 and _UNIT.match(text, found.end())) or (_AMOUNT.fullmatch(written) and named is None):
        return None
    if size < 7:
        if not written.lstrip("#").replace("-", "").replace(" ", "").isdigit():
            return None
        if named in (*_IDS, "address") and (size > 3 or named == "card"):
            return named
        if size > 3 and written[0] == "#":
            return "order"
        bare = size > 3 and _LEAD.fullmatch(text, 0, found.start()) and len(text) - found.end() < 12
        return _first(asked, (*_IDS, "address")) if bare else None
    international = written.lower().startswith(("+", "(+", "plus"))
    like_card = 13 <= size <= 19 and (cue == "card" or size == 16 or _passes_luhn(digits))
    if like_card and not international and named not in ("order", "account"):
        return "card"
    if named in _IDS and not international:
        return named
    if named != "phone" and (ends := _RANGE.fullmatch(written)) and int(ends[1] or ends[3]) < int(ends[2] or ends[4]):
        return None
    if cue == "phone" or international:
        return "phone"
    if re.fullmatch(r"\d{3}-\d\d-\d{4}", written):
        return "account"
    if written.isdigit() or written[0] == "#" or 15 < size < 20:  # not laid out as one or two phone numbers
        if written.endswith("00000") and size < 10:
            return None
        expected = cue if cue in _IDS else None if "phone" in asked else _first(asked, _IDS)
        return expected or ("order" if written[0] == "#" else "account" if size > 15 else "phone")
    return "phone"


def _first(asked: Asked, kinds: tuple[str, ...]) -> str | None:
    return next((kind for kind in kinds if kind in asked), None)


def _passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1])) % 10 == 0


def find_codes(text: str, asked: Asked) -> Iterator[Span]:
    """Ids with letters in them, such as ORD-48213, 7GAWK763 and mia_li_3668."""
    if not _MAY_HOLD_CODE.search(text):
        return
    yield from (Span(*it.span(), "account") for it in _IBAN.finditer(text) if sum(map(str.isdigit, it[0])) >= 10)
    for found in _CODE.finditer(text):
        code = found[0].lstrip("#")
        if len(code) < 4 or (code.isalpha() and not code.isupper()) or not any(map(str.isalpha, code)):
            continue
        digits = sum(map(str.isdigit, code))
        cue, between = announced(text, found.start())
        named = cue if cue in _IDS and _LINK.fullmatch(between) else None
        if (
            _MEASURE.fullmatch(code)
            or _NUMBER.fullmatch(code)
            or re.match(r"(?i)(?:tel|ph|phone|call|me|is|at)\d{3}", code)
        ):
            continue
        if not digits:
            stated = named and between.strip() and not text.isupper() and (code.isupper() or "_" in code)
            if stated and len(code) > 4 and not is_ordinary(code.lower()):
                yield Span(*found.span(), str(named))
        elif named:
            yield Span(*found.span(), named)
        elif "_" in code or re.fullmatch(r"[a-z]{4,}\d{3,}", code):
            yield Span(*found.span(), _first(asked, ("messenger",)) or "account")
        elif digits >= 5 or (len(code) >= 6 and len(re.findall(r"\d+|[^\d-]+", code)) >= 3):
            yield Span(*found.span(), cue if cue in _IDS else _first(asked, _IDS) or "order")
        elif len(code) >= 5 and digits >= 2 and (expected := _first(asked, _IDS)):
            yield Span(*found.span(), expected)
