"""model.json: a frozen model as plain, versioned JSON. Loading one never runs code from the file."""

from __future__ import annotations

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from segmentr.errors import InputError

FORMAT = "segmentr-model"
#: Raised whenever an older reader would score a newer file differently.
VERSION = 1
# Models hold a few aggregates, so a larger file is something else and is not read into memory.
LARGEST_FILE_BYTES = 50_000_000

# Each kind is imported on first use, so that an RFM model does not load the clustering code.
_KINDS = {
    "rfm": ("segmentr.scoring.rfm", "RFMModel"),
    "personas": ("segmentr.scoring.personas", "PersonaModel"),
}


class _Envelope(msgspec.Struct):
    format: str
    version: int
    kind: str
    model: msgspec.Raw


class Model:
    """Base of the frozen dataclasses that model.json can hold.

    Fields are checked against their annotations on loading. A subclass checks that they agree with
    each other in `__post_init__`, where a `ValueError` is reported as a damaged file.
    """

    kind: ClassVar[str]

    def to_json(self) -> str:
        """The text of model.json."""
        envelope = _Envelope(FORMAT, VERSION, self.kind, msgspec.Raw(msgspec.json.encode(self)))
        return msgspec.json.format(msgspec.json.encode(envelope), indent=1).decode() + "\n"


def load(path: str | PathLike[str]) -> Any:
    """Read a model that `save` wrote.

    Parameters
    ----------
    path : path
        A model.json, or the folder that holds it.

    Returns
    -------
    RFMModel or PersonaModel
        The same model as the saved result's `.model`, with `score` and `to_sql`.
    """
    file = Path(path).expanduser()
    if file.is_dir():
        file /= "model.json"
    envelope = _read_envelope(file)
    if envelope.version > VERSION:
        raise InputError(
            f"{file} was written by a newer segmentr (model version {envelope.version}; this one reads up "
            f"to {VERSION}). Upgrade segmentr, or fit the model again."
        )
    if envelope.kind not in _KINDS or envelope.version < 1:
        raise _damaged(file, f"no version {envelope.version} model is of kind {envelope.kind!r}")
    module, name = _KINDS[envelope.kind]
    try:
        return msgspec.json.decode(envelope.model, type=getattr(import_module(module), name))
    except (ValueError, msgspec.DecodeError) as error:
        raise _damaged(file, error) from None


def _read_envelope(file: Path) -> _Envelope:
    try:
        if file.stat().st_size > LARGEST_FILE_BYTES:
            raise _damaged(file, f"it is larger than {LARGEST_FILE_BYTES:,} bytes")
        content = file.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read the model {file}: {error.strerror}. Give the model.json that `save` wrote."
        ) from None
    try:
        # Windows editors add a byte order mark, which JSON does not allow.
        envelope = msgspec.json.decode(content.decode("utf-8-sig"), type=_Envelope)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise _damaged(file, error) from None
    if envelope.format != FORMAT:
        raise _damaged(file, f"its format is {envelope.format!r}")
    return envelope


def _damaged(file: Path, cause: object) -> InputError:
    return InputError(
        f"{file} is damaged or is not a segmentr model ({cause}). Restore it, or fit and save it again."
    )
