"""Keeping last time's names for the segments that have come back."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from os import PathLike

import msgspec
import numpy as np

from segmentr.core.validation import Labels
from segmentr.errors import InputError
from segmentr.io.receipt import Choice
from segmentr.io.table import Table
from segmentr.messages import Text, msg
from segmentr.profiling.saved import SavedText
from segmentr.profiling.segments import Profile
from segmentr.scoring.personas import Persona, PersonaModel
from segmentr.scoring.store import load


def saved_segments(profile: Profile, sizes: Sequence[int]) -> tuple[Persona, ...]:
    """The segments as a model keeps them, in the order of their labels."""
    words = {each.label: each.words for each in profile.members}
    return tuple(
        Persona(str(words[label]), size, msgspec.to_builtins(SavedText.of(words[label])))
        for label, size in enumerate(sizes)
    )


def _words(saved: Persona) -> Text:
    """The translatable words, unless someone has edited the file and they no longer give the name."""
    with suppress(msgspec.ValidationError):
        if str(words := msgspec.convert(saved.words, SavedText).text()) == saved.name:
            return words
    return saved.name


def earlier_model(given: object) -> PersonaModel | None:
    """The model of a path, of a result, or as it is."""
    model = load(given) if isinstance(given, str | PathLike) else getattr(given, "model", given)
    if model is not None and not isinstance(model, PersonaModel):
        raise InputError(
            "names_from= must be an earlier personas result, its model, or the path of its model.json."
        )
    return model


def kept_names(
    earlier: PersonaModel | None, table: Table, labels: Labels
) -> tuple[dict[int, Text], list[Choice]]:
    """Names by label, where a segment and an earlier one each hold most of the other's customers."""
    if earlier is None:
        return {}, []
    before, width = earlier.labels(table), len(earlier.segments)
    # The first row is the noise.
    shared = np.bincount((labels + 1) * width + before, minlength=(labels.max() + 2) * width).reshape(
        -1, width
    )
    is_same = 2 * shared > np.maximum(shared.sum(axis=1, keepdims=True), shared.sum(axis=0))
    names: dict[int, Text] = {
        int(new): _words(earlier.segments[old]) for new, old in np.argwhere(is_same[1:])
    }
    decision = msg("{kept:count} of the {earlier:count} earlier names kept", kept=len(names), earlier=width)
    reason = msg("A name is kept where the earlier model would place mostly the same customers under it.")
    return names, [Choice(msg("Names"), decision, reason, "names_from")]
