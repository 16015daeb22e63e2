"""Find people's names: by what introduces them, as the answer to a question, and from lists of given names."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from dialoop.text.redaction.vocabulary import (
    END,
    FUNCTION_WORDS,
    HAN,
    LETTER,
    START,
    Asked,
    Span,
    given_names,
    is_ordinary,
    surnames,
    words,
)

_WORD = re.compile(
    rf"{START}{LETTER}{{1,30}}+(?:(?:-|'(?!(?:s|ll|m|d|t|re|ve)\b)){LETTER}{{1,30}}+){{0,2}}{END}"
    r"(?!'(?:ll|m|d|t|re|ve)\b)"
)
# What follows a certain cue is a name unless it cannot be; what follows another must also look like one.
_CUE = re.compile(
    r"(?<!\[)\b(?:(?P<certain>(?:(?:my|his|her|first|last|full|family|(?:wife|husband)'s) "
    r"name(?: is|'s|s| ?[:=-])|"
    r"(?:sur)?name ?[:=]|surname(?: is)?|^name(?: is|'s)|under the name(?: of)?|"
    r"(?:mr|mrs|ms|mx|dr|prof|herr|frau)\b\.?|"
    r"name (?:on|for) (?:the|my) \w{1,12} is|me llamo|mi nombre es|je m'appelle|ich hei(?:ss|ß)e|mein name ist|"
    r"meu nome é|mi chiamo) ?)|"
    r"(?:i'?m|i am|this is|it'?s|it is|name(?: is|'s)?|named|called|call me|ask for|under|miss|attn|"
    r"(?:speak|speaking|talk|talking|spoke|chatting) (?:to|with)|"
    r"my (?:wife|husband|partner|son|daughter|friend|colleague)|"
    r"hi|hello|hey|hi there|dear|thanks|thank you|sorry|welcome|morning|afternoon|evening|bye|goodbye|meet you|"
    r"regards|sincerely|cheers|okay|ok|great|perfect|sure)(?:[,:]? |,\n))",
    re.I,
)
_LEAD = re.compile(
    r"(?:^|[,;:.!\n\]]|\band\b) ?(?:(?:it'?s|it is|i'?m|i am|sure|ok|okay|yes|yeah|just|is) ){0,3}", re.I
)
_BREAK = re.compile(r" ?(?:$|[,;.!\n\[(/-]|(?:and|here|at|my|thanks)\b)", re.I)
_PARTICLES = words("van von de der den del della da di dos du la le bin ibn al el")
_MOST_WORDS = 4


class _Word(NamedTuple):
    never: bool  # no name, whatever introduces it
    ordinary: bool
    capital: bool
    given: bool
    familiar: bool  # a given name so common that it is one in lower case too
    surname: bool


@lru_cache(1 << 16)
def _look_up(word: str) -> _Word:
    lower = word.lower()
    parts = lower.split("-")
    return _Word(
        never=lower in FUNCTION_WORDS,
        ordinary=all(is_ordinary(part) for part in parts),
        capital=word[0].isupper() and not word.isupper(),
        given=len(lower) > 1 and parts[0] in given_names(),
        familiar=len(lower) > 2 and lower in given_names(words("en_US en_GB en_IN es_MX")),
        surname=parts[-1] in surnames(),
    )


def find_names(text: str, asked: Asked) -> Iterator[Span]:
    cues = {cue.end(): bool(cue["certain"]) for cue in _CUE.finditer(text)}
    answers = {lead.end() for lead in _LEAD.finditer(text)} if "name" in asked else ()
    done = 0
    for found in _WORD.finditer(text):
        word, start = _look_up(found[0]), found.start()
        if word.never or start < done or not (word.given or word.capital or start in cues or start in answers):
            continue
        expected = cues.get(start, False) or start in answers
        end, rest = _extend(text, found.end(), expected)
        full = bool(rest) and rest[-1].surname
        known = full and not rest[-1].ordinary
        if cues.get(start):
            is_name = word.capital or word.given or word.surname or not word.ordinary
        elif start in answers and _BREAK.match(text, end):
            is_name = word.given or not word.ordinary or (word.capital and bool(rest))
        elif word.ordinary:  # "Mark Jones" and "I'm Mark", but not "Will Monday do?"
            introduced = start in cues and word.familiar and found[0].lower() not in ("will", "may", "april", "june")
            is_name = word.given and word.capital and (introduced or known)
            is_name |= word.familiar and word.capital and full and start > 0
        elif start in cues:
            is_name = word.capital or (word.given and len(found[0]) > 2)
        elif word.given:
            place = text.endswith((" in ", " near ", "San ", "Santa ", "St ", "St. "), 0, start)
            is_name = not place and (word.familiar or known or (word.capital and len(found[0]) > 2))
        else:  # an unknown given name, before a surname or "here"
            is_name = known or (bool(rest) and rest[0].capital and not rest[0].ordinary)
            is_name |= text.startswith((" here", " speaking"), end)
        if is_name:
            done = end
            yield Span(start, end, "name")
    if not text.isascii():
        for pattern in _chinese("name" in asked):
            yield from (Span(*found.span("name"), "name") for found in pattern.finditer(text))


def has_name_cue(text: str) -> bool:
    return bool(_CUE.search(text))


def _extend(text: str, end: int, expected: bool) -> tuple[int, list[_Word]]:
    """Take in the rest of a name whose first word ends at `end`."""
    rest: list[_Word] = []
    position = end
    for _ in range(_MOST_WORDS):
        if not text.startswith(" ", position) or not (found := _WORD.match(text, position + 1)):
            break
        word, position = _look_up(found[0]), found.end()
        if len(found[0]) == 1 and found[0].isupper() and found[0] != "I":  # an initial
            end, position = position, position + text.startswith(".", position)
        elif found[0] not in _PARTICLES:
            if word.capital:
                fits = word.surname or word.given or not word.ordinary or expected
            elif word.ordinary:
                fits = word.surname and (expected or bool(_BREAK.match(text, position)))
            else:
                fits = word.surname or word.given or expected
            if word.never or not fits:
                break
            end = position
            rest.append(word)
    return end, rest


@cache
def _chinese(asked: bool) -> list[re.Pattern[str]]:
    family = f"(?:{'|'.join(sorted(surnames(words('zh_CN')), key=lambda name: (-len(name), name)))})"
    given = rf"(?:(?![的了是在想要和说吗呢啊吧好])[{HAN}])"
    patterns = [
        rf"(?:我叫|叫我|名字[是叫]|姓名[是:\uff1a]?|[联收][系件货]人[是:\uff1a]?) ?"
        rf"(?P<name>{family}{given}{{1,2}}|[小老阿]{given})",
        rf"(?:我姓|免贵姓?)(?P<name>{family})",
        rf"我是(?P<name>{family}{given}{{1,2}})(?![{HAN}])",
        rf"(?P<name>{family}{given}{{0,2}})(?=先生|女士|小姐)",
    ]
    answer = rf"(?<![{HAN}])姓?(?P<name>{family}{given}{{0,2}})(?![{HAN}])"
    return [re.compile(pattern) for pattern in (*patterns, *([answer] if asked else []))]
