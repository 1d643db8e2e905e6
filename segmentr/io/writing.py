"""Writing files: all or nothing, never over an input, and with users' text kept as text."""

from __future__ import annotations

import codecs
import os
import tempfile
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from segmentr.errors import InputError

# What a spreadsheet would run, unless it is only a signed number, such as the id +4412345.
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_HARMLESS = r"^\s*[+\-][\d., ]*$"


def write_files(
    folder: str | PathLike[str], contents: Mapping[str, bytes], inputs: Iterable[str | PathLike[str]] = ()
) -> Path:
    """Put every file of `contents` into `folder`, or none: whatever was there stays whole on a failure."""
    folder = Path(folder).expanduser()
    check_targets(folder, contents, inputs)
    try:
        # Staged on the same disk, each file then takes its place by a rename, which needs no room.
        with tempfile.TemporaryDirectory(prefix=".segmentr-", dir=_nearest_existing(folder)) as staging:
            for name, content in contents.items():
                with Path(staging, name).open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            folder.mkdir(parents=True, exist_ok=True)
            try:
                _move_all(Path(staging), folder)
            except KeyboardInterrupt:  # Too late to go back: finish, so that old and new are not mixed.
                _move_all(Path(staging), folder)
                raise
    except OSError as error:
        raise InputError(
            f"Cannot write to '{folder}': {error.strerror or error}. "
            "Close any of its files that are open, free some room or choose another folder."
        ) from error
    return folder


def write_file(path: str | PathLike[str], content: bytes, inputs: Iterable[str | PathLike[str]] = ()) -> Path:
    path = Path(path)
    return write_files(path.parent, {path.name: content}, inputs) / path.name


def check_targets(folder: Path, names: Iterable[str], inputs: Iterable[str | PathLike[str]]) -> None:
    """Refuse to write `names` into `folder` if that would replace an input, or cannot work."""
    if not (existing := _nearest_existing(folder)).is_dir():
        raise InputError(f"Cannot write to '{folder}': '{existing}' is a file, not a folder.")
    sources = [Path(source) for source in inputs if Path(source).exists()]
    for target in (folder / name for name in names):
        if target.is_dir():
            raise InputError(f"Cannot write the file '{target}': a folder has that name.")
        if target.exists() and any(target.samefile(source) for source in sources):
            raise InputError(
                f"'{target}' is an input, and would be overwritten. Choose another place to write."
            )


def _nearest_existing(folder: Path) -> Path:
    folder = folder.absolute()
    return next(place for place in (folder, *folder.parents) if place.exists())


def _move_all(staging: Path, folder: Path) -> None:
    for file in sorted(staging.iterdir()):
        target = folder / file.name
        if target.exists():  # A customer list that was kept private stays so.
            file.chmod(target.stat().st_mode)
        file.replace(target)


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """`table` as plain columns with text names: a named index joins them, and geometry is left out."""
    frame = pd.DataFrame(table).loc[:, [str(dtype) != "geometry" for dtype in table.dtypes]]
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    return frame.reset_index(drop=True).rename(columns=str)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """`table` as CSV that Excel opens rightly: UTF-8 with its mark, and no text that runs as a formula."""
    frame = flat(table)
    names = _defused(pa.array(list(frame.columns), pa.string())).to_pylist()
    columns = [_csv_column(values) for _, values in frame.items()]
    content = pa.BufferOutputStream()
    content.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table(columns, names=names), content)
    return content.getvalue().to_pybytes()


def geojson_bytes(table: pd.DataFrame) -> bytes:
    """A GeoDataFrame as GeoJSON, which is always in WGS 84 degrees."""
    places = table.reset_index(drop=table.index.name in (None, *table.columns))
    return places.to_json(to_wgs84=True, drop_id=True, ensure_ascii=False, default=str).encode()


def _csv_column(values: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(values):
        return pa.array(values, from_pandas=True)
    text = pa.array(values.astype("string[pyarrow]"), from_pandas=True)
    return _defused(text.cast(pa.string()))


def _defused(text: pa.Array) -> pa.Array:
    runs = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS))
    return pc.if_else(runs, pc.binary_join_element_wise("'", text, ""), text)
