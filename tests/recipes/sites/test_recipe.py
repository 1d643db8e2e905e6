import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import segmentr as sg
from tests.places import KM, around, frame, km_between, northwards, town

OBJECTIVES = ["coverage", "distance", "share"]
DEMAND, STORES, RIVALS = town(900, 1), town(3, 2).assign(name=["A", "B", "C"]), town(4, 3)


def test_what_a_store_covers_is_not_new():
    demand = northwards(0, 50).assign(spend=[10, 6])
    result = sg.sites(demand, 1, 5, weight="spend", existing=demand[:1])
    assert result.sites[["lat", "lon", "demand", "new_demand"]].to_numpy().tolist() == [
        pytest.approx([*demand.loc[1, ["lat", "lon"]], 6, 6])
    ]
    assert (result.coverage_before, result.coverage, result.method) == (10 / 16, 1, "exact")


@pytest.fixture(scope="module", params=OBJECTIVES)
def study(request):
    demand = DEMAND.assign(tier=np.where(DEMAND["spend"] > 30, "High", "Low"))
    others = {"existing": STORES, "competitors": RIVALS, "objective": request.param}
    return sg.sites(demand, 3, 1, weight="spend", segment="tier", **others)


def test_figures_equal_a_recount(study):
    spend, near = DEMAND["spend"].to_numpy(), km_between(DEMAND, study.sites) <= 1
    covered = (km_between(DEMAND, STORES) <= 1).any(axis=1)
    assert study.coverage_before == pytest.approx(spend[covered].sum() / spend.sum())
    for rank, inside in enumerate(near.T, 1):
        assert study.sites.loc[rank, "demand"] == spend[inside].sum()
        assert study.sites.loc[rank, "new_demand"] == spend[inside & ~covered].sum()
        rings = study.rings.query("rank == @rank and to_km <= 1")
        assert rings["demand"].sum() == spend[inside].sum()
        high = study.mix.query("rank == @rank and segment == 'High'").iloc[0]
        assert high["share"] == pytest.approx(spend[inside & (spend > 30)].sum() / spend[inside].sum())
        assert high["index"] == pytest.approx(100 * high["share"] * spend.sum() / spend[spend > 30].sum())
        covered |= inside
        assert study.returns.loc[rank, "coverage"] == pytest.approx(spend[covered].sum() / spend.sum())
    assert study.coverage == study.returns.loc[3, "coverage"]
    trips = km_between(DEMAND, pd.concat([STORES, study.sites])).min(axis=1)
    assert study.returns.loc[3, "mean_km"] == pytest.approx(np.average(trips, weights=spend))
    np.testing.assert_allclose(
        study.sites["nearest_competitor_km"], km_between(study.sites, RIVALS).min(axis=1)
    )
    assert study.sites["gain"].is_monotonic_decreasing


def test_impact_equals_a_recount(study):
    def served(ours):
        km = km_between(DEMAND, ours)
        if study.objective != "share":
            return DEMAND["spend"] @ ((km == km.min(axis=1, keepdims=True)) & (km <= 1))
        pull, rival = (np.exp(2 - 2 * each) * (each <= 4) for each in (km, km_between(DEMAND, RIVALS)))
        return DEMAND["spend"] @ (pull / (pull.sum(axis=1) + rival.sum(axis=1) + 1)[:, None])

    before, after = served(STORES), served(pd.concat([STORES, study.sites]))
    np.testing.assert_allclose(study.stores["demand_before"], before)
    np.testing.assert_allclose(study.stores["demand_after"], after[:3])
    np.testing.assert_allclose(study.sites["served"], after[3:])
    assert study.transfers["demand"].sum() == pytest.approx(before.sum() - after[:3].sum())
    if study.objective != "distance":
        assert study.sites["gain"].sum() == pytest.approx(after.sum() - before.sum())


def test_a_transfer_by_hand():
    demand = northwards(0, 1.5, 3).assign(spend=[10, 4, 7])
    result = sg.sites(demand, 1, 2, weight="spend", existing=northwards(0), candidates=northwards(2.5))
    assert result.transfers.to_numpy().tolist() == [[1, 1, "Store 1", 4]]
    assert result.sites.loc[1, ["demand", "new_demand", "taken"]].tolist() == [11, 7, 4]


def test_share_shuns_a_strong_rival_and_prefers_a_large_unit():
    demand, spots = northwards(0, 50).assign(spend=[10, 9]), northwards(0, 50).assign(name=["South", "North"])

    def winner(candidates=spots, **options):
        result = sg.sites(demand, 1, 2, weight="spend", candidates=candidates, objective="share", **options)
        return result.sites.loc[1, "name"]

    assert winner() == "South"
    assert winner(competitors=northwards(0)) == "North"
    assert winner(spots.assign(area=[100, 900]), attractiveness="area") == "North"


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_sites_keep_inside_the_area_and_apart(objective):
    east = shapely.box(2.36, 48.7, 2.6, 49)
    sites = sg.sites(DEMAND, 3, 1, existing=STORES, within=east, min_spacing_km=2, objective=objective).sites
    assert sites.within(east).all()
    apart = km_between(sites, pd.concat([sites, STORES]))
    assert np.sort(apart)[:, 1].min() >= 2


def test_a_plot_with_no_demand_in_it_serves_the_demand_beside_it():
    plot = shapely.box(9.99, 40 + 0.8 * KM, 10.01, 40 + 9 * KM)
    result = sg.sites(frame(around(40, 10, 0.03, 300, np.random.default_rng(0))), 1, 1, within=plot)
    assert result.sites.within(plot).all()
    assert result.coverage == 1


@pytest.mark.parametrize("centre", [(-17, 180), (90, 0)])
def test_a_cloud_across_a_seam_is_one_hotspot_and_one_site(centre):
    cloud = frame(around(*centre, 0.2, 200, np.random.default_rng(0)))
    result = sg.sites(cloud, 1, 2, eps_km=0.5, min_samples=3)
    assert (len(result.hotspots), result.coverage) == (1, 1)
    assert km_between(pd.concat([result.hotspots, result.sites]), [centre]).max() < 0.1
    outline = result.hotspots.geometry.iloc[0]
    assert outline.is_valid
    assert outline.area < 10
    assert shapely.intersects_xy(outline, cloud["lon"], cloud["lat"]).all()


def test_towns_across_the_globe_each_get_a_site():
    random, towns = np.random.default_rng(0), [(51, 0), (-34, 151), (35, 139), (-23, -46), (64, -179.99)]
    sizes = [9000, 7000, 5000, 3000, 100]
    demand = frame(np.vstack([around(*at, 1, n, random) for at, n in zip(towns, sizes, strict=True)]))
    result = sg.sites(demand, 4, 10)
    assert result.sites["new_demand"].tolist() == sizes[:4]
    assert np.diag(km_between(result.sites, towns)).max() < 0.2
    assert result.sites["win_rate"].min() == 1


def test_one_customer_is_no_hotspot_but_still_counts_as_demand():
    crowd = frame(around(40, 10, 0.05, 30, np.random.default_rng(0)), who=[f"c{i}" for i in range(30)])
    orders = pd.concat([crowd, frame([(41, 11)] * 500, who="whale")])
    assert len(sg.sites(orders, 1, 1).hotspots) == 2
    result = sg.sites(orders, 1, 1, id="who")
    assert km_between(result.hotspots, [(40, 10)]).max() < 0.2
    assert result.sites.loc[1, ["demand", "people"]].tolist() == [500, 1]


def test_a_line_of_points_is_one_long_hotspot():
    hotspots = sg.sites(northwards(*np.arange(50) * 0.89), 2, 2, eps_km=1).hotspots
    assert hotspots[["people", "fits_catchment"]].to_numpy().tolist() == [[50, False]]
    assert hotspots["extent_km"].item() == pytest.approx(49 * 0.89)


def test_default_settings_find_the_neighbourhoods_and_leave_the_strays():
    random, centres = np.random.default_rng(0), [(40, 10), (40.05, 10), (40, 10.08)]
    clouds = [around(*at, 0.3, n, random) for at, n in zip(centres, (500, 400, 300), strict=True)]
    result = sg.sites(frame(np.vstack([*clouds, around(40, 10, 10, 200, random)])), 3)
    assert np.diag(km_between(result.hotspots, centres)).max() < 0.1
    assert len(result.hotspots) == 3
    assert result.k_distances["km"].is_monotonic_increasing
    assert 0.35 < result.coverage < 0.75
    assert "radius_km" in [choice.option for choice in result.receipt.choices]


def test_blanks_and_placeholders_are_on_the_receipt_and_never_a_site():
    result = sg.sites(pd.concat([DEMAND[:50], frame([(0, 0)] * 200 + [(np.nan, 2)] * 3)]), 1, 1)
    assert (result.receipt.rows_read, result.receipt.rows_used, result.total_demand) == (253, 50, 50)
    assert result.sites.loc[1, "lat"] > 48


def test_row_order_changes_nothing_and_the_input_is_untouched():
    shuffled = DEMAND.sample(frac=1, random_state=0)
    kept = shuffled.copy()
    first, second = (sg.sites(each, 3, weight="spend") for each in (DEMAND, shuffled))
    pd.testing.assert_frame_equal(first.sites, second.sites)
    pd.testing.assert_frame_equal(shuffled, kept)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_single_address(objective):
    result = sg.sites(frame([(40, 10)] * 3), 1, objective=objective)
    assert result.sites.loc[1, ["lat", "lon", "demand"]].tolist() == pytest.approx([40, 10, 3])


def test_sites_that_add_nothing_are_not_proposed():
    result = sg.sites(northwards(0, 0.1, 30), 5, 1)
    assert result.sites["new_demand"].tolist() == [2, 1]
    assert "Only 2 of the 5 sites" in str(result.receipt)


def test_a_close_call_wins_less_often_and_names_its_rival():
    random = np.random.default_rng(0)
    clouds = [around(lat, 10, 0.05, n, random) for lat, n in [(40, 900), (41, 201), (42, 200), (43, 20)]]
    result = sg.sites(frame(np.vstack(clouds)), 2, 1)
    resampled = result.robustness.query("scenario == 'resample'")
    assert resampled["wins"].iloc[0] == resampled["runs"].iloc[0] == 20
    assert 3 < resampled["wins"].iloc[1] < 17
    assert result.runners_up["lat"].round().tolist() == [42]


def test_the_returns_curve_bends_where_the_towns_run_out():
    demand = northwards(*range(0, 400, 50)).assign(spend=[100, 95, 90, 5, 4, 3, 2, 1])
    assert sg.sites(demand, 5, 1, weight="spend").suggested_sites == 3


def test_projected_frames_come_back_in_their_own_crs():
    shapes = geopandas.GeoDataFrame(geometry=shapely.points(DEMAND[["lon", "lat"]]), crs=4326).to_crs(2154)
    plain = sg.sites(DEMAND, 2, 1, existing=STORES)
    grid = pd.DataFrame({"x": shapes.geometry.x, "y": shapes.geometry.y})
    for result in sg.sites(shapes, 2, 1, existing=STORES), sg.sites(grid, 2, 1, existing=STORES, crs=2154):
        assert result.sites.crs == result.hotspots.crs == shapes.crs
        assert result.coverage == pytest.approx(plain.coverage)
        np.testing.assert_allclose(result.sites.to_crs(4326).geometry.y, result.sites["lat"])


def test_each_table_has_its_own_chinese_datum():
    true, shifted = (39.915, 116.404), (39.916404, 116.410244)
    demand = frame([shifted, (31.2, 121.4)], spend=[9, 1])
    options = {"n_sites": 1, "radius_km": 0.1, "weight": "spend"}
    site = sg.sites(demand, crs="GCJ-02", **options).sites.loc[1]
    assert (site["lat"], site["lon"]) == pytest.approx(shifted, abs=1e-6)
    assert (site.geometry.y, site.geometry.x) == pytest.approx(true, abs=1e-6)
    mixed = sg.sites(demand, existing=frame([true]), crs={"demand": "gcj02", "output": 4326}, **options)
    assert mixed.coverage_before == 0.9
    assert mixed.stores.loc[1, "lon"] == pytest.approx(true[1])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"demand": frame([(121.47, 31.23)])}, "swapped"),
        ({"demand": DEMAND.assign(spend=0), "weight": "spend"}, "Every weight is zero"),
        ({"n_sites": 0}, "n_sites"),
        ({"n_sites": 2.5}, "whole number"),
        ({"n_sites": 10_000}, "limit is 500"),
        ({"radius_km": -1}, "radius_km"),
        ({"radius_km": float("nan")}, "radius_km"),
        ({"objective": "coverge"}, "Did you mean 'coverage'"),
        ({"candidates": STORES}, "only 3 usable rows"),
        ({"existing": STORES[["name"]]}, "existing="),
        ({"existing": STORES, "radius_km": 100}, "already serve it"),
        ({"within": shapely.box(0, 0, 1, 1), "radius_km": 1}, "out of reach"),
        ({"crs": {"stores": 4326}}, "no crs= table 'stores'"),
        ({"crs": "Mars"}, "not a known coordinate system"),
        ({"attractiveness": "area"}, "objective='share'"),
        ({"attractiveness": "area", "objective": "share"}, "none of them has it"),
        ({"segment": "lat"}, "different values"),
        ({"distances": np.ones((900, 3))}, "needs candidates="),
    ],
)
def test_refusals(options, words):
    with pytest.raises(sg.InputError, match=words):
        sg.sites(**{"demand": DEMAND} | options)


def test_the_interactive_map_has_no_tiles_homes_or_markup():
    hostile = "<img src=x onerror=alert(1)>`${a}`{{7*7}}"
    spots = STORES.assign(name=hostile)
    result = sg.sites(DEMAND, 2, 1, candidates=spots, competitors=spots)
    page = result.explore().get_root().render()
    assert "tileLayer" not in page
    assert not any(part in page for part in ("<img src=x", "u003cimg", "${a}", "{{7*7}}"))
    assert not any(f"{lat:.6f}" in page for lat in DEMAND["lat"][:20])
    assert "tile.openstreetmap.org" in result.explore("OpenStreetMap").get_root().render()


@pytest.fixture(scope="module")
def uber(data):
    return pd.read_csv(data / "places/uber-raw-data-apr14.csv.gz", usecols=[1, 2]).rename(columns=str.lower)


def within_500_m(points, sites):
    distinct = points.value_counts().reset_index()
    near = np.zeros(len(distinct), bool)
    for lat, lon in sites[["lat", "lon"]].to_numpy():
        strip = np.flatnonzero((distinct["lat"] - lat).abs() < 0.6 * KM)
        if len(strip):
            near[strip] |= km_between(distinct.iloc[strip], [(lat, lon)])[:, 0] <= 0.5
    return distinct["count"][near].sum()


def test_uber_beats_the_grid_and_no_hotspot_swallows_the_city(uber):
    result = sg.sites(uber, 10, 0.5)
    assert result.coverage == within_500_m(uber, result.sites) / 564_516
    assert result.coverage > 0.393
    assert result.hotspots["share"].max() < 0.5


def test_uber_beside_starbucks_within_the_boroughs(uber, data):
    stores, boroughs = data / "places/starbucks_us.csv.gz", data / "places/nybb_16a.zip"
    result = sg.sites(uber, 10, 0.5, existing=stores, within=boroughs)
    open_today = pd.read_csv(stores).rename(columns={"Latitude": "lat", "Longitude": "lon"})
    open_today = open_today.query("39 < lat < 43 and -76 < lon < -71")
    gain = within_500_m(uber, pd.concat([open_today, result.sites])) - within_500_m(uber, open_today)
    assert result.sites["new_demand"].sum() == gain > 20_000
    land = geopandas.read_file(boroughs)
    assert len(result.sites.to_crs(land.crs).sjoin(land, predicate="within")) == 10
