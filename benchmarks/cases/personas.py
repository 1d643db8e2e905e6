"""The personas recipe, and scoring with its model."""

import numpy as np
import pandas as pd

import segmentr as sg
from benchmarks.accuracy.planted import planted
from benchmarks.data import public_data
from benchmarks.harness import Peer, Race, case, scratch

FAULTS = ("skew", "outliers", "unequal")


def recovers(groups, least=0.7):
    def check(ours, _):
        from sklearn.metrics import adjusted_rand_score

        score = adjusted_rand_score(groups, ours.labels)
        assert score >= least, score
        return f"{len(ours.segments)} segments, ARI {score:.2f}"

    return check


@case("personas with report, bank", usual="bank-full.csv.gz")
def personas_with_report(name):
    path = public_data(f"customers/{name}")

    def ours():
        result = sg.personas(path)
        result.report(scratch("personas.html"))
        return result

    def one_kmodes_fit():
        from kmodes.kprototypes import KPrototypes

        table = pd.read_csv(path, sep=";")
        numbers = table.select_dtypes("number")
        table[numbers.columns] = (numbers - numbers.mean()) / numbers.std()
        nominal = np.flatnonzero(~table.columns.isin(numbers.columns)).tolist()
        return KPrototypes(6, n_init=1, random_state=0).fit(table.to_numpy(object), categorical=nominal)

    def check(result, _):
        assert len(result.customers) == result.segments["customers"].sum() == 45_211
        return f"{len(result.segments)} segments, {result.verdict}"

    return Race(ours, [Peer("one kmodes fit", one_kmodes_fit, target=3, slow=True)], check)


@case("personas", small=5_000, usual=100_000, large=1_000_000)
def personas(rows):
    table, groups = planted(0, FAULTS, rows)
    table.to_csv(path := scratch("customers.csv"), index=False, float_format="%.6g")
    return Race(lambda: sg.personas(path), check=recovers(groups))


@case("personas, odd shapes", wide="wide", levels="levels", gaps="gaps", k30="k30", ids="ids")
def odd_shapes(shape):
    rng, rows = np.random.default_rng(0), 20_000
    table, groups = planted(0, FAULTS, rows)
    if shape == "wide":
        table = table.join(pd.DataFrame(rng.normal(size=(rows, 200 - table.shape[1]))).add_prefix("noise"))
    elif shape == "levels":
        table["town"] = [f"town {rank}" for rank in rng.zipf(1.3, rows) % 5000]
    elif shape == "gaps":
        table = table.mask(rng.random(table.shape) < 0.3)
    elif shape == "ids":
        table["account"] = [rng.bytes(40).hex() for _ in range(rows)]
    else:
        groups = rng.integers(30, size=rows)
        table = pd.DataFrame(3 * rng.normal(size=(30, 10))[groups] + rng.normal(size=(rows, 10))).add_prefix(
            "x"
        )
    return Race(lambda: sg.personas(table, k=30 if shape == "k30" else "auto"), check=recovers(groups, 0.6))


@case("PersonaModel.score", small=5_000, usual=100_000, large=1_000_000)
def score(rows):
    table, _ = planted(0, FAULTS, rows)
    result = sg.personas(table)

    def check(ours, _):
        assert ours["segment"].equals(result.customers["segment"])

    return Race(lambda: result.model.score(table), check=check)
