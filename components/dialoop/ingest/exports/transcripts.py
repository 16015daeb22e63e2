"""Flatten JSON into a record a message: plain rows, OpenAI `messages`, ShareGPT, Rasa trackers and their likes."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from dialoop.core.errors import InputError
from dialoop.ingest.exports.headers import ORDINARY, find

POSITION = "position in transcript"
_IDS = (*ORDINARY["conversation"], "sender_id", "id")
_BLANKS = re.compile(r"\s*")
_DEEPEST = 3
_HALF_PAIR = re.compile("[\ud800-\udfff]")


def flatten_json(file: str, text: str, seen: Counter[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each message with the number of its record. `seen` tells equal transcripts that have no id apart."""
    lines = not file.lower().endswith(".json")  # in JSON Lines, a line that is a list of messages is a transcript
    records = (
        record
        for document in _documents(file, text)
        for record in _records([document] if lines and _is_transcript({"messages": document}) else document)
    )
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"{file}, record {number} is neither a message nor a conversation.")
        if (messages := _messages(record)) is None:
            yield number, _scalars(record)
            continue
        shared = _scalars(record)
        own = _key(tuple(key for key in shared if "." not in key or key.startswith(("tracker.", "meta"))), _IDS)
        rows = [_message(message) for message in messages] or [{}]
        if own:
            identity = shared[own]
        else:  # named after what was said, so that it stays in its split when the file grows
            said = " ".join(" ".join(row.get("text", "").split()) for row in rows)
            identity = hashlib.sha256(said.encode()).hexdigest()[:16]
            seen[identity] += 1
            identity += f"-{seen[identity]}" if seen[identity] > 1 else ""
        for position, row in enumerate(rows):
            yield (
                number,
                {**shared, "role": "", "text": "", **row, "conversation_id": identity, POSITION: str(position)},
            )


def _documents(file: str, text: str) -> Iterator[Any]:
    """One JSON value, or one after another as in JSON Lines."""
    decoder, position = json.JSONDecoder(strict=False), 0
    while (position := _BLANKS.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            document, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{file}, line {error.lineno}: not JSON, or cut short. {error.msg}.") from None
        except (RecursionError, ValueError):
            raise InputError(f"{file} holds a value that is too long or too deeply nested for a transcript.") from None
        yield document


def _records(document: Any) -> Iterator[Any]:
    """Look through the wrappers: a list, {"data": [...]}, or conversations by their ids."""
    if isinstance(document, list):
        yield from ({"messages": item} if isinstance(item, list) else item for item in document)
    elif not isinstance(document, dict) or _is_message(document) or _is_transcript(document):
        yield document
    elif len(lists := [value for value in document.values() if _is_table(value)]) == 1:
        yield from _records(lists[0])
    elif document and all(_is_table(value) or _messages(value) is not None for value in document.values()):
        for key, value in document.items():
            yield {**(value if isinstance(value, dict) else {"messages": value}), "conversation_id": key}
    else:
        yield document


def _is_transcript(document: dict[str, Any]) -> bool:
    """Not if its messages are rows of several conversations, each row naming its own."""
    if (messages := _messages(document)) is None:
        return False
    key = _key(tuple(messages[0]), tuple(ORDINARY["conversation"])) if _is_table(messages) else None
    return key is None or len({str(message.get(key)) for message in messages}) == 1


def _messages(record: Any) -> list[Any] | None:
    if not isinstance(record, dict):
        return None
    tracker = record.get("tracker", record)
    events: Any = tracker.get("events") if isinstance(tracker, dict) else None
    if _is_table(events) and "event" in events[0]:
        return [
            {**event, "role": event.get("event") if event.get("event") in ("user", "bot") else "event"}
            for event in events
        ]
    for value in record.values():
        if isinstance(value, list) and any(map(_is_message, value)):
            return value
    return None


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and all(_speaker_and_text(tuple(value)))


def _message(message: Any) -> dict[str, str]:
    if not isinstance(message, dict):
        return {}
    speaker, text = _speaker_and_text(tuple(message))
    who, content = message.get(speaker), message.get(text)
    if isinstance(who, dict):
        who = who.get("role") or who.get("type")
    if isinstance(content, dict):
        content = content.get("parts") or content.get("text")
    if isinstance(content, list):  # parts, of which pictures and tool calls have no text
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        content = " ".join(part for part in parts if isinstance(part, str))
    rest = {key: value for key, value in message.items() if key not in (speaker, text)}
    return _scalars({**rest, "role": who, "text": content}, _DEEPEST)


def _scalars(record: dict[str, Any], depth: int = 1, prefix: str = "") -> dict[str, str]:
    found: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            found |= _scalars(value, depth + 1, f"{prefix}{key}.")
        elif isinstance(value, str):
            found[prefix + key] = _HALF_PAIR.sub("\ufffd", value)
        elif isinstance(value, int | float):
            found[prefix + key] = json.dumps(value).removesuffix(".0")
    return found


@lru_cache(1024)
def _speaker_and_text(keys: tuple[str, ...]) -> tuple[str | None, str | None]:
    return find(keys, ORDINARY["speaker"]), find(keys, ORDINARY["text"])


_key = lru_cache(1024)(find)
