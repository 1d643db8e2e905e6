"""K-Prototypes, the Gower matrix, its silhouette and K-Medoids."""

import numpy as np
import pandas as pd

from benchmarks.data import public_data
from benchmarks.harness import Peer, Race, case
from segmentr import core


def mixed_table(rows, columns=12, k=6, levels=5, missing=0.0, seed=0):
    """Overlapping groups: half the columns are z-scores, half text. The last has `levels` values."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=rows)
    table = {}
    for at in range(columns // 2):
        numbers = 1.5 * rng.normal(size=k)[groups] + rng.normal(size=rows)
        table[f"x{at}"] = (numbers - numbers.mean()) / numbers.std()
    for at, count in enumerate([5] * (columns // 2 - 1) + [levels]):
        typical, other = rng.integers(count, size=k)[groups], rng.integers(count, size=rows)
        codes = np.where(rng.random(rows) < 0.6, typical, other)
        table[f"c{at}"] = pd.Series([f"level {code}" for code in range(count)]).array[codes]
    frame = pd.DataFrame(table)
    return frame.mask(rng.random(frame.shape) < missing) if missing else frame


def shapes(rows):
    """Tables that nothing was tuned to."""
    return {
        "wide": {"rows": rows // 4, "columns": 200},
        "levels": {"rows": rows, "levels": 5_000},
        "missing": {"rows": rows, "missing": 0.3},
        "k30": {"rows": rows, "k": 30},
    }


def sizes(**rows):
    return {name: {"rows": count} for name, count in rows.items()}


def is_text(table):
    return np.array([dtype.kind != "f" for dtype in table.dtypes])


def prototype_cost(table, labels, gamma):
    """The cost of any partition at its own means and modes."""
    cost = 0.0
    for name, text in zip(table, is_text(table), strict=True):
        by_cluster = table[name].groupby(labels)
        if text:
            cost += gamma * (table[name].count() - by_cluster.value_counts().groupby(level=0).max().sum())
        else:
            cost += (by_cluster.var(ddof=0) * by_cluster.count()).sum()
    return cost


def within(what, ours, theirs, tolerance):
    assert ours <= theirs * (1 + tolerance), f"{what} {ours:,.2f} against {theirs:,.2f}"
    return f"{what} {ours / theirs - 1:+.2%}"


@case("KPrototypes on bank-full", usual=6)
def kprototypes_bank(k):
    from kmodes.kprototypes import KPrototypes

    table = pd.read_csv(public_data("customers/bank-full.csv.gz"), sep=";").drop(columns="y")
    numbers = table.select_dtypes("number")
    table[numbers.columns] = (numbers - numbers.mean()) / numbers.std(ddof=0)
    categorical = np.flatnonzero(is_text(table)).tolist()

    def fit(estimator):
        return estimator(k, n_init=1, random_state=0).fit(table, categorical=categorical)

    def check(ours, peers):
        assert np.isclose(ours.cost_, prototype_cost(table, ours.labels_, ours.gamma_))
        return within("cost", ours.cost_, peers["kmodes"].cost_, 0.005) if peers else None

    peer = Peer("kmodes", lambda: fit(KPrototypes), target=200, slow=True)
    return Race(lambda: fit(core.KPrototypes), [peer], check)


@case("KPrototypes", **sizes(small=3_000, usual=100_000, large=1_000_000), **shapes(100_000))
def kprototypes(shape):
    """One start each. The peer's one-hot table is made beforehand; ours starts from the text."""
    from scipy import sparse
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import OneHotEncoder

    table, k = mixed_table(**shape), shape.get("k", 6)
    text = is_text(table)
    # At this scale a mismatch costs both methods 0.5.
    flags = OneHotEncoder().fit_transform(table.loc[:, text]) / 2
    one_hot = sparse.hstack([table.loc[:, ~text].fillna(0).to_numpy(), flags], format="csr")
    if "levels" not in shape:
        one_hot = one_hot.toarray()

    def check(ours, peers):
        theirs = prototype_cost(table, peers["KMeans"].labels_, ours.gamma_)
        return within("cost", ours.cost_, theirs, 0.005)

    peer = Peer("KMeans", lambda: KMeans(k, n_init=1, random_state=0).fit(one_hot), target=2)
    return Race(lambda: core.KPrototypes(k, n_init=1, random_state=0).fit(table), [peer], check)


def gower_package(table):
    import gower

    # It cannot read pandas 3 text, nor tell the types of a table of objects.
    return gower.gower_matrix(table.astype(object), cat_features=is_text(table))


def gower_by_pdist(table):
    from scipy.spatial.distance import pdist, squareform

    text = is_text(table)
    numbers = table.loc[:, ~text].to_numpy()
    codes = np.column_stack([pd.factorize(cells)[0] for _, cells in table.loc[:, text].items()])
    sums = pdist(np.ascontiguousarray(numbers / np.ptp(numbers, axis=0) / len(text)), "cityblock")
    sums += pdist(codes.astype(float), "hamming") * text.mean()
    return squareform(sums)


@case("gower_matrix", **sizes(small=500, usual=5_000, large=12_000), **shapes(4_000))
def gower_matrix(shape):
    table = mixed_table(**shape)
    headline = shape == {"rows": 5_000}
    peers = [Peer("gower", lambda: gower_package(table), target=200, slow=True)] if headline else []
    if "missing" not in shape:  # No peer leaves a missing cell out of a pair.
        peers.append(Peer("pdist", lambda: gower_by_pdist(table), target=5 if headline else 2))

    def check(ours, peers):
        assert (ours == ours.T).all()
        assert all(np.abs(ours[:500] - theirs[:500]).max() < 1e-6 for theirs in peers.values())

    return Race(lambda: core.gower_matrix(table), peers, check)


@case(
    "gower_silhouette",
    **sizes(small=3_000, usual=100_000, large=1_000_000),
    **shapes(100_000) | {"missing": {"rows": 10_000, "missing": 0.3}},
)
def gower_silhouette(shape):
    from sklearn.metrics import silhouette_score

    table = mixed_table(**shape)
    labels = core.KPrototypes(shape.get("k", 6), random_state=0).fit(table).labels_
    peers = []
    if len(table) == 1_000_000:
        vectors = np.column_stack([table[:15_000].loc[:, ~is_text(table)]] * 2)
        peers = [Peer("Euclidean, 15,000 rows", lambda: silhouette_score(vectors, labels[:15_000]), target=1)]
    elif len(table) <= 3_000:
        peers = [
            Peer(
                "pdist + scikit-learn",
                lambda: silhouette_score(gower_by_pdist(table), labels, metric="precomputed"),
                target=2,
            )
        ]

    def check(ours, peers):
        few, own = table[:3_000], labels[:3_000]
        expected = silhouette_score(core.gower_matrix(few, dtype=float), own, metric="precomputed")
        assert np.isclose(core.gower_silhouette(few, own), expected, rtol=1e-9)
        assert abs(ours - expected) < 0.05

    return Race(lambda: core.gower_silhouette(table, labels), peers, check)


@case("KMedoids", **sizes(small=500, usual=5_000), **shapes(4_000))
def kmedoids_by_swaps(shape):
    from kmedoids import fasterpam

    table, k = mixed_table(**shape), shape.get("k", 6)

    def after(matrix):
        return lambda: fasterpam(matrix(table), k, random_state=0).loss

    if "missing" in shape:
        peers = [Peer("our matrix + FasterPAM", after(core.gower_matrix))]
    else:
        peers = [Peer("pdist + FasterPAM", after(gower_by_pdist), target=2)]
    if shape == {"rows": 5_000}:
        peers.append(Peer("gower + FasterPAM", after(gower_package), target=50, slow=True))

    def check(ours, peers):
        return within("loss", ours.inertia_, min(peers.values()), 0.005)

    return Race(lambda: core.KMedoids(k, random_state=0).fit(table), peers, check)


@case("KMedoids, many rows", **sizes(usual=100_000, large=1_000_000), **shapes(100_000))
def kmedoids_by_samples(shape):
    """No peer reaches these sizes. The loss is checked against FasterPAM's medoids for a sample."""
    from kmedoids import fasterpam

    table, k = mixed_table(**shape), shape.get("k", 6)

    def check(ours, peers):
        medoids = fasterpam(core.gower_matrix(table[:3_000]), k, random_state=0).medoids
        theirs = core.gower_matrix(table.iloc[medoids], table).min(axis=0).sum(dtype=float)
        return within("loss", ours.inertia_, theirs, 0.005)

    return Race(lambda: core.KMedoids(k, random_state=0).fit(table), check=check)
