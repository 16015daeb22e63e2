"""Charts, as SVG to put inside a page."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from dialoop.core.verdict import Interval

PALETTE = (
    *("#2f6fde", "#e0761b", "#1f9d6b", "#c93f7a", "#7a55d1", "#0f9bb5"),
    *("#b08a0a", "#d1453b", "#5d8f22", "#8a5a3c", "#3d4a94", "#b455c4"),
)
_MUTED, _RULE = "#667085", "#e4e7ec"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "dialoop",  # equal charts make equal files
    "text.parse_math": False,
    "font.size": 9,
    "axes.grid": True,
    "axes.edgecolor": _RULE,
    "axes.labelcolor": _MUTED,
    "grid.color": _RULE,
    "legend.frameon": False,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.color": _MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


def curve_chart(lines: Mapping[str, Sequence[Sequence[float]]], size: tuple[float, float] = (3.6, 2.1)) -> Markup:
    """One line for each named series of [x, y] points."""
    with _axes(*size) as axes:
        for index, (name, points) in enumerate(lines.items()):
            marker = "o" if len(points) < 8 else None
            axes.plot(*zip(*points, strict=True), label=name, color=PALETTE[index % len(PALETTE)], marker=marker, ms=3)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if 1 < len(lines) <= 3 * size[1]:
            axes.legend(fontsize=8)
        return _svg(axes)


def interval_chart(times: Sequence[datetime], intervals: Sequence[Interval], label: str, scale: float) -> Markup:
    """A difference with its band. The wide band of the first few users is cut off, so that the rest can be read."""
    with _axes(10, 3.4) as axes:
        days = date2num(times)
        value, low, high = ([getattr(one, bound) * scale for one in intervals] for bound in ("value", "low", "high"))
        axes.fill_between(days, low, high, color=PALETTE[0], alpha=0.16, linewidth=0)
        axes.plot(days, value, color=PALETTE[0], marker="o" if len(days) < 8 else None)
        axes.axhline(0, color=_MUTED, linewidth=1, linestyle="--")
        reach = 1.5 * (high[-1] - low[-1]) or 1
        axes.set_ylim(min(low[-1], 0) - reach, max(high[-1], 0) + reach)
        axes.set_ylabel(label)
        axes.margins(x=0)
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        return _svg(axes)


@contextmanager
def _axes(width: float, height: float) -> Iterator[Axes]:
    with mpl.rc_context(_STYLE):
        yield Figure((width, height), layout="constrained").add_subplot()


def _svg(axes: Axes) -> Markup:
    figure, stream = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    figure.savefig(
        stream, format="svg", transparent=True, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    drawing = stream.getvalue()
    return Markup(drawing[drawing.index("<svg") :])  # Matplotlib has escaped the labels
