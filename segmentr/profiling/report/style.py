"""What makes a report the client's own, from keywords or a TOML file."""

from __future__ import annotations

import datetime
import mimetypes
import re
import tomllib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypedDict, Unpack

import msgspec
from babel import Locale, UnknownLocaleError, numbers

from segmentr.errors import InputError, unknown_name
from segmentr.messages import languages
from segmentr.profiling.report.palette import DEFAULT_BRAND

# Embedded, a logo grows by a third; this leaves the whole report under 1.5 MB.
LARGEST_LOGO_BYTES = 200_000
_LOGO_TYPES = ("image/png", "image/jpeg", "image/svg+xml", "image/gif")
_PATH_OPTIONS = ("logo", "templates")


class ReportOptions(TypedDict, total=False):
    """The keywords of `report`, `save` and `charts`: `Style`'s fields, and `config`, a TOML file of them."""

    config: str | PathLike[str] | None
    title: str | None
    client: str | None
    author: str | None
    date: datetime.date | str | None
    logo: str | PathLike[str] | None
    brand_color: str | None
    currency: str | None
    locale: str | None
    lang: str | None
    omit: Sequence[str] | None
    templates: str | PathLike[str] | None
    tiles: str | None
    tiles_credit: str | None


@dataclass(frozen=True)
class Style:
    """Checked report options.

    Attributes
    ----------
    title, client, author : str
        Shown at the head of the report. The title defaults to the recipe's.
    date : datetime.date
        The report's date; today by default.
    logo : str
        A PNG, JPEG, GIF or SVG file of at most 200 kB.
    brand_color : str
        Such as "#14507a".
    currency : str
        An ISO 4217 code such as "GBP". Without one, amounts carry no symbol.
    locale : str
        The conventions for numbers and dates, such as "de_DE"; by default the language's.
    lang : str
        "en" or "zh".
    omit : tuple of str
        Keys of sections to leave out.
    templates : str
        A folder whose files replace the built-in templates of the same name.
    tiles, tiles_credit : str
        A street-tile address with {z}, {x} and {y}, and the credit that its provider asks for.
        Tiles are fetched while the report is written, and embedded in its maps.
    """

    title: str = ""
    client: str = ""
    author: str = ""
    date: datetime.date = field(default_factory=datetime.date.today)
    logo: str = ""
    brand_color: str = DEFAULT_BRAND
    currency: str = ""
    locale: str = ""
    lang: str = "en"
    omit: tuple[str, ...] = ()
    templates: str = ""
    tiles: str = ""
    tiles_credit: str = ""

    @classmethod
    def of(cls, **options: Unpack[ReportOptions]) -> Style:
        """Keywords win over the `config` file, and both over the defaults."""
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        values = _read_config(Path(given.pop("config"))) if "config" in given else {}
        values |= {name: fspath(v) if isinstance(v, PathLike) else v for name, v in given.items()}
        known = [each.name for each in fields(cls)]
        if strangers := [name for name in values if name not in known]:
            raise unknown_name("report option", strangers[0], known)
        try:
            return msgspec.convert(_tidied(values), cls)
        except msgspec.ValidationError as error:
            raise InputError(f"A report option is not valid: {error}".replace("$.", "")) from None

    def __post_init__(self) -> None:
        if self.lang not in languages():
            raise unknown_name("report language", self.lang, languages())
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", self.brand_color):
            raise InputError(f"brand_color must look like '#14507a', not {self.brand_color!r}.")
        if self.currency and not numbers.is_currency(self.currency):
            raise InputError(f"currency must be a code such as 'USD', 'EUR' or 'CNY', not {self.currency!r}.")
        try:
            Locale.parse(self.locale or self.lang)
        except (ValueError, UnknownLocaleError):
            raise InputError(f"locale must be one such as 'en_GB' or 'de_DE', not {self.locale!r}.") from None
        if self.templates and not Path(self.templates).is_dir():
            raise InputError(f"templates must be a folder, and {self.templates!r} is not one.")
        is_tile_address = re.match(r"https?://", self.tiles) and all(f"{{{c}}}" in self.tiles for c in "zxy")
        if self.tiles and not is_tile_address:
            raise InputError(f"tiles must be a web address with {{z}}, {{x}} and {{y}}, not {self.tiles!r}.")
        if self.logo:
            _check_logo(Path(self.logo))

    def logo_uri(self) -> str:
        """The logo as a data URI. Shown through <img>, even an SVG can run no script and fetch nothing."""
        kind = mimetypes.guess_type(self.logo)[0]
        return f"data:{kind};base64,{b64encode(Path(self.logo).read_bytes()).decode()}"


def _read_config(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the report settings in '{path}' as UTF-8 TOML: {error}") from None
    # A path in the file is relative to the file, so that a client's folder can be moved whole.
    return values | {name: str(path.parent / str(values[name])) for name in _PATH_OPTIONS if name in values}


def _tidied(values: Mapping[str, Any]) -> dict[str, Any]:
    """Options as people also type them: "usd", "en-GB", "#c00", one section's name, a timestamp."""
    tidy = dict(values)
    if isinstance(omit := tidy.get("omit"), str):
        tidy["omit"] = [omit]
    if isinstance(day := tidy.get("date"), datetime.datetime):
        tidy["date"] = day.date()
    if isinstance(currency := tidy.get("currency"), str):
        tidy["currency"] = currency.upper()
    if isinstance(locale := tidy.get("locale"), str):
        tidy["locale"] = locale.replace("-", "_")
    if isinstance(colour := tidy.get("brand_color"), str):
        tidy["brand_color"] = re.sub(r"^#(\w)(\w)(\w)$", r"#\1\1\2\2\3\3", f"#{colour.removeprefix('#')}")
    return tidy


def _check_logo(path: Path) -> None:
    if not path.is_file() or mimetypes.guess_type(path)[0] not in _LOGO_TYPES:
        raise InputError(f"logo must be a PNG, JPEG, GIF or SVG file, and '{path}' is not one.")
    if (size := path.stat().st_size) > LARGEST_LOGO_BYTES:
        raise InputError(
            f"The logo '{path}' has {size // 1000:,} kB, and at most {LARGEST_LOGO_BYTES // 1000} kB fit in "
            "a report. Save a copy about 600 pixels wide."
        )
