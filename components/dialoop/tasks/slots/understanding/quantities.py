"""Numbers and times of day, as people write them."""

import re

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DIGITS = {word: str(number) for number, word in enumerate(NUMBERS)}
_HOUR = rf"\d{{1,2}}|{'|'.join(NUMBERS[1:])}"
_MINUTES = {"half past": 30, "quarter past": 15, "quarter to": -15, "ten": 10, "fifteen": 15, "five": 5}
_MINUTES |= {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_SPELT = r"ten|fifteen|(?:twenty|thirty|forty|fifty)(?:[ -]five)?"
_TIME = re.compile(
    rf"(?:(?P<lead>half past|quarter past|quarter to) )?(?P<hour>{_HOUR})"
    rf"(?:(?:[:.]|(?<=\d\d)|(?<=\d)(?=\d\d ?[ap]\.?m))(?P<minute>[0-5]\d)| (?P<spelt>{_SPELT}))?"
    r"(?P<clock> ?o.? ?clock)?(?: ?(?P<half>[ap])\.? ?m\b)?(?![^\W_]|[.:]\d)"
    r"|(?:(?P<before>half past|quarter past|quarter to) )?(?P<named>noon|midday|midnight)\b",
    re.IGNORECASE,
)
_LATE = re.compile(r"(?<!good )\b(tonight|at night|evening|afternoon|dinner)\b", re.IGNORECASE)
_EARLY = re.compile(r"(?<!good )\b(morning|breakfast)\b", re.IGNORECASE)


def number(word: str) -> str | None:
    """`word` is in lower case."""
    return word if word.isdigit() and word.isascii() else _DIGITS.get(word)


def time_at(text: str, start: int, timetable: bool = True) -> tuple[int, str, bool] | None:
    """If a time begins at `start`: where it ends, its HH:MM, and whether it could only be a time."""
    if (found := _TIME.match(text, start)) is None:
        return None
    parts = {name: (part or "").lower() for name, part in found.groupdict().items()}
    if parts["named"]:
        minute = (720 * (parts["named"] != "midnight") + _MINUTES.get(parts["before"], 0)) % 1440
        return found.end(), "{:02}:{:02}".format(*divmod(minute, 60)), True
    hour = int(number(parts["hour"]) or 99)
    if hour > 24:
        return None
    if parts["half"] and hour <= 12:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    elif hour < 12 and not parts["hour"].startswith("0") and not _EARLY.search(text):
        # "At 7" is the evening to most people, while timetables write the morning as 7:00.
        hour += 12 * bool(_LATE.search(text) or (hour <= 7 and not (timetable and parts["minute"])))
    minute = int(parts["minute"] or 0) + _MINUTES.get(parts["lead"], 0)
    minute += sum(_MINUTES[word] for word in re.findall(r"\w+", parts["spelt"]))
    marked = any(part for name, part in parts.items() if name != "hour")
    return found.end(), "{:02}:{:02}".format(*divmod(max(hour * 60 + minute, 0), 60)), marked
