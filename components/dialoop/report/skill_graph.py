"""Lays the skills out on a ring, in the order in which dialogues tend to pass through them."""

import cmath
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from dialoop.report.charts import PALETTE

WIDTH, HEIGHT = 1080, 560
_CENTRE, _RING = complex(WIDTH / 2, HEIGHT / 2), (310, 190)  # points are complex numbers, x + iy
_ARROWS_PER_SKILL, _FAINTEST = 3, 0.1  # an arrow is drawn if it takes this much of what leaves a skill
_HEAD = 13


class Skill(BaseModel, frozen=True):
    name: str
    share: float
    examples: list[str]


class Edge(BaseModel, frozen=True):
    source: str
    target: str
    share: float


class SkillGraph(BaseModel, frozen=True):
    skills: list[Skill]
    edges: list[Edge]

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "skills.json").read_bytes())


@dataclass(frozen=True)
class Node:
    skill: Skill
    colour: str
    centre: complex
    radius: float
    label: list[str]
    label_at: complex  # of the first line
    anchor: str


@dataclass(frozen=True)
class Arrow:
    source: Node
    target: Node
    share: float  # of the moves that leave the source
    points: tuple[complex, complex, complex]  # a quadratic Bezier curve
    head: tuple[complex, complex, complex]


def lay_out(graph: SkillGraph) -> tuple[list[Node], list[Arrow]]:
    skills = _in_order(graph)
    nodes = {skill.name: _node(skill, place, skills) for place, skill in enumerate(skills)}
    arrows = []
    for name, node in nodes.items():
        leaving = [edge for edge in graph.edges if edge.source == name != edge.target and edge.share > 0]
        total = sum(edge.share for edge in leaving)
        for edge in sorted(leaving, key=lambda edge: -edge.share)[:_ARROWS_PER_SKILL]:
            if edge.share / total >= _FAINTEST:
                arrows.append(_arrow(node, nodes[edge.target], edge.share / total))
    return list(nodes.values()), sorted(arrows, key=lambda arrow: arrow.share)


def _in_order(graph: SkillGraph) -> list[Skill]:
    """Start at the first skill, and always go on to the likeliest one that is left."""
    flow = {(edge.source, edge.target): edge.share for edge in graph.edges}
    order, left = graph.skills[:1], graph.skills[1:]
    while left:
        order.append(max(left, key=lambda skill: flow.get((order[-1].name, skill.name), 0)))
        left.remove(order[-1])
    return order


def _node(skill: Skill, place: int, skills: Sequence[Skill]) -> Node:
    outward = cmath.rect(1, math.pi + math.tau * place / len(skills))
    centre = _CENTRE + complex(outward.real * _RING[0], outward.imag * _RING[1])
    largest = max(other.share for other in skills) or 1
    radius = (16 + 18 * math.sqrt(skill.share / largest)) * min(1, 14 / len(skills))
    label = textwrap.wrap(skill.name, 22, max_lines=3, placeholder="\N{HORIZONTAL ELLIPSIS}")
    edge, height = centre + outward * (radius + 10), 17 * len(label)
    label_at = edge + 1j * (13 + height * (outward.imag - 1) / 2)
    anchor = "middle" if abs(outward.real) < 0.3 else "start" if outward.real > 0 else "end"
    return Node(skill, PALETTE[place % len(PALETTE)], centre, radius, label, label_at, anchor)


def _arrow(source: Node, target: Node, share: float) -> Arrow:
    """Each arrow bends to its own left, so that the two directions between a pair stay apart."""
    middle, left = (source.centre + target.centre) / 2, -1j * (target.centre - source.centre)
    outward = abs(middle + left / 100 - _CENTRE) > abs(middle - _CENTRE)
    bend = middle + left * (0.03 if outward else 0.16)  # a wide bend outwards would run through the ring's other skills
    away, towards = (cmath.rect(1, cmath.phase(step)) for step in (bend - source.centre, target.centre - bend))
    tip = target.centre - towards * (target.radius + 4)
    base, wing = tip - towards * _HEAD, 1j * towards * (4 + 4 * share)
    curve = (source.centre + away * (source.radius + 3), bend, base)
    return Arrow(source, target, share, curve, (tip, base + wing, base - wing))
