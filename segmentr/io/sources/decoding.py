"""Bytes to text."""

from __future__ import annotations

import codecs
import io
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import filterfalse, islice
from pathlib import Path
from typing import TextIO

from segmentr.errors import InputError
from segmentr.io.receipt import Choice
from segmentr.io.sources.options import MAX_LINE_BYTES
from segmentr.messages import msg

# A tenth of a second's worth. A byte that fails further on is refused by name, not guessed at.
_DETECTED_BYTES = 2**25
_TELLING_LINES = 2_000
_BLOCK_BYTES = 2**22
# What spreadsheets and shops write. With rarer candidates, one accent is taken for DOS Arabic.
_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250", "cp1251",
    "cp1253", "cp1254", "cp1255", "cp1256", "mac-roman", "gb18030", "big5hkscs", "cp932", "euc_jis_2004",
    "cp949", "cp874", "ascii",
)  # fmt: skip


@dataclass(frozen=True)
class TextFile:
    """A file of text on disk. `name` is what the user calls it."""

    path: Path
    name: str
    encoding: str
    choices: tuple[Choice, ...] = ()

    @classmethod
    def at(cls, path: Path, name: str, encoding: str | None) -> TextFile:
        with path.open("rb") as stream:
            start = stream.read(_DETECTED_BYTES) + stream.readline(MAX_LINE_BYTES)
        found = encoding or _detected(start)
        if found is None:
            raise InputError(
                f"{name} is not a table: it holds binary data. Save it as CSV, xlsx or Parquet or, if it is "
                "text, give its encoding=."
            )
        if len(start) > MAX_LINE_BYTES and not any(end in start[:MAX_LINE_BYTES] for end in (b"\n", b"\r")):
            raise InputError(
                f"The first line of {name} is longer than the limit of {MAX_LINE_BYTES:,} bytes. "
                "Save the table with one row on each line."
            )
        found = codecs.lookup(found).name
        if found in ("ascii", "utf-8", "utf-8-sig"):
            return cls(path, name, "utf-8-sig")
        return cls(path, name, found, (Choice(msg("Encoding"), found, option="encoding"),))

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """The text, with its line ends as they are."""
        try:
            with self.path.open(encoding=self.encoding, newline="") as stream:
                yield stream
        except UnicodeError:
            raise InputError(
                f"{self.name} has bytes that are not {self.encoding.removesuffix('-sig')} text. Give its "
                "encoding=, such as 'cp1252' or 'gbk', or save it again as UTF-8."
            ) from None

    def as_utf8(self, spare: Path) -> TextFile:
        """This file or, if it has another encoding, a copy at `spare`."""
        if self.encoding == "utf-8-sig":
            return self
        with self.open() as stream, spare.open("w", encoding="utf-8", newline="") as copy:
            shutil.copyfileobj(stream, copy, _BLOCK_BYTES)
        return replace(self, path=spare, encoding="utf-8-sig")

    def last_lines(self, size: int) -> list[str]:
        """The whole lines in the last `size` bytes of a UTF-8 file."""
        with self.path.open("rb") as stream:
            stream.seek(max(0, self.path.stat().st_size - size))
            return io.StringIO(stream.read().decode(errors="replace"), newline="").readlines()[1:]

    def count_lines(self) -> int:
        """The line feeds of a UTF-8 file, and one more if it does not end with one."""
        count, block = 0, b""
        with self.path.open("rb") as stream:
            for block in iter(lambda: stream.read(_BLOCK_BYTES), b""):
                count += block.count(b"\n")
        return count + (not block.endswith(b"\n"))


def _detected(start: bytes) -> str | None:
    """The encoding of a file that begins with `start`, or None if it is binary."""
    import chardet

    # Among a table's digits, a Chinese header or one accent is outvoted, so only telling cells are shown.
    # Text with zero bytes has two or more for each character, and cannot be cut into cells.
    if b"\0" not in start[:_BLOCK_BYTES]:
        lines = (
            () if start.isascii() else islice(filterfalse(bytes.isascii, io.BytesIO(start)), _TELLING_LINES)
        )
        cells = filterfalse(bytes.isascii, re.split(rb"[,;\t\r\n]", b"".join(lines)))
        start = b"".join(cell + b"\n" for cell in dict.fromkeys(cells))
    return chardet.detect(start, max_bytes=_BLOCK_BYTES, include_encodings=_ENCODINGS, compat_names=False)[
        "encoding"
    ]
