"""Numbers and times of day, as people write them."""

import re

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DIGITS = {word: str(number) for number, word in enumerate(NUMBERS)}
_HOUR = rf"\d{{1,2}}|{'|'.join(NUMBERS[1:])}"
_TIME = re.compile(
    rf"(?:(?P<lead>half past|quarter past|quarter to) )?(?P<hour>{_HOUR})"
    r"(?:(?:[:.]|(?<=\d\d)|(?<=\d)(?=\d\d ?[ap]\.?m))(?P<minute>[0-5]\d)| (?P<spelt>fifteen|thirty|forty.five))?"
    r"(?P<clock> ?o.? ?clock)?(?: ?(?P<half>[ap])\.? ?m\b)?(?![^\W_]|[.:]\d)|(?P<named>noon|midday|midnight)\b",
    re.IGNORECASE,
)
_MINUTES = {"half past": 30, "quarter past": 15, "quarter to": -15, "fifteen": 15, "thirty": 30}
_LATE = re.compile(r"\b(tonight|evening|afternoon|dinner)\b", re.IGNORECASE)
_EARLY = re.compile(r"\b(morning|breakfast)\b", re.IGNORECASE)


def number(word: str) -> str | None:
    """`word` is in lower case."""
    return word if word.isdigit() and word.isascii() else _DIGITS.get(word)


def time_at(text: str, start: int) -> tuple[int, str, bool] | None:
    """If a time begins at `start`: where it ends, its HH:MM, and whether it could only be a time."""
    if (found := _TIME.match(text, start)) is None:
        return None
    parts = {name: (part or "").lower() for name, part in found.groupdict().items()}
    if parts["named"]:
        return found.end(), "00:00" if parts["named"] == "midnight" else "12:00", True
    hour = int(number(parts["hour"]) or 99)
    if hour > 24:
        return None
    if parts["half"] and hour <= 12:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    elif hour < 12 and not parts["hour"].startswith("0") and not _EARLY.search(text):
        # "At 7" is the evening to most people, while timetables write the morning as 7:00.
        hour += 12 * bool(_LATE.search(text) or (hour <= 7 and not parts["minute"]))
    minute = int(parts["minute"] or 0) + _MINUTES.get(parts["lead"], 0) + _MINUTES.get(parts["spelt"], 0)
    minute += 45 * parts["spelt"].startswith("forty")
    marked = any(part for name, part in parts.items() if name != "hour")
    return found.end(), "{:02}:{:02}".format(*divmod(max(hour * 60 + minute, 0), 60)), marked
