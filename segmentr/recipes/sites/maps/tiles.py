"""Street tiles as a map's background. They are fetched only when the user names their server."""

from __future__ import annotations

from base64 import b64encode
from functools import lru_cache
from http.client import HTTPException
from io import BytesIO
from urllib.request import Request, urlopen

import numpy as np

from segmentr.core.geo import sphere
from segmentr.errors import InputError
from segmentr.recipes.sites.maps.view import View

_TILE_PX = 256
_DEEPEST_ZOOM = 18
_LAST_LATITUDE = 85.05  # Where Web Mercator's square ends.
_TIMEOUT_SECONDS = 20


def background(view: View, address: str) -> str:
    """The tiles under `view`, redrawn in its projection in pale grey, as a data URI."""
    try:
        from PIL import Image
    except ImportError:
        raise InputError("Street tiles need Pillow: install segmentr with its `explore` extra.") from None

    lat, lon = view.degrees(*np.meshgrid(np.arange(view.width) + 0.5, np.arange(view.height) + 0.5))
    on_earth = np.abs(lat) < _LAST_LATITUDE
    picture = np.full(lat.shape, 255, np.uint8)
    if on_earth.any():
        north, east = np.radians(lat[on_earth]), np.radians(lon[on_earth])
        ground_km = 2 * np.pi * sphere.EARTH_RADIUS_KM * np.cos(np.median(north))
        zoom = int(np.clip(round(np.log2(ground_km / view.km_per_px / _TILE_PX)), 0, _DEEPEST_ZOOM))
        side = _TILE_PX << zoom
        column, x = np.divmod(((0.5 + east / (2 * np.pi)) * side).astype(int) % side, _TILE_PX)
        row, y = np.divmod(((0.5 - np.arcsinh(np.tan(north)) / (2 * np.pi)) * side).astype(int), _TILE_PX)
        greys = np.empty(len(x), np.uint8)
        for across, down in np.unique(np.column_stack([column, row]), axis=0):
            url = address.replace("{z}", str(zoom)).replace("{x}", str(across)).replace("{y}", str(down))
            try:
                tile = Image.open(BytesIO(_download(url))).convert("L").resize((_TILE_PX, _TILE_PX))
            except (OSError, HTTPException) as error:
                raise InputError(f"Cannot get a street tile from tiles={address!r}: {error}") from error
            here = (column == across) & (row == down)
            greys[here] = np.asarray(tile)[y[here], x[here]]
        picture[on_earth] = greys
    content = BytesIO()
    Image.fromarray(picture).save(content, "WEBP", quality=35)
    return f"data:image/webp;base64,{b64encode(content.getvalue()).decode()}"


@lru_cache(maxsize=512)
def _download(url: str) -> bytes:
    with urlopen(Request(url, headers={"User-Agent": "segmentr"}), timeout=_TIMEOUT_SECONDS) as response:
        return response.read()
