"""Sentences that keep their figures, so that they can be worded later in any language and locale.

A template names each value and its format: ``msg("{share:percent} bring {amount:money}", ...)``.
The formats are the methods of `Wording`; a report's table columns use the same names.
"""

from __future__ import annotations

import math
import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO
from typing import Any, Literal, TypeAlias

from babel import Locale, dates, lists, numbers

Format: TypeAlias = Literal[
    "text", "capital", "segment", "list", "series", "count", "number", "decimal", "money",
    "whole_money", "exact_money", "short_money", "percent", "times", "km", "date", "month",
]  # fmt: skip

NO_VALUE = "–"
#: From here up, cents are noise.
CENTS_BELOW = 100


@dataclass(frozen=True)
class Message:
    """An English template and its values. `str` gives the English sentence."""

    template: str
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)
    plural: str | None = None

    def __str__(self) -> str:
        return Wording().text(self)


#: Our own words are a `Message`; a plain string is the user's text and is shown as it stands.
Text: TypeAlias = Message | str


def msg(template: str, /, **values: Any) -> Message:
    """A message. `template` must be a literal, so that it is found for translation."""
    return Message(template, values)


def plural(one: str, many: str, /, *, n: float, **values: Any) -> Message:
    """A message whose wording depends on the count `n`."""
    return Message(one, {"n": n, **values}, many)


def sentences(first: Text, second: Text) -> Message:
    """Two sentences in a row. Chinese puts no space between them."""
    return msg("{first} {second}", first=first, second=second)


def languages() -> list[str]:
    """English, and each language that has a catalogue."""
    names = (file.name for file in files("segmentr.locales").iterdir())
    return ["en", *sorted(name.removesuffix(".po") for name in names if name.endswith(".po"))]


_locale = cache(Locale.parse)
_pattern = cache(numbers.parse_pattern)


@cache
def _catalogue(lang: str) -> NullTranslations:
    if lang == "en":
        return NullTranslations()
    from babel.messages import mofile, pofile

    compiled = BytesIO()
    with files("segmentr.locales").joinpath(f"{lang}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)


@dataclass(frozen=True)
class Wording(string.Formatter):
    """How one reader reads: language, number and date conventions, currency and segment names."""

    lang: str = "en"
    locale: str = "en"
    currency: str | None = None
    names: Mapping[str, Text] = field(default_factory=dict)

    def format_field(self, value: Any, format_spec: str) -> str:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return NO_VALUE
        return getattr(self, format_spec or "text")(value)

    def text(self, value: object) -> str:
        if not isinstance(value, Message):
            return str(value)
        catalogue = _catalogue(self.lang)
        if value.plural is None:
            template = catalogue.gettext(value.template)
        else:
            template = catalogue.ngettext(value.template, value.plural, round(value.values["n"]))
        return self.vformat(template, (), value.values)

    def capital(self, value: object) -> str:
        """Words that open a sentence or a name."""
        words = self.text(value)
        return words[:1].upper() + words[1:]

    def segment(self, name: str) -> str:
        """A segment's name in the reader's language."""
        return self.text(self.names.get(name, name))

    def list(self, items: Iterable[Text]) -> str:
        """A, B and C."""
        return lists.format_list([self.text(item) for item in items], locale=self.lang)

    def series(self, items: Iterable[Text]) -> str:
        """A, B, C: for languages whose "and" joins only nouns."""
        return self.text(msg(", ")).join(map(self.text, items))

    def count(self, value: float) -> str:
        """A whole number with separators: 4,338."""
        return self._digits(value, 0)

    def number(self, value: float) -> str:
        """About three significant digits, whole numbers in full: 0.052, 3.1, 41.2, 1,362."""
        if value == 0 or not math.isfinite(value):
            return self._digits(value, 0)
        size = math.floor(math.log10(abs(value)))
        places = max(0, 2 - size) if size >= 0 else min(8, 1 - size)
        return self._digits(value, places, padded=False)

    def decimal(self, value: float) -> str:
        """Two places always, for scores that are read down a column: 0.40."""
        return self._digits(value, 2)

    def money(self, value: float) -> str:
        """Whole units, with cents only where they matter: 1,916 and 12.50."""
        return self._priced(value, 2 if 0 < abs(value) < CENTS_BELOW else 0)

    def whole_money(self, value: float) -> str:
        return self._priced(value, 0)

    def exact_money(self, value: float) -> str:
        """To the cent, for amounts that must reconcile."""
        return self._priced(value, 2)

    def short_money(self, value: float) -> str:
        """For headlines: 8.3M, 412K."""
        if abs(value) < 10_000:
            return self.money(value)
        rounded = float(f"{value:.3g}")
        if self.currency:
            return numbers.format_compact_currency(
                rounded, self.currency, locale=_locale(self.locale), fraction_digits=2
            )
        return numbers.format_compact_decimal(rounded, locale=_locale(self.locale), fraction_digits=2)

    def percent(self, share: float) -> str:
        """A share of 1. What is not none or all is never rounded to 0% or 100%."""
        if 0 < share < 0.0005:
            return f"<{self.percent(0.001)}"
        if 0.9995 <= share < 1:
            return f">{self.percent(0.999)}"
        places = 3 if 0 < abs(share) < 0.0095 or 0.995 <= share < 1 else 2
        rounded = round(float(share), places) + 0.0
        return numbers.format_percent(rounded, locale=_locale(self.locale), decimal_quantization=False)

    def times(self, ratio: float) -> str:
        """A multiple: 3.1×."""
        return self.text(msg("{ratio}×", ratio=self._digits(ratio, 1 if ratio < 10 else 0)))

    def km(self, km: float) -> str:
        """A distance, in metres below one kilometre."""
        if km < 0.9995:
            return self.text(msg("{metres:count} m", metres=km * 1000))
        return self.text(msg("{km} km", km=self._digits(km, 1 if km < 100 else 0, padded=False)))

    def date(self, day: date) -> str:
        return dates.format_date(day, "medium", locale=_locale(self.locale))

    def month(self, day: Any) -> str:
        return dates.format_skeleton("yMMM", day, locale=_locale(self.locale))

    def _digits(self, value: float, places: int, *, padded: bool = True) -> str:
        pattern = "#,##0." + ("0" if padded else "#") * places if places else "#,##0"
        # Adding zero turns a rounded -0.0 into 0.0.
        return _pattern(pattern).apply(round(float(value), places) + 0.0, _locale(self.locale))

    def _priced(self, value: float, places: int) -> str:
        if not self.currency:
            return self._digits(value, places)
        pattern = _locale(self.locale).currency_formats["standard"].pattern
        return numbers.format_currency(
            round(float(value), places) + 0.0,
            self.currency,
            pattern if places else pattern.replace(".00", ""),
            locale=_locale(self.locale),
            currency_digits=False,
        )
