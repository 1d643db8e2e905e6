"""Every method, and the choice of k, on the 19 FCPS and SIPU shape sets. Prints docs/algorithms.md's tables.

SEGMENTR_TEST_DATA=... python -m benchmarks.accuracy.shapes
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import public_data
from segmentr.core import ALGORITHMS, agreement, choose_k, cluster

# Sets of round clusters: an index built on distances to centres has no right answer on the others.
ROUND_SETS = ("hepta", "tetra", "twodiamonds", "r15", "s1", "d31", "unbalance")


def load(data, name):
    """A set's points and its publisher's labels."""
    path = next(Path(data).glob(f"shapes/*/{name}.data.gz"))
    return np.loadtxt(path), np.loadtxt(path.with_name(f"{name}.labels0.gz"), dtype=int)


def method_scores(points, truth):
    """Each method's adjusted Rand index with its defaults, given the true k where it takes one."""
    k = len(set(truth))
    return {
        name: agreement(truth, cluster(points, name, k if method.takes_k else None).labels).adjusted_rand
        for name, method in ALGORITHMS.items()
    }


def k_picks(points, truth):
    choice = choose_k(points)
    return {"true k": len(set(truth)), **choice.picks, "consensus": choice.k}


def markdown(table):
    rows = [["", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def main():
    data = public_data()
    names = sorted(path.name.removesuffix(".data.gz") for path in data.glob("shapes/*/*.data.gz"))
    scores = pd.DataFrame({name: method_scores(*load(data, name)) for name in names}).T
    scores.loc["mean"] = scores.mean()
    shown = (scores.round(2) + 0.0).map(lambda score: f"**{score:.2f}**" if score >= 0.9 else f"{score:.2f}")
    print(markdown(shown), end="\n\n", flush=True)
    picks = pd.DataFrame({name: k_picks(*load(data, name)) for name in ROUND_SETS}).T
    picks.loc["right"] = picks.eq(picks["true k"], axis=0).sum()
    print(markdown(picks))


if __name__ == "__main__":
    main()
