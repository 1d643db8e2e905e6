"""GeoDBSCAN and the sites recipe."""

import numpy as np
import pandas as pd

import segmentr as sg
from benchmarks.data import public_data
from benchmarks.harness import Peer, Race, case, scratch
from segmentr.core.geo.sphere import EARTH_RADIUS_KM, chord, distance_km, unit_vectors

UBER = "places/uber-raw-data-apr14.csv.gz"


def city(points, spread_degrees=0.1, districts=300, seed=0):
    """Districts of very different size and density, over a thin background."""
    rng = np.random.default_rng(seed)
    middles = rng.normal(0, spread_degrees, (districts, 2))
    widths = spread_degrees * rng.lognormal(-3.8, 0.7, districts)
    district = rng.choice(districts, points, p=rng.dirichlet(np.full(districts, 0.7)))
    offsets = middles[district] + widths[district, None] * rng.normal(size=(points, 2))
    is_background = rng.random(points) < 0.1
    offsets[is_background] = rng.normal(0, 1.5 * spread_degrees, (is_background.sum(), 2))
    lat, lon = (offsets + np.array([40.7, -74.0])).T
    return np.column_stack([lat.clip(-85, 85), (lon + 180) % 360 - 180]).round(5)


def uber():
    return pd.read_csv(public_data(UBER))[["Lat", "Lon"]].to_numpy()


def sklearn_dbscan(lat_lon, eps_km, min_samples):
    from sklearn.cluster import DBSCAN

    peer = DBSCAN(eps_km / EARTH_RADIUS_KM, min_samples=min_samples, metric="haversine", n_jobs=-1)
    return peer.fit(np.radians(lat_lon))


def dbscan_race(lat_lon, eps_km, target, sklearn_target=None):
    import dbscan

    def on_vectors():
        return dbscan.DBSCAN(unit_vectors(*lat_lon.T), eps=chord(eps_km), min_samples=30)[1]

    def check(ours, peers):
        core = ours.core_sample_indices_
        if exact := peers.get("scikit-learn"):
            assert np.array_equal(core, exact.core_sample_indices_)
            assert ours.labels_.max() == exact.labels_.max()
        # The dbscan package misses a few core points.
        assert abs(len(core) - peers["dbscan"].sum()) <= 1e-3 * len(lat_lon)
        return f"{ours.labels_.max() + 1:,} clusters, {len(core):,} core"

    peers = [Peer("dbscan", on_vectors, target)]
    if sklearn_target:
        peers.append(
            Peer("scikit-learn", lambda: sklearn_dbscan(lat_lon, eps_km, 30), sklearn_target, slow=True)
        )
    return Race(lambda: sg.core.GeoDBSCAN(eps_km, 30).fit(lat_lon), peers, check)


@case("GeoDBSCAN on Uber", usual=564_516)
def geodbscan_uber(_):
    return dbscan_race(uber(), 0.1, 3, 500)


@case("GeoDBSCAN", small=10_000, usual=1_000_000, large=10_000_000)
def geodbscan(points):
    return dbscan_race(city(points), 0.1, 3 if points == 1_000_000 else 2)


@case(
    "GeoDBSCAN, 1M",
    **{"dense": (0.01, 0.1), "sparse": (20, 0.1), "eps 1 m": (0.1, 0.001), "eps 50 km": (0.1, 50)},
)
def geodbscan_shapes(shape):
    spread_degrees, eps_km = shape
    return dbscan_race(city(1_000_000, spread_degrees), eps_km, 2)


def recounted(lat_lon, radius_km, least=0.0):
    def check(ours, _):
        points, covered = unit_vectors(*lat_lon.T), np.zeros(len(lat_lon), bool)
        for site in unit_vectors(ours.sites["lat"], ours.sites["lon"]):
            covered |= distance_km(points, site) <= radius_km
        assert abs(covered.mean() - ours.coverage) < 1e-4
        assert ours.coverage >= least
        return f"{ours.coverage:.1%} covered"

    return check


@case("sites with report on Uber", usual=564_516)
def sites_uber(_):
    def ours():
        result = sg.sites(public_data(UBER), 10, 0.5)
        result.report(scratch("sites.html"))
        return result

    lat_lon = uber()
    peer = Peer("scikit-learn's DBSCAN alone", lambda: sklearn_dbscan(lat_lon, 0.1, 30), 10, slow=True)
    return Race(ours, [peer], recounted(lat_lon, 0.5, 0.391))


def sites_race(lat_lon, radius_km, **options):
    pd.DataFrame(lat_lon, columns=["lat", "lon"]).to_parquet(path := scratch("demand.parquet"))
    return Race(lambda: sg.sites(path, 10, radius_km, **options), check=recounted(lat_lon, radius_km))


@case("sites", small=5_000, usual=500_000, large=5_000_000)
def sites(points):
    return sites_race(city(points), 0.5)


@case(
    "sites, 500,000",
    country=(5, 20, "coverage"),
    globe=(60, 100, "coverage"),
    distance=(0.1, 0.5, "distance"),
    share=(0.1, 0.5, "share"),
)
def sites_shapes(shape):
    spread_degrees, radius_km, objective = shape
    return sites_race(city(500_000, spread_degrees), radius_km, objective=objective)


@case("sites from 300 candidates", usual=5_000)
def best_cover(points):
    rng = np.random.default_rng(1)
    demand = pd.DataFrame(city(points, 0.05), columns=["lat", "lon"]).assign(
        people=rng.integers(1, 99, points)
    )
    candidates = pd.DataFrame(city(300, 0.05), columns=["lat", "lon"])

    def spopt_mclp():
        import pulp
        from spopt.locate import MCLP

        points, spots = (unit_vectors(each["lat"], each["lon"]) for each in (demand, candidates))
        model = MCLP.from_cost_matrix(
            distance_km(points[:, None], spots), demand["people"].to_numpy(), 1.5, 10
        )
        return model.solve(pulp.PULP_CBC_CMD(msg=False), results=False).problem.objective.value()

    def check(ours, peers):
        assert ours.method == "exact"
        assert round(ours.sites["new_demand"].sum()) == round(peers.get("spopt", ours.sites["gain"].sum()))
        return "the same optimum" if peers else "proven best"

    return Race(
        lambda: sg.sites(demand, 10, 1.5, weight="people", candidates=candidates),
        [Peer("spopt", spopt_mclp, 50, slow=True)],
        check,
    )
