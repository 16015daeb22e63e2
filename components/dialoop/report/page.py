"""Renders a template as one HTML file that loads nothing else. Every value is escaped."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dialoop.core.verdict import Interval

_SHARES = re.compile(r"success|conver|rate\b|precision|recall|share|complet", re.IGNORECASE)


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("dialoop.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = number
    environment.globals["is_share"] = is_share
    return environment.get_template(template).render(values)


def is_share(name: str, *intervals: Interval) -> bool:
    """Whether a measure reads best as a percentage."""
    return bool(_SHARES.search(name)) and all(0 <= interval.value <= 1 for interval in intervals)


def number(value: float, share: bool = False, signed: bool = False) -> str:
    """A difference of shares is in points, so it has no percent sign."""
    sign = "+" if signed else ""
    if share:
        text = f"{value * 100:{sign}.1f}{'' if signed else '%'}"
    elif isinstance(value, int) or abs(value) >= 1000:
        text = f"{value:{sign},.0f}"
    else:
        text = f"{value:{sign}.2f}" if abs(value) >= 1 else f"{value:{sign}.3f}"
    return text.replace("-", "\N{MINUS SIGN}")
