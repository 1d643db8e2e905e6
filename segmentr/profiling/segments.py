"""From a table and its labels to named, described segments."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from segmentr.errors import InputError, unknown_name
from segmentr.messages import Text, msg
from segmentr.profiling import portraits, tables
from segmentr.profiling.distributions import Membership, as_numbers
from segmentr.profiling.names import Name, name_segments
from segmentr.profiling.naming.meanings import Meaning, read_meanings
from segmentr.profiling.report.document import SMALLEST_GROUP
from segmentr.profiling.summary import summarise
from segmentr.profiling.traits import ColumnProfile, family_claims, profile_column

# Labels that only number their segments, and so are replaced by names.
_SERIAL = re.compile(
    r"((cluster|segment|group|class|persona|seg|c|k|s|g|簇|群组?|分群|类别?"
    r"|聚类)[ _#-]?)?(-?\d+(\.0)?|[a-z])",
    re.IGNORECASE,
)
_NOISE = ("-1", "-1.0")


@dataclass(frozen=True)
class Segment:
    """`words` is what the segment is called, and `named_for` the columns that they speak of.

    `description` is the name that its traits give it, which differs if it came with a name or was
    renamed. It is true of the share `fit` of its members.
    """

    label: Hashable
    words: Text
    description: Text
    fit: float
    named_for: frozenset[str]
    portrait: Text
    action: Text
    is_noise: bool

    @property
    def name(self) -> str:
        return str(self.words)


@dataclass(frozen=True, eq=False)
class Profile:
    """Aggregates only: nothing here is one customer's row.

    `members` are in order of priority, noise last. The rows of `summary`, and every array in `columns`,
    follow that order. `differences` is `traits` with its words still translatable.
    `value` is the meaning of the money column, if there is one.
    """

    members: tuple[Segment, ...]
    summary: pd.DataFrame
    columns: Mapping[str, ColumnProfile]
    differences: pd.DataFrame
    meanings: Mapping[str, Meaning]
    value: Meaning | None

    @property
    def names(self) -> dict[Hashable, str]:
        """Each label's name in English."""
        return {each.label: each.name for each in self.members}

    @property
    def words(self) -> dict[str, Text]:
        """Each name as translatable words."""
        return {each.name: each.words for each in self.members}

    @property
    def neutral(self) -> frozenset[str]:
        """The name of the noise, if there is any."""
        return frozenset(each.name for each in self.members if each.is_noise)

    @cached_property
    def segments(self) -> pd.DataFrame:
        """One row per segment: its size and value, description, portrait and action."""
        return self.summary.set_axis(self._index).assign(
            description=[str(each.description) for each in self.members],
            description_fit=[each.fit for each in self.members],
            portrait=[str(each.portrait) for each in self.members],
            action=[str(each.action) for each in self.members],
        )

    @cached_property
    def traits(self) -> pd.DataFrame:
        """Each segment's traits, ranked by effect size, each beside its base rate."""
        return tables.traits(self.differences, self._index)

    @cached_property
    def typical(self) -> pd.DataFrame:
        """Each segment's typical member: the median or commonest value of every column."""
        typical = {name: column.typical[:-1] for name, column in self.columns.items()}
        return pd.DataFrame(typical, self._index).map(
            lambda cell: cell if pd.isna(cell) or isinstance(cell, float) else str(cell)
        )

    def differences_of(self, position: int) -> pd.DataFrame:
        return self.differences[self.differences["position"] == position]

    def label(self, column: str) -> Text:
        """A column's readable name."""
        return self.meanings[column].label if column in self.meanings else column

    def name_each(self, labels: Any) -> pd.Categorical:
        """The name for each of `labels`; missing for one that was not profiled."""
        groups = pd.Categorical(labels)
        positions = pd.Index([each.label for each in self.members]).get_indexer(groups.categories)
        return pd.Categorical.from_codes(np.append(positions, -1)[groups.codes], self._index.rename(None))

    def rename(self, names: Mapping[str, str]) -> Profile:
        """This profile with some segments renamed, by ``{old name: new name}``."""
        if not isinstance(names, Mapping):
            raise InputError(f"Give the new names as {{'old name': 'new name'}}, not {names!r}.")
        for old, new in names.items():
            if old not in self.words:
                raise unknown_name("segment", old, self.words)
            if not isinstance(new, str) or not new.strip():
                raise InputError(f"The new name of {old!r} must be some text, not {new!r}.")
        members = tuple(replace(each, words=names.get(each.name, each.words)) for each in self.members)
        name, uses = Counter(each.name for each in members).most_common(1)[0]
        if uses > 1:
            raise InputError(f"Two segments would be called {name!r}. Give each a name of its own.")
        return replace(self, members=members)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"segments": self.segments, "traits": self.traits, "typical": self.typical}

    @property
    def _index(self) -> pd.Index:
        return pd.Index([each.name for each in self.members], name="segment")


def profile_segments(
    frame: pd.DataFrame,
    labels: Any,
    *,
    value: pd.Series | None = None,
    defining: Collection[str] | None = None,
    derived: Mapping[str, str] | None = None,
    column_labels: Mapping[str, str] | None = None,
    names: Mapping[Any, Text] | None = None,
) -> Profile:
    """Describe and name the segments of a table.

    Parameters
    ----------
    frame : DataFrame
        Columns in natural units. The dtype tells the kind: number, boolean, ordered category or category.
    labels : array-like
        Each row's segment, by position, none missing. Words are kept as the segments' names; numbers and
        serials such as "Cluster 3" are replaced. -1 is noise.
    value : Series, optional
        Each row's money, named as its column. It ranks the segments.
    defining : collection of str, optional
        The columns that made the segments, which names draw on first. By default, all.
    derived : mapping, optional
        The columns that were dates or years: "age", "days_since" or "years_since".
    column_labels : mapping, optional
        The user's words for columns.
    names : mapping, optional
        Names to impose, by label.
    """
    groups = pd.Categorical(labels).remove_unused_categories()
    summary = _by_priority(frame, groups, value)
    membership = Membership(summary.index.get_indexer(groups.categories)[groups.codes])
    order, sizes = summary.index.tolist(), membership.sizes

    value_column = [] if value is None else [str(value.name or "value")]
    meanings = read_meanings([*frame.columns, *value_column], derived or {}, column_labels or {})
    found = {name: profile_column(name, frame[name], meanings[name], membership) for name in frame.columns}
    columns = {name: column for name, column in found.items() if column}
    claims = [claim for column in columns.values() for claim in column.claims]
    claims += list(family_claims(claims, {name: meanings[name] for name in columns}, frame, membership))

    noise = [at for at, label in enumerate(order) if str(label) in _NOISE]
    given = _given_names(order, names or {}) | {order[at]: msg("Unassigned") for at in noise}
    described = name_segments(
        claims,
        frame,
        membership,
        frame.columns if defining is None else defining,
        unnamed=noise,
        taken=[str(words) for words in given.values()] if len(given) < len(order) else (),
    )
    differences = tables.differences(columns, sizes)
    actions = portraits.actions(described, differences)
    members = []
    for at, (label, name, action) in enumerate(zip(order, described, actions, strict=True)):
        portrait = portraits.portrait(name, at, sizes, columns, meanings)
        if at in noise or sizes[at] < SMALLEST_GROUP:
            name, action = Name(name.words), ""
            portrait = msg("These customers fit no segment.") if at in noise else msg("Too few to describe.")
        words = given.get(label, name.words)
        named_for = frozenset(
            column for claim in name.claims for column in claim.columns if label not in given
        )
        members.append(
            Segment(label, words, name.words or words, name.share, named_for, portrait, action, at in noise)
        )
    worth = meanings[value_column[0]] if value_column else None
    return Profile(tuple(members), summary.reset_index(drop=True), columns, differences, meanings, worth)


def _by_priority(frame: pd.DataFrame, groups: pd.Categorical, value: pd.Series | None) -> pd.DataFrame:
    """The summary, most valuable or largest first and noise last. The data breaks ties, not the labels."""
    summary = summarise(groups, value)
    has_value = value is not None and summary["value_share"].notna().any()
    keys: list[Any] = [
        [str(label) in _NOISE for label in summary.index],
        -summary["value" if has_value else "customers"],
    ]
    if keys[1].duplicated().any():
        at = groups.categories.get_indexer(summary.index)
        for column in frame.columns:
            totals = np.bincount(groups.codes, np.nan_to_num(as_numbers(frame[column])))
            keys.append(-totals[at].astype(np.float32))
    return summary.iloc[np.lexsort(keys[::-1])]


def _given_names(labels: Sequence[Hashable], imposed: Mapping[Any, Text]) -> dict[Hashable, Text]:
    are_serial = all(_SERIAL.fullmatch(str(label)) for label in labels)
    own: dict[Hashable, Text] = {} if are_serial else {label: str(label) for label in labels}
    return own | {label: imposed[label] for label in labels if label in imposed}
