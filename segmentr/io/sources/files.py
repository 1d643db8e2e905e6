"""From a path or a pattern to the files that it names, unpacked, and each to the reader of its format."""

from __future__ import annotations

import bz2
import glob
import gzip
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any

from segmentr.errors import InputError
from segmentr.io.sources.decoding import TextFile
from segmentr.io.sources.delimited import open_delimited
from segmentr.io.sources.frames import open_json, open_parquet
from segmentr.io.sources.options import MAX_UNPACKED_BYTES, MAX_WORKBOOK_BYTES, ReadOptions, Source
from segmentr.io.sources.parts import Part, Scratch

# Files are told apart by their first bytes: exports often carry the wrong extension.
_ZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_STREAMS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl", ".ndjson"}

_BLOCK_BYTES = 2**22
# Tables pack about tenfold, the most repetitive a hundredfold. Small ones can do no harm at any ratio.
_MAX_PACKING_RATIO = 300
_HARMLESS_BYTES = 2**26


def is_path(source: Source) -> bool:
    if isinstance(source, list | tuple):
        return bool(source) and all(map(is_path, source))
    return isinstance(source, str | os.PathLike)


def find_files(source: Source) -> tuple[Path, ...]:
    """The files that a path, a glob or a list of them names."""
    if isinstance(source, list | tuple):
        return tuple(dict.fromkeys(path for each in source for path in find_files(each)))
    given = os.fspath(source)
    if re.match(r"\w{2,}://", given):
        raise InputError(f"{given!r} is an address, and only local files are read. Download it first.")
    # Unlike `Path`'s methods, these do not raise for text that cannot be a path.
    pattern = os.path.expanduser(given)  # noqa: PTH111
    if os.path.isdir(pattern):  # noqa: PTH112
        example = str(Path(given) / "*.csv")
        raise InputError(
            f"{given!r} is a folder. Name one file, or several with a pattern such as {example!r}."
        )
    if os.path.exists(pattern):  # noqa: PTH110
        return (Path(pattern),)
    matches = map(Path, sorted(glob.glob(pattern, recursive=True))) if re.search(r"[*?[]", pattern) else ()  # noqa: PTH207
    # Excel keeps a `~$` file beside each open workbook.
    if paths := tuple(path for path in matches if path.is_file() and not path.name.startswith("~$")):
        return paths
    raise InputError(f"There is no file {given[:200]!r}. Check the name and the folder.")


def open_file(path: Path, options: ReadOptions, scratch: Scratch) -> Part:
    name = path.name
    try:
        path = _unpacked(path, scratch)
        start = _first_bytes(path)
        if start.startswith((_ZIP, _OLD_EXCEL)):
            from segmentr.io.sources.workbook import open_workbook

            if start.startswith(_ZIP):
                refuse_oversized_zip(path, name)
            return open_workbook(path, name, options)
        if options.get("sheet") is not None:
            raise InputError(f"sheet= is for workbooks, and {name} is not one. Leave it out.")
        if start.startswith(_PARQUET):
            return open_parquet(path, name)
        file = TextFile.at(path, name, options.get("encoding"))
        with file.open() as stream:
            text = stream.read(200).lstrip()
        if re.match(r'(?:\[\s*)?\{\s*["}]|\[\s*\]', text):
            return open_json(file)
        if re.match(r"(?i)<(?:!doctype|html|\?xml|table|meta|head)", text):
            raise InputError(
                f"{name} is a web page or XML, not a table. Open it in Excel and save it as xlsx."
            )
        return open_delimited(file, options, scratch)
    except (EOFError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name} is cut off or damaged ({error}). Export or download it again.") from None
    except OSError as error:
        raise InputError(
            f"{name} cannot be read ({error.strerror or error}). Check that it is whole, that you may read "
            "it and that no other program holds it."
        ) from None


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(8)


def _unpacked(path: Path, scratch: Scratch) -> Path:
    """`path`, or a plain copy of the table that is packed in it or piped through it."""
    if not path.is_file():
        with path.open("rb") as pipe:
            path = _copy(pipe, scratch.new_file(), MAX_UNPACKED_BYTES, path.name)
    start = _first_bytes(path)
    limit = _unpacked_limit(path)
    for magic, open_stream in _STREAMS.items():
        if start.startswith(magic):
            with open_stream(path) as stream:
                return _copy(stream, scratch.new_file(), limit, path.name)
    if not start.startswith(_ZIP):
        return path
    with zipfile.ZipFile(path) as archive:
        if _WORKBOOK_MEMBERS & set(archive.namelist()):
            return path
        member = _only_table(archive, path.name)
        if member.file_size > limit:
            raise _too_large(path.name, limit)
        with archive.open(member) as stream:
            return _copy(stream, scratch.new_file(), limit, path.name)


def refuse_oversized_zip(path: Path, name: str) -> None:
    """Refuse a workbook or a map, which is read whole, that unpacks to more than memory should hold."""
    limit = min(MAX_WORKBOOK_BYTES, _unpacked_limit(path))
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise _too_large(name, limit)


def _unpacked_limit(path: Path) -> int:
    return min(MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, _MAX_PACKING_RATIO * path.stat().st_size))


def _only_table(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    tables = [
        each for each in members if PurePosixPath(each.filename).suffix.lower() in _TABLE_SUFFIXES
    ] or members
    if len(tables) != 1:
        listed = ", ".join(repr(member.filename) for member in tables[:8]) or "nothing"
        raise InputError(
            f"{name} must hold one table, but holds {listed}. Unpack it and name the file or files."
        )
    if tables[0].flag_bits & 1 or tables[0].compress_type not in (0, 8, 12, 14):
        raise InputError(f"{name} has a password or an unusual kind of packing. Unpack it and name the file.")
    return tables[0]


def _copy(stream: IO[bytes], target: Path, limit: int, name: str) -> Path:
    with target.open("wb") as copy:
        while block := stream.read(_BLOCK_BYTES):
            if copy.tell() + len(block) > limit:
                raise _too_large(name, limit)
            copy.write(block)
    return target


def _too_large(name: str, limit: int) -> InputError:
    return InputError(
        f"{name} unpacks to more than {limit / 2**20:,.0f} MB, the limit for a file of its size. "
        "If it really is a table, unpack it or save it as CSV, and name that file."
    )
