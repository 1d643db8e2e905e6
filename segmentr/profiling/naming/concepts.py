"""The shape of the vocabulary: what a kind of column is called, and its customers at each level."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from segmentr.messages import Message, Text

#: A phrase's place in a name: "*young* *wine buyers* *in Leeds* with *no kids*".
Role: TypeAlias = Literal["adjective", "noun", "placed", "having"]

#: Where a customer stands on a column. "some" and "none" are also a flag's yes and no.
Level: TypeAlias = Literal["high", "low", "middle", "some", "none", "range", "is"]


@dataclass(frozen=True)
class Phrase:
    """Words for customers who have one trait.

    `idea` is something worth testing on such customers. `clarity` (0-1) is how much the words tell a
    reader who has not seen the table: names prefer the clearer of two equally true phrases.
    Of two adjectives, the one with the lower `order` comes first: "young high-income female".
    `second` says the same in another role, for when this one's place in a name is taken.
    """

    role: Role
    words: Text
    idea: Message | None = None
    clarity: float = 1.0
    order: int = 1
    second: Phrase | None = None

    def about(self, **values: Text) -> Phrase:
        """This phrase with its ``{topic}`` or ``{value}`` filled in."""
        return replace(self, words=filled(self.words, **values))


@dataclass(frozen=True)
class Concept:
    """A kind of column that customer tables often have.

    `pattern` must match the whole header, so that "vehicle age" is never taken for age; its group
    ``topic`` (or ``topic_zh``) fills ``{topic}``. `beside` must be found in another header, for words
    that mean little alone. `label` replaces a header that reads badly. `each` words any ``{value}`` of
    a category. Columns of one `family` are also judged together, in that concept's words. `worth`
    marks columns on which more means a more valuable customer. Where values are common nouns, and
    never brands or places, they lose their capital within a name.
    """

    pattern: str
    high: Phrase | None = None
    low: Phrase | None = None
    middle: Phrase | None = None
    some: Phrase | None = None
    none: Phrase | None = None
    each: Phrase | None = None
    label: Message | None = None
    beside: str = ""
    family: Concept | None = None
    worth: bool = False
    has_common_nouns: bool = False


def adjective(words: Text, idea: Message | None = None, clarity: float = 1.0) -> Phrase:
    return Phrase("adjective", words, idea, clarity)


def of_age(words: Text, idea: Message | None = None, clarity: float = 1.0) -> Phrase:
    return Phrase("adjective", words, idea, clarity, order=0)


def of_kind(words: Text, idea: Message | None = None, clarity: float = 1.0) -> Phrase:
    return Phrase("adjective", words, idea, clarity, order=2)


def noun(
    words: Text, idea: Message | None = None, clarity: float = 1.0, second: Phrase | None = None
) -> Phrase:
    return Phrase("noun", words, idea, clarity, second=second)


def placed(words: Text, idea: Message | None = None, clarity: float = 1.0) -> Phrase:
    return Phrase("placed", words, idea, clarity)


def having(words: Text, idea: Message | None = None, clarity: float = 1.0) -> Phrase:
    return Phrase("having", words, idea, clarity)


def filled(words: Text, **values: Text) -> Text:
    """`words` with those of `values` that its template asks for."""
    if isinstance(words, str):
        return words
    wanted = {name: value for name, value in values.items() if f"{{{name}}}" in words.template}
    return replace(words, values={**words.values, **wanted})
