"""Seeded customer tables with known groups, and tables with none."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

FAULTS = ("skew", "outliers", "irrelevant", "duplicates", "unequal", "missing", "correlated", "counts")
CLOUDS = ("independent", "mixed", "correlated", "skewed", "banded")


def planted(seed, faults=None, rows=None):
    """A table and its groups. Without `faults`, each table draws its own."""
    rng = np.random.default_rng(seed)
    if faults is None:
        faults = [fault for fault in FAULTS if rng.random() < 0.4]
    k, numbers, categories = rng.integers(2, 8), rng.integers(3, 8), rng.integers(1, 6)
    rows = rows or int(rng.choice([400, 1000, 2000]))
    sizes = rng.permutation(np.geomspace(1, 6, k)) if "unequal" in faults else np.ones(k)
    groups = rng.choice(k, rows, p=sizes / sizes.sum())

    centres = max((rng.normal(size=(k, numbers)) for _ in range(5)), key=lambda each: pdist(each).min())
    centres *= rng.uniform(2.5, 4.5) / pdist(centres).min()
    scatter = rng.normal(size=(rows, numbers))
    if "correlated" in faults:
        scatter = 0.8 * scatter + 0.6 * rng.normal(size=(rows, 1)) * rng.choice([-1, 1], numbers)
    values = centres[groups] + scatter * rng.uniform(0.75, 1.25, k)[groups, None]
    table = {}
    for at, column in enumerate(values.T):
        standard = (column - column.mean()) / column.std()
        if "counts" in faults and at == 1:
            column = rng.poisson(np.exp(1 + standard)).astype(float)
        elif "skew" in faults and at % 2 == 0:
            column = np.exp(standard * rng.uniform(0.8, 1.8))
        table[f"x{at}"] = column * 10.0 ** rng.integers(0, 4)
    for at in range(categories):
        levels = rng.integers(2, 7)
        is_typical = rng.random(rows) < rng.uniform(0.4, 0.8)
        codes = np.where(is_typical, rng.integers(levels, size=k)[groups], rng.integers(levels, size=rows))
        table[f"c{at}"] = _letters(codes)
    return _spoiled(pd.DataFrame(table), faults, rng), groups


def _spoiled(table, faults, rng):
    rows = len(table)
    if "irrelevant" in faults:
        for at in range(rng.integers(2, 7)):
            table[f"noise{at}"] = (rng.normal, rng.uniform, rng.lognormal)[at % 3](size=rows)
            table[f"label{at}"] = _letters(rng.integers(rng.integers(2, 7), size=rows))
    if "duplicates" in faults:
        source = table[rng.choice(table.select_dtypes("number").columns)]
        for at in range(rng.integers(2, 6)):
            table[f"copy{at}"] = source * (at + 2) + rng.normal(0, 0.1 * (at + 2) * source.std(), rows)
        table["twin"] = table[rng.choice(table.select_dtypes(exclude="number").columns)]
    if "outliers" in faults:
        for name in table.select_dtypes("number"):
            is_wild = rng.random(rows) < 0.01
            table[name] += is_wild * table[name].std() * rng.uniform(8, 40, rows)
    if "missing" in faults:
        table = table.mask(rng.random(table.shape) < rng.uniform(0.05, 0.15))
    return table


def cloud(seed, shape, rows=None):
    """A table with no groups: every column, and the whole, has one peak."""
    rng = np.random.default_rng(seed)
    rows = rows or int(rng.choice([300, 1000, 2000]))
    columns = rng.integers(2, 9)
    if shape in ("independent", "mixed"):
        draws = (rng.normal, rng.uniform, rng.lognormal, rng.exponential, lambda size: rng.poisson(3, size))
        table = {f"x{at}": draws[rng.integers(len(draws))](size=rows) for at in range(columns)}
        for at in range(rng.integers(1, 5) if shape == "mixed" else 0):
            shares = rng.dirichlet(np.full(rng.integers(2, 6), 3))
            table[f"c{at}"] = _letters(rng.choice(len(shares), rows, p=shares))
        return pd.DataFrame(table)
    factors = rng.integers(1, 4)
    values = rng.normal(size=(rows, factors)) @ rng.normal(size=(factors, columns + 2))
    values += rng.normal(0, rng.uniform(0.3, 1), values.shape)
    values /= values.std(axis=0)
    table = pd.DataFrame(np.exp(values) if shape == "skewed" else values).add_prefix("x")
    if shape == "banded":
        table["x0"] = _letters(np.digitize(table["x0"], [0.2]))
        table["x1"] = _letters(rng.permutation(4)[np.digitize(table["x1"], [-0.8, 0, 0.7])])
    return table


def grid(seed, side=2, rows=600):
    """Round blobs on a square grid, where shuffling the columns changes nothing."""
    rng = np.random.default_rng(seed)
    cells = rng.integers(side, size=(rows, 2))
    return pd.DataFrame(6 * cells + rng.normal(size=(rows, 2)), columns=["x", "y"]), cells @ [side, 1]


def _letters(codes):
    return np.array(list("abcdefgh"), dtype=object)[codes]
