"""How well `personas` recovers known groups by default, beside its peers, and how honest its verdict is.

    python -m benchmarks.accuracy.personas [public] [bundled] [planted] [k] [verdicts] [--no-peers]

The defaults were tuned on planted tables and clouds with seeds under 1,000, and with the public and the
bundled tables in view. Peers get median-filled numbers, and "missing" as a category of its own.
"""

import argparse
import warnings
from collections import Counter
from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import segmentr as sg
from benchmarks.accuracy.planted import CLOUDS, cloud, grid, planted
from benchmarks.data import public_data

HEART_CODES = ["sex", "cp", "fbs", "restecg", "exng", "slp", "thall"]
AUSTRALIAN_CODES = [0, 3, 4, 5, 7, 8, 10, 11]


def public_tables(folder):
    """Each labelled table by name, as its columns and its labels."""

    def labelled(name, label, codes=(), **reading):
        table = pd.read_csv(folder / name, na_values="?", **reading)
        for code in codes:
            table[code] = table[code].map("level {}".format, na_action="ignore")
        return table.drop(columns=label).rename(columns=lambda name: f"a{name}"), table[label]

    return {
        "penguins": labelled("penguins.csv", "species", usecols=lambda name: name != "year"),
        "heart": labelled("processed.cleveland.csv", "output", HEART_CODES),
        "crx": labelled("crx.data", 15, header=None),
        "australian": labelled("australian.dat", 14, AUSTRALIAN_CODES, header=None, sep=" "),
    }


def bundled_tables():
    from sklearn import datasets

    names = ("iris", "wine", "breast_cancer", "digits")
    return {name: getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True) for name in names}


def peers(table, k):
    """Each peer's labels. StepMix takes part if it is installed."""
    import gower
    import kmedoids
    from kmodes.kprototypes import KPrototypes
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import PowerTransformer

    numbers = table.select_dtypes("number").astype(float)
    categories = table.drop(columns=numbers.columns).fillna("missing")
    numbers = numbers.fillna(numbers.median()).loc[:, numbers.std() > 0]
    scores = ((numbers - numbers.mean()) / numbers.std()).to_numpy()
    codes = np.array([pd.factorize(cells)[0] for _, cells in categories.items()]).reshape(-1, len(table)).T
    nominal = np.arange(scores.shape[1] + codes.shape[1]) >= scores.shape[1]
    mixed = np.column_stack([scores, codes])
    one_hot = [np.eye(column.max() + 1)[column] for column in codes.T]

    def k_means(vectors):
        return KMeans(k, n_init=10, random_state=0).fit_predict(vectors)

    # The gower package needs each number's maximum to be above zero.
    distances = gower.gower_matrix(mixed - mixed.min(axis=0), cat_features=nominal)
    found = {
        "K-Prototypes": KPrototypes(k, n_init=2, random_state=0).fit_predict(
            mixed, categorical=np.flatnonzero(nominal).tolist()
        )
        if nominal.any()
        else k_means(scores),
        "Gower + FasterPAM": kmedoids.fasterpam(distances, k, random_state=0, n_cpu=1).labels,
        "Yeo-Johnson + K-Means": k_means(
            np.column_stack([PowerTransformer().fit_transform(numbers), *one_hot])
        ),
    }
    if find_spec("stepmix"):
        found["StepMix"] = latent_classes(scores, codes, k)
    return found


def latent_classes(scores, codes, k):
    from stepmix import StepMix

    parts = {"gaussian_diag": scores, "categorical": codes}
    parts = {name: {"model": name, "n_columns": part.shape[1]} for name, part in parts.items() if part.size}
    model = StepMix(k, measurement=parts, n_init=3, random_state=0, progress_bar=0)
    mixed = np.column_stack([scores, codes])
    return model.fit(mixed).predict(mixed)


def recovery(tables, with_peers):
    """The adjusted Rand index of each method on each table, at the true k."""
    rows = {}
    for name, (table, labels) in tables.items():
        k = len(set(labels))
        found = {"segmentr": sg.personas(table, k=k).labels} | (peers(table, k) if with_peers else {})
        rows[name] = {method: adjusted_rand_score(labels, each) for method, each in found.items()}
    scores = pd.DataFrame(rows)
    return scores.assign(mean=scores.mean(axis=1)).round(2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=["public", "bundled", "planted", "k", "verdicts"])
    parser.add_argument("--tables", type=int, default=40, help="planted tables; half as many of each cloud")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    seeds = range(options.seed, options.seed + options.tables)

    if "public" in options.studies:
        print(recovery(public_tables(public_data("customers")), options.peers), end="\n\n")
    if "bundled" in options.studies:
        print(recovery(bundled_tables(), options.peers), end="\n\n")
    if "planted" in options.studies:
        print(recovery({seed: planted(seed) for seed in seeds}, options.peers)["mean"], end="\n\n")
    if "k" in options.studies:
        found = [(sg.personas(table), len(set(groups))) for table, groups in map(planted, seeds)]
        print(f"Planted k found in {sum(len(p.segments) == k for p, k in found)} of {len(found)}")
        print(dict(Counter(p.verdict for p, _ in found)), end="\n\n")
    if "verdicts" in options.studies:
        for at, shape in enumerate(CLOUDS):
            tables = (cloud((seed, at), shape) for seed in seeds[::2])
            print(shape, dict(Counter(sg.personas(table).verdict for table in tables)))
        print("grids", [sg.personas(grid(options.seed, side)[0]).verdict for side in (2, 3, 4, 5)])


if __name__ == "__main__":
    main()
