"""Room for the words on a chart: measuring them, wrapping them and keeping them apart."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

FONT_PX = 12
LINE_PX = 14
# Arial's mean advance at FONT_PX, and those of its slim and broad letters. Chinese takes two cells.
_CELL_PX = 6.3
_ADVANCES_PX = dict.fromkeys(" !'(),-./:;Ifijlrt", 3.5) | dict.fromkeys("%&@ABCDGHKMNOQRUVWXYmw", 9.0)
# Right and left first, as readers look there first, then above, below and the corners.
_BEARINGS = [math.radians(degrees) for degrees in (0, 180, 270, 90, 315, 45, 225, 135)]


class Box(NamedTuple):
    """A rectangle in pixels, by its centre."""

    x: float
    y: float
    width: float
    height: float

    def overlap(self, other: Box) -> float:
        """The area that the two share."""
        across = (self.width + other.width) / 2 - abs(self.x - other.x)
        down = (self.height + other.height) / 2 - abs(self.y - other.y)
        return max(0, min(across, self.width, other.width)) * max(0, min(down, self.height, other.height))

    def inside(self, width: float, height: float) -> bool:
        half_width, half_height = self.width / 2, self.height / 2
        return half_width <= self.x <= width - half_width and half_height <= self.y <= height - half_height


def text_width(text: str) -> float:
    def advance(letter: str) -> float:
        return _ADVANCES_PX.get(letter) or (6.6 if letter.isascii() else _CELL_PX * cell_len(letter))

    return max(sum(map(advance, line)) for line in text.split("\n"))


def text_height(text: str) -> float:
    return (text.count("\n") + 1) * LINE_PX


def wrap(text: str, width_px: float) -> str:
    """`text` with line breaks, none of its lines wider than `width_px`."""
    if text_width(text) <= width_px:
        return text
    lines = Text(text).wrap(Console(), max(2, int(width_px / _CELL_PX)), overflow="fold")
    return "\n".join(line.plain.strip() for line in lines)


def place(
    texts: Sequence[str],
    marks: Sequence[Box],
    size: tuple[float, float],
    *,
    avoid: Sequence[Box] = (),
    reach_px: int = 240,
    padding_px: int = 3,
) -> list[Box | None]:
    """A box for each text, as near its mark as is free; None where nothing within `reach_px` is.

    Earlier texts choose first. A mark of no size may be written over.
    """
    taken = [*marks, *avoid]
    placed: list[Box | None] = []
    for text, mark in zip(texts, marks, strict=True):
        spots = (box for box in _around(mark, text, reach_px, padding_px) if box.inside(*size))
        free = next((box for box in spots if not any(box.overlap(other) for other in taken)), None)
        placed.append(free)
        if free:
            taken.append(free)
    return placed


def _around(mark: Box, text: str, reach_px: int, padding_px: int) -> Iterator[Box]:
    width, height = text_width(text) + padding_px, text_height(text) + padding_px
    if not mark.width:
        yield Box(mark.x, mark.y, width, height)
    for distance in range(1, reach_px + 2, 8):
        for bearing in _BEARINGS:
            across, down = math.cos(bearing), math.sin(bearing)
            x = mark.x + round(across) * (mark.width + width) / 2 + across * distance
            y = mark.y + round(down) * (mark.height + height) / 2 + down * distance
            yield Box(x, y, width, height)
