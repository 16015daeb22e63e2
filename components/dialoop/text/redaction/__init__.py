"""Replace personal details with typed placeholders, so that "gave a phone number" stays an event.

Every repeat in every pattern of this package is bounded, so time is linear in the length of the text.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from dialoop.text.redaction.addresses import find_addresses
from dialoop.text.redaction.handles import find_emails, find_handles
from dialoop.text.redaction.names import find_names
from dialoop.text.redaction.numbers import find_codes, find_numbers
from dialoop.text.redaction.vocabulary import KINDS, Asked, asked_for

__all__ = ["CONTACTS", "PLACEHOLDERS", "Redacted", "asked_for", "redact", "redact_many"]

PLACEHOLDERS = tuple(f"[{kind.upper()}]" for kind in KINDS)
CONTACTS = ("[PHONE]", "[EMAIL]", "[MESSENGER]")
_CAPTURED = ("phone", "email", "messenger", "name", "address")
_FINDERS = (find_emails, find_handles, find_addresses, find_codes, find_numbers, find_names)
_PLAIN = {
    **dict.fromkeys([0, 0xAD, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, 0xFEFF]),  # invisible
    **dict.fromkeys([*range(0x2010, 0x2014), 0x2212], "-"),
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),  # JSON can spell half a surrogate pair, which UTF-8 cannot
    **dict.fromkeys([0xB4, 0x2019], "'"),
    **{ord(char) + 0xFEE0: char for char in map(chr, range(33, 127)) if char.isalnum() or char in "@+-._#"},
}
_SPACES = re.compile(r"[^\S\n]+")


@dataclass(frozen=True)
class Redacted:
    text: str  # on one line, safe to store
    captured: dict[str, str]  # the first contact detail of each kind; for the caller, never to be stored


def redact(text: str, previous: str = "") -> Redacted:
    """`previous` is the other side's last message. If it asks for a name, a bare "Maria" is one."""
    return _redact(text, asked_for(previous))


def redact_many(texts: Iterable[str], previous: Iterable[str]) -> Iterator[Redacted]:
    """As `redact`, but texts that recur are read once."""
    question, answer = lru_cache(1 << 16)(asked_for), lru_cache(1 << 16)(_redact)
    return (answer(text, question(before)) for text, before in zip(texts, previous, strict=True))


def _redact(text: str, asked: Asked) -> Redacted:
    text = _SPACES.sub(" ", unicodedata.normalize("NFC", text).translate(_PLAIN)).strip()
    captured: dict[str, str] = {}
    for find in _FINDERS:
        pieces, done = [], 0
        for span in sorted(find(text, asked), key=lambda span: (span.start, -span.end)):
            if span.start >= done:
                pieces += [text[done : span.start], f"[{span.kind.upper()}]"]
                if span.kind in _CAPTURED:
                    captured.setdefault(span.kind, span.value or text[span.start : span.end])
            done = max(done, span.end)
        text = "".join(pieces) + text[done:]
    return Redacted(" ".join(text.split()), captured)
