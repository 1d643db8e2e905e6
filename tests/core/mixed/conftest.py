import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def planted():
    """Make a table of every column type, and its true groups."""

    def make(rows=300, k=3, missing=0.0, seed=0, apart=4.0):
        rng = np.random.default_rng(seed)
        groups = rng.integers(k, size=rows)
        typical = np.where(rng.random((3, rows)) < 0.8, groups, rng.integers(k, size=(3, rows)))
        table = pd.DataFrame(
            {
                "spend": apart * groups + rng.normal(size=rows),
                "city": np.array([f"city {each}" for each in range(k)])[typical[0]],
                "visits": pd.array(rng.poisson(1 + typical[1]), dtype="Int64"),
                "tier": pd.Categorical.from_codes(typical[2] % 3, ["low", "mid", "high"], ordered=True),
                "member": pd.array(rng.random(rows) < 0.2 + 0.6 * (groups % 2), dtype="boolean"),
                "age": apart * (groups % 2) + rng.normal(size=rows),
            }
        )
        return table.mask(rng.random(table.shape) < missing), groups

    return make


@pytest.fixture(scope="session")
def slow_gower():
    """Gower distance straight from its definition."""

    def matrix(table, weights=None):
        sums, shared = np.zeros((2, len(table), len(table)))
        for name, cells in table.items():
            known = np.outer(cells.notna(), cells.notna())
            if getattr(cells.dtype, "ordered", False):
                cells = cells.cat.codes.where(cells.notna())
            if cells.dtype.kind in "if":
                numbers = cells.to_numpy(float, na_value=np.nan)
                gaps = np.nan_to_num(np.abs(numbers[:, None] - numbers))
                gaps /= gaps.max() or 1
            else:
                words = np.array([str(cell) for cell in cells])
                gaps = words[:, None] != words
            sums += (weights or {}).get(name, 1) * known * gaps
            shared += (weights or {}).get(name, 1) * known
        return np.divide(sums, shared, out=np.ones_like(sums), where=shared > 0) * (1 - np.eye(len(table)))

    return matrix
