import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import segmentr as sg
from segmentr.recipes.sites.gazetteer import place_names


def scatter(lat, lon, degrees, points=3000):
    rng = np.random.default_rng(0)
    towns = rng.normal(0, degrees, (12, 2))
    north, east = (towns[rng.integers(12, size=points)] + rng.normal(0, degrees / 8, (points, 2))).T
    return pd.DataFrame({"lat": (lat + north).clip(-90, 90), "lon": (lon + east + 180) % 360 - 180})


def test_a_place_is_named_after_its_quarter_and_a_wide_catchment_after_its_town():
    assert str(place_names([51.5384, 51.5384], [-0.1030, -0.1035])[0]) == "near Islington"
    assert str(place_names([48.2], [11.6], radius_km=20)[0]) == "near Munich"
    assert "Manhattan" not in str(place_names([40.766], [-73.962])[0])
    assert len({str(name) for name in place_names([40.75] * 5, [-73.99] * 5)}) == 5


@pytest.mark.parametrize(
    ("lat", "lon", "degrees", "radius_km"),
    [(51.5, -0.1, 0.004, 0.1), (39, -96, 6, 80), (-17, 180, 1, 20), (89.5, 0, 0.5, 10), (10, 0, 60, 500)],
    ids=["streets", "country", "date line", "pole", "globe"],
)
def test_maps_are_drawn_at_any_scale(lat, lon, degrees, radius_km):
    svg = sg.sites(scatter(lat, lon, degrees), 3, radius_km).charts()["map_overview"].svg()
    assert all(f">{rank}</text>" in svg for rank in (1, 2, 3))
    assert " cell</text>" in svg


def test_a_map_shows_no_cell_of_fewer_than_five_people():
    charts = sg.sites(scatter(51.5, -0.1, 0.05), 2, 1).charts()
    cells = pd.concat(chart.table for name, chart in charts.items() if name.startswith("map_"))
    assert cells["people"].min() >= 5


def test_the_largest_study_stays_under_the_size_limit(tmp_path):
    rng = np.random.default_rng(0)
    demand, stores, rivals = (
        pd.DataFrame(rng.uniform((45, 0), (53, 16), (count, 2)), columns=["lat", "lon"]).assign(
            spend=rng.lognormal(0, 2, count)
        )
        for count in (150_000, 400, 2_000)
    )
    result = sg.sites(demand, 40, 25, weight="spend", existing=stores, competitors=rivals)
    assert (
        result.report(tmp_path / "report.html").stat().st_size < 1_230_000
    )  # The largest logo must fit too.


@pytest.fixture
def tile_server():
    asked, picture = [], BytesIO()
    Image.new("RGB", (256, 256), "grey").save(picture, "PNG")

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200 if self.path.endswith(".png") else 404)
            self.end_headers()
            self.wfile.write(picture.getvalue())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_street_tiles_are_fetched_only_when_asked_for_and_are_embedded(tile_server, tmp_path):
    address, asked = tile_server
    result = sg.sites(scatter(51.5, -0.1, 0.02), 1, 1)
    assert "<image" not in result.report(tmp_path / "plain.html").read_text("utf-8")

    tiles = address + "/{z}/{x}/{y}.png"
    page = result.report(tmp_path / "tiled.html", tiles=tiles, tiles_credit="Own tiles").read_text("utf-8")
    assert "data:image/webp" in page
    assert "Own tiles" in page
    assert address not in page
    zoom, x, y = np.array([path.removesuffix(".png").split("/")[1:] for path in asked], int).T
    assert np.allclose((x + 0.5) / 2**zoom * 360 - 180, -0.1, atol=0.3)
    assert np.allclose(np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * (y + 0.5) / 2**zoom)))), 51.5, atol=0.3)

    with pytest.raises(sg.InputError, match="street tile"):
        result.report(tmp_path / "missing.html", tiles=address + "/{z}/{x}/{y}")
    assert not (tmp_path / "missing.html").exists()
