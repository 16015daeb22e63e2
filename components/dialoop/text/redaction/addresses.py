"""Find street addresses and postcodes."""

import re
from collections.abc import Iterator

from dialoop.text.redaction.vocabulary import FUNCTION_WORDS, HAN, LETTER, Asked, Span

_PLAIN = "street|st|road|rd|avenue|ave|av|lane|ln|boulevard|blvd|crescent|terrace|parkway|pkwy|highway|hwy|mews"
_AMBIGUOUS = (
    "drive|dr|court|ct|way|place|pl|close|square|sq|circle|cir|trail|row|walk|grove|gardens|hill|park|loop|plaza|alley|"
    "heights|view|ridge|parade|quay|crossing|pike|path|run|point|green|rise|wharf|broadway"
)
_MEASURES = (
    r"(?:hours?|hrs?|minutes?|mins?|miles?|km|blocks?|days?|nights?|weeks?|months?|years?|people|persons?|stars?|"
    r"bed(?:room)?s?|bath(?:room)?s?|rooms?|floors?|stor(?:e?y|ies)|[ap]m|dollars?|bucks|percent|sq|square|feet|foot|ft|"
    r"gb|tb|wheel|different|boxes|items?|cars?)"
)
_NOT_A_NAME = rf"(?!(?:{_MEASURES}|{'|'.join(sorted(FUNCTION_WORDS - {'the'}))}|the (?!(?-i:[A-Z])))(?!{LETTER}))"
_WORD = rf"(?:{_NOT_A_NAME}{LETTER}(?:{LETTER}|['-]){{0,24}}+\.?|\d{{1,3}}(?:st|nd|rd|th))"
_PROPER = rf"(?-i:[A-ZÀ-Þ]){LETTER}{{1,24}}+"
_FLAT = r"(?:(?:apt|apartment|flat|unit|suite|ste|floor|room)\.? ?#?|#)(?:\d{1,5}[a-z]?|[a-z]\d{0,4})\b"
_HOUSE = rf"(?:{_FLAT},? )?(?<![\w$€£:.])\d{{1,6}}[a-z]?(?:[-/]\d{{1,4}})?,?"
_POSTCODE = r"(?:[a-z]{1,2}\d[a-z\d]? ?\d(?![ap]m|st|nd|rd|th|br|gb)[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d)\b"
_ZIP = r"\d{5}(?:-\d{4})?(?![ -]?\d)"
_TOWN = rf"(?!I\b){_PROPER}(?: {_PROPER}){{0,2}}"
_TAIL = (
    rf"(?: (?-i:[NS][EW]?|[EW])\b)?(?:\.?,? {_FLAT})?"
    rf"(?:\.?,?(?: {_WORD},?){{0,4}} (?:{_ZIP}|{_POSTCODE})(?: {_TOWN}(?=[,.]|$))?"
    rf"|, {_TOWN}(?:, (?-i:[A-Z]{{2}})\b|(?=[,.!?\n]|$)))?"
)
_NUMBERED = re.compile(
    rf"(?:{_HOUSE} (?:{_WORD} ){{1,4}}(?:{_PLAIN}|{_AMBIGUOUS})\b"
    rf"|(?:\b\d{{1,4}},? )?\b(?:rue|avenida|calle|rua|viale|piazza|chemin|ulica|(?-i:Via)) "
    rf"(?:{LETTER}{{1,24}}+,? ){{1,4}}\d{{1,4}}\b"
    rf"|\b\d{{1,4}},? (?:rue|avenue|boulevard|chemin|place) (?:d[eu]s? |la |l'|d'){{0,2}}(?:{_TOWN}|{_WORD})"
    rf"|\b(?:{LETTER}{{2,24}}[ -]?)(?:stra(?:ss|ß)e|str\.|weg|gasse|platz|allee|straat|laan|gatan|vägen) "
    rf"\d{{1,4}}[a-z]?\b"
    rf"|{_HOUSE} (?-i:North|South|East|West|[NSEW]\.?) {_TOWN}"
    rf"|\bp\.? ?o\.? box \d{{1,6}}){_TAIL}"
    rf"|\b{_POSTCODE}|(?<=, )(?-i:[A-Z]{{2}}) {_ZIP}",
    re.I,
)
_STATED = re.compile(
    rf"(?:address(?: is|'s|:| -)?|\b(?:live|living|located|deliver(?:ed)?|ship(?:ped)?|send it) (?:at|to)) "
    rf"(?P<address>{_HOUSE}(?: {_WORD}){{1,4}}{_TAIL})",
    re.I,
)
_ANSWER = re.compile(rf"(?:^|\n|\b(?:it'?s|is|at) |, )(?P<address>{_HOUSE}(?: {_WORD}){{1,4}}{_TAIL})", re.I)
_UNNUMBERED = re.compile(rf"\b(?:{_NOT_A_NAME}{_PROPER} ){{1,3}}(?-i:Street|Road|Avenue|Lane|Boulevard)\b", re.I)
_HAN_PART = rf"(?:(?![是在到住址的去于了我你])[{HAN}])"
_CHINESE = re.compile(
    rf"{_HAN_PART}{{1,24}}(?:路|街|道|巷|弄|胡同|小区|村|里|园)[甲乙]?[\d一二三四五六七八九十百-]{{1,7}}(?:号|弄|栋|幢)(?!线)[院楼]?"
    r"(?:[\da-zA-Z-]{1,6}(?:号楼|号|栋|幢|座|单元|楼|层|室)){0,4}"
)
_DIGIT = re.compile(r"\d")


def find_addresses(text: str, asked: Asked) -> Iterator[Span]:
    if _DIGIT.search(text):
        yield from (Span(*found.span(), "address") for found in _NUMBERED.finditer(text))
        for pattern in (_STATED, _ANSWER) if "address" in asked else (_STATED,):
            yield from (Span(*found.span("address"), "address") for found in pattern.finditer(text))
    if re.search("Street|Road|Avenue|Lane|Boulevard", text):
        yield from (Span(*found.span(), "address") for found in _UNNUMBERED.finditer(text))
    if re.search("[号弄栋幢]", text):
        yield from (Span(*found.span(), "address") for found in _CHINESE.finditer(text))
