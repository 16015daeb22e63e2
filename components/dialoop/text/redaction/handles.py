"""Find e-mail addresses and messenger ids."""

import re
from collections.abc import Iterator

from dialoop.text.redaction.vocabulary import (
    ALNUM,
    END,
    FUNCTION_WORDS,
    LETTER,
    MESSENGERS,
    START,
    Asked,
    Span,
    announced,
    is_ordinary,
)

_LOCAL = rf"{ALNUM}(?:{ALNUM}|[._%+'-]){{0,63}}+"
_LABEL = rf"{ALNUM}(?:{ALNUM}|-){{0,62}}+"
_AT, _DOT = r"(?: ?[(\[{<] ?at ?[)\]}>] ?| at )", r"(?: ?[(\[{<] ?dot ?[)\]}>] ?| dot | \. )"
_PROVIDERS = "gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|proton(?:mail)?|gmx|yandex|qq|163"
_EMAIL = re.compile(
    rf"{START}(?P<local>{_LOCAL}(?:(?:{_DOT}| underscore | dash ){_LOCAL}){{0,3}})"
    rf"(?P<at>@| @ |@ | @(?={_LABEL}\.{LETTER})|{_AT})"
    rf"(?P<host>{_LABEL}(?:(?:\.|{_DOT}(?={LETTER}{{2,}}+)){_LABEL}){{0,4}})",
    re.I,
)
_PROVIDER = re.compile(rf"(?:{_PROVIDERS})\b", re.I)
_ENDING = re.compile(rf"\.{LETTER}{{2,24}}$")
_MENTION = re.compile(rf"(?<!{ALNUM})@(?!\d{{1,4}}(?:[ap]m)?{END})\w(?:[\w.]{{0,38}}\w)", re.A)
_PROFILE = re.compile(
    r"(?:https?://)?(?:www\.)?\b(?:t\.me|wa\.me|m\.me|line\.me|(?:facebook|instagram|twitter|x|linkedin|tiktok)\.com)"
    r"/[\w@/.+=?~-]{0,100}\w",
    re.I | re.A,
)
_ID = r"(?P<id>[a-z](?:[\w.#:-]{1,38})[a-z\d])(?![\w@])"
_NAMED = re.compile(
    rf"(?<![a-z\[])(?P<mine>my )?(?:(?:{MESSENGERS})\b|微信号?|威信)"
    rf"(?P<noun> ?(?:id|handle|user ?name|name|account|tag)\b)?"
    rf"(?: me)?(?P<link> is| at| as|'s| ?[:=是\uff1a]|[,\uff0c]| -)? ?(?:it's )?{_ID}",
    re.I | re.A,
)
_TRAILING = re.compile(rf"(?<![\w.\[]){_ID} (?:on|is my) (?:{MESSENGERS})\b", re.I | re.A)
_BARE = re.compile(
    rf"(?:^|[,:] ?|\b(?:it'?s|is|at|add|use) )(?:me )?{_ID}(?=[ .!,]{{0,3}}(?:$|\n|thanks))", re.I | re.A
)
_ANY_MESSENGER = re.compile(rf"(?<![a-z])(?:{MESSENGERS})(?![a-z])|[微威]信")


def find_emails(text: str, asked: Asked) -> Iterator[Span]:
    lower = text.lower()
    if "@" not in text and not ("at" in lower and (re.search(rf"\.[a-z]|dot|{_PROVIDERS}", lower))):
        return
    position = 0
    while found := _EMAIL.search(text, position):
        address = f"{_respelt(found['local'])}@{_respelt(found['host'])}"
        whole, provider = _ENDING.search(address), _PROVIDER.match(found["host"])
        if found["at"].lower() == " at ":  # "find us at example.com" is no address
            expected = "email" in asked or announced(text, found.start())[0] == "email" or " " in found["host"]
            is_email = found["local"].lower() not in FUNCTION_WORDS and (
                provider or (whole and (expected or not is_ordinary(found["local"].lower())))
            )
        else:
            is_email = whole or provider or (found["at"] == "@" and found["host"][0].isalpha())
        if is_email:
            yield Span(found.start(), found.end(), "email", address)
        position = found.end() if is_email else found.start("host")


def _respelt(part: str) -> str:
    return re.sub(_DOT, ".", part, flags=re.I).replace(" underscore ", "_").replace(" dash ", "-")


def find_handles(text: str, asked: Asked) -> Iterator[Span]:
    if "@" in text:
        yield from (Span(*found.span(), "messenger") for found in _MENTION.finditer(text))
    if "/" in text:
        yield from (Span(*found.span(), "messenger") for found in _PROFILE.finditer(text))
    if _ANY_MESSENGER.search(text.lower()):
        yield from (Span(*it.span("id"), "messenger") for it in _BARE.finditer(text) if _is_id(it["id"], False))
        for found in _NAMED.finditer(text):
            stated = bool(found["link"] and (found["mine"] or found["noun"] or found["link"][-1] in ":=是\uff1a"))
            if _is_id(found["id"], stated or "信" in found[0]):
                yield Span(*found.span("id"), "messenger")
        yield from (Span(*it.span("id"), "messenger") for it in _TRAILING.finditer(text) if _is_id(it["id"], False))
    if "messenger" in asked:
        for found in _BARE.finditer(text):
            if _is_id(found["id"], len(found["id"]) > 6 and "name" not in asked and found["id"].islower()):
                yield Span(*found.span("id"), "messenger")


def _is_id(word: str, expected: bool) -> bool:
    """No word has a digit or an underscore in it. Letters alone are an id only where one is expected."""
    if re.search(r"[\d_]|\w\.\w\w", word):
        return True
    return expected and not is_ordinary(word.lower()) and not re.fullmatch(MESSENGERS, word, re.I)
