import zipfile

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from segmentr.errors import InputError
from segmentr.io.places import read_areas, read_points

LONDON = [[51.5, -0.125]]


def positions(source, **options):
    return read_points(source, **options).frame[["lat", "lon"]].to_numpy()


@pytest.mark.parametrize(
    "columns",
    [
        {"Latitude": "51,500", "Longitude": "-0,125"},
        {"lat": " 51.5°", "lng": "−0.125"},
        {"lat": "51°30'0\"N", "lon": "0° 7′ 30″ W"},
        {"纬度": "北纬51.5", "经度": "西经0.125"},
        {"lat": "５１.５", "lon": 359.875},
        {"Y": 51.5, "X": -0.125},
        {"coordinates": "(51.5, -0.125)"},
        {"location": "Soho", "geometry": "POINT (-0.125 51.5)"},
        {"经纬度": "-0.125,51.5"},
    ],
    ids=str,
)
def test_spellings(columns):
    np.testing.assert_allclose(positions(pd.DataFrame([columns])), LONDON)


def test_three_decimals_between_semicolons_are_degrees(tmp_path):
    (tmp_path / "a.csv").write_text("lat;lon\n31.230;121.470\n")
    assert positions(tmp_path / "a.csv").tolist() == [[31.23, 121.47]]


def test_unusable_rows_are_on_the_receipt_with_their_weight(tmp_path):
    rows = ["1,0,10,007", ",2,1,b", "0,0,2,c", "999,999,3,d", "1,2,,e", "1,2,-4,f", "x,2,5,g", "0,3,0,h"]
    (tmp_path / "a.csv").write_text("\n".join(["lat,lon,spend,who", *rows]))
    points = read_points(tmp_path / "a.csv", weight="Spend", id="who")
    assert points.frame.to_numpy().tolist() == [[1, 0, 10, "007"], [0, 3, 0, "h"]]
    assert [(each.key, each.amount, each.lines) for each in points.receipt.set_aside] == [
        ("no_coordinates", 6, (3, 8)),
        ("placeholder", 2, (4,)),
        ("off_the_globe", 3, (5,)),
        ("no_weight", 0, (6,)),
        ("negative_weight", -4, (7,)),
    ]
    assert (points.receipt.amount_used, points.rows.tolist()) == (10, [0, 7])


def test_weight_and_id_are_never_guessed():
    frame = read_points({"lat": [1], "lon": [2], "weight": [9], "id": [1]}).frame
    assert frame.to_dict("list") == {"lat": [1], "lon": [2], "weight": [1]}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"lat": [121.47], "lon": [31.23]}, r"'lat' must lie in \[-90, 90\].*121.47, line 1.*swapped"),
        ({"y": [179_000], "x": [530_000]}, "crs="),
        ({"lat": [0, None], "lon": [0, 1]}, "No row .* can be used"),
        ({"a": [1], "b": [2]}, "No latitude column.*lat="),
        ({"lat": [1], "b": [2]}, "No longitude column.*lon="),
        ({"location": ["Soho", "Bow"]}, "No latitude column"),
        ({"pickup_lat": [1], "dropoff_lat": [2], "lon": [3]}, "could each be"),
    ],
)
def test_refusals(columns, message):
    with pytest.raises(InputError, match=message):
        read_points(columns)


@pytest.fixture
def shops():
    points = geopandas.points_from_xy([-0.125], [51.5])
    return geopandas.GeoDataFrame({"code": ["007"]}, geometry=points, crs=4326, index=["soho"]).to_crs(27700)


def test_a_geodataframe_keeps_its_index_and_crs(shops):
    shops.loc["nowhere"] = ["8", None]
    points = read_points(shops.set_crs(27700, allow_override=True), id="code")
    np.testing.assert_allclose(points.frame[["lat", "lon"]], LONDON, atol=1e-6)
    assert (points.index.tolist(), points.crs.to_epsg(), points.receipt.rows_read) == (["soho"], 27700, 2)


def test_a_table_on_a_map_grid(shops):
    grid = {"easting": [shops.geometry.x.iloc[0], 0], "northing": [shops.geometry.y.iloc[0], 0]}
    np.testing.assert_allclose(positions(grid, crs="EPSG:27700"), LONDON, atol=1e-6)
    with pytest.raises(InputError, match="not a known coordinate system"):
        read_points(grid, crs="British")


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.shp", "a.parquet"])
def test_geographic_files(shops, tmp_path, name):
    path = tmp_path / name
    shops.to_parquet(path) if name.endswith("parquet") else shops.to_file(path)
    if name.endswith("shp"):
        members = list(tmp_path.iterdir())
        with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
            for member in members:
                archive.write(member, f"export/{member.name}")
    points = read_points(path, id="code")
    np.testing.assert_allclose(points.frame[["lat", "lon"]], LONDON, atol=1e-6)
    assert (points.frame["id"][0], points.paths, points.receipt.source) == ("007", (path,), path.name)


def test_areas(shops, tmp_path):
    area = read_areas(shops.buffer(1_000)).geometry
    assert area.contains(shapely.Point(-0.125, 51.508))
    assert not area.contains(shapely.Point(-0.125, 51.510))
    bow_tie = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    assert read_areas(bow_tie).geometry.area == 2
    (tmp_path / "cut.geojson").write_text('{"type": "FeatureCollection", "features": [{')
    for source, message in [
        (shops, "must be polygons"),
        (geopandas.GeoSeries([shapely.box(0, 0, 5_000, 5_000)]), "not in degrees"),
        (tmp_path / "cut.geojson", "cannot be read as a map"),
    ]:
        with pytest.raises(InputError, match=message):
            read_areas(source)
