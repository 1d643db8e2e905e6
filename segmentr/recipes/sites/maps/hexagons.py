"""Demand summed into hexagons, each with enough people that no one's home can be told from it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from segmentr.core.arrays import Floats
from segmentr.profiling.report.document import SMALLEST_GROUP

# (half the width, half a side) in pixels. Whole numbers keep the SVG small, and these are near regular.
_SIZES = ((4, 2), (5, 3), (7, 4), (9, 5), (12, 7), (17, 10), (24, 14))
# Cells grow until those that may be shown hold this share of the people in view.
_ENOUGH_SHOWN = 0.8
# More cells than one for this much of the map would make the report too large.
_PX2_PER_CELL = 200
SHADES = 5


def holds_enough(shown: pd.DataFrame, cells: pd.DataFrame) -> bool:
    """Whether the `shown` among `cells` have enough of the people for the cells to stop growing."""
    return shown["people"].sum() >= _ENOUGH_SHOWN * cells["people"].sum()


@dataclass(frozen=True)
class Hexagons:
    """`cells` has each shown hexagon's pixel `x` and `y`, `people`, `weight` and `served` weight."""

    cells: pd.DataFrame
    half_width: int
    half_side: int

    @classmethod
    def of(cls, points: pd.DataFrame, area_px: int) -> Hexagons:
        """The finest cells that serve `points`, which have pixel `x` and `y`, on a map of `area_px`."""
        served = points["weight"] * points["covered_before"]
        pixels = _summed(points["x"].to_numpy(int), points["y"].to_numpy(int), points.assign(served=served))
        for half_width, half_side in _SIZES:
            x, y = _centres(pixels["x"].to_numpy() + 0.5, pixels["y"].to_numpy() + 0.5, half_width, half_side)
            cells = _summed(x, y, pixels)
            shown = cells[(cells["people"] >= SMALLEST_GROUP) & (cells["weight"] > 0)]
            if len(shown) <= area_px / _PX2_PER_CELL and holds_enough(shown, cells):
                break
        return cls(shown, half_width, half_side)

    def steps(self) -> Floats:
        """Each shade's least demand: round numbers, spaced by ratio since demand spans magnitudes."""
        if self.cells.empty:
            return np.array([])
        low, high = self.cells["weight"].min(), self.cells["weight"].quantile(0.995)
        edges = np.geomspace(max(low, high / 1000), high, SHADES + 1)[1:-1]
        rounded = [float(f"{edge:.{1 if high > 30 * low else 2}g}") for edge in edges]
        return np.unique([low, *(edge for edge in rounded if edge > low)])

    def outline(self, cells: pd.DataFrame) -> shapely.Geometry:
        """Some of the cells as one shape."""
        across, down = self.half_width, self.half_side
        corners = np.array([(0, 2), (1, 1), (1, -1), (0, -2), (-1, -1), (-1, 1)]) * (across, down)
        return shapely.coverage_union_all(shapely.polygons(cells[["x", "y"]].to_numpy()[:, None] + corners))


def _summed(x: np.ndarray, y: np.ndarray, rows: pd.DataFrame) -> pd.DataFrame:
    sums = rows[["people", "weight", "served"]].groupby([x, y]).sum()
    return sums.rename_axis(["x", "y"]).reset_index()


def _centres(x: Floats, y: Floats, half_width: int, half_side: int) -> tuple[np.ndarray, np.ndarray]:
    """Hexagons' centres are two rectangular lattices, one shifted by half; a point takes the nearer."""
    steps = np.array([2 * half_width, 6 * half_side])
    spots = np.column_stack([x, y]) / steps
    first, second = np.round(spots), np.floor(spots) + 0.5
    is_first = (spots - first) ** 2 @ (1, 3) <= (spots - second) ** 2 @ (1, 3)
    centres = (np.where(is_first[:, None], first, second) * steps).round().astype(int)
    return centres[:, 0], centres[:, 1]
