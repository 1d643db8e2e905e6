"""A segment's name as plain data, so that a model file keeps it translatable."""

from __future__ import annotations

from dataclasses import dataclass, field
from string import Formatter

from segmentr.messages import Message, Text


@dataclass(frozen=True)
class SavedText:
    """Our `words` as a template with its `values`, or the user's own words if `values` is None."""

    words: str
    values: dict[str, SavedText | float] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        # A file may have been edited, and a template can otherwise reach into its values' attributes.
        if self.values is None:
            return
        for _, name, style, conversion in Formatter().parse(self.words):
            if name is None:
                continue
            styles = (
                ("count", "number") if isinstance(self.values.get(name), int | float) else ("", "capital")
            )
            if name not in self.values or not name.isidentifier() or conversion or style not in styles:
                raise ValueError(f"{self.words!r} is not the template of a name")

    @classmethod
    def of(cls, text: Text) -> SavedText:
        if isinstance(text, str):
            return cls(text)
        values = {
            name: cls.of(value) if isinstance(value, str | Message) else float(value)
            for name, value in text.values.items()
        }
        return cls(text.template, values)

    def text(self) -> Text:
        if self.values is None:
            return self.words
        values = {
            name: each.text() if isinstance(each, SavedText) else each for name, each in self.values.items()
        }
        return Message(self.words, values)
