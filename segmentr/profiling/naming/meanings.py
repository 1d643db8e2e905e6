"""What a column means: its readable label, and words for the customers at each of its levels.

A header that the vocabulary knows gets a marketer's words. Any other gets plain ones ("with high
engine size"), which are less vivid but cannot be wrong.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from segmentr.errors import InputError
from segmentr.messages import Message, Text, msg
from segmentr.preparation.bands import NOT_KNOWN
from segmentr.preparation.kinds import CALENDAR
from segmentr.profiling.naming import behaviour, people
from segmentr.profiling.naming.concepts import Concept, Level, Phrase, adjective, filled, having, noun, placed
from segmentr.profiling.naming.headers import Header, as_written

_CONCEPTS = (*people.PEOPLE, *people.FINANCES, *behaviour.BUYING, *behaviour.ENGAGEMENT, *people.GROUPS)
_UNKNOWN = Concept("")

# Headers so common that a report in another language should translate them.
_COMMON_LABELS = {
    message.template: message
    for message in (
        msg("age"), msg("gender"), msg("income"), msg("annual income"), msg("education"),
        msg("marital status"), msg("job"), msg("occupation"), msg("region"), msg("city"), msg("country"),
        msg("tenure"), msg("recency"), msg("frequency"), msg("spend"), msg("total spend"), msg("revenue"),
        msg("orders"), msg("balance"), msg("channel"), msg("plan"), msg("contract"), msg("payment method"),
        msg("children"), msg("churn"), msg("response"), msg("web visits"), msg("web purchases"),
        msg("store purchases"), msg("catalog purchases"), msg("deals purchases"), msg("spending score"),
        msg("monthly charges"), msg("total charges"), msg("web visits per month"), msg("loyalty member"),
        msg("discount share"), msg("home"), msg("partner"), msg("dependents"), msg("internet service"),
    )
}  # fmt: skip

_DEGREES: Mapping[Level, str] = {
    "high": r"(very )?high|较?高",
    "low": r"(very )?low|较?低",
    "middle": r"medium|mid|moderate|中等?",
    "some": r"yes|true|是|有",
    "none": r"no|none|false|否|无",
}
# Values that are ordinary words, and lose their capital within a name. Others may be proper names.
_ORDINARY = (
    r"cash|card|cheque|check|web|app|mobile|desktop|tablet|e-?mail|phone|referral|social|organic|events?"
)
# What the grammar of a header that the vocabulary does not know still tells.
_STATEMENT = r"(is|in|on|[a-z]+[^e]ed) |是否"
_PERSON = r".*([eo]r|guest|client|student|resident|employee|tenant)"
_PLURAL = r"[a-z]{2}[^sui\s]s( per \w+)?$|[^sui]s ([a-z]+ed|sent|made|bought|held|taken)$"
_UNITS = r"\b(minutes|hours|nights|days|weeks|months|years|miles|points)\b"
_SPAN = (
    r"(.*\b(?:time|duration|length|stay|term|wait))(?: (?:in )?(?:seconds|minutes|hours|days|months))?|.*时长"
)

# How much plain words tell a reader, against 1 for the vocabulary's.
_CLARITY_OF_WORDS = 0.85
_CLARITY_OF_ONE_WORD = 0.6
_CLARITY_OF_CODE = 0.25
_CLARITY_OF_MIDDLE = 0.7


@dataclass(frozen=True)
class Meaning:
    """`words` names the column within a sentence, and `label` heads it in a table."""

    header: Header
    words: Text
    label: Text
    concept: Concept = _UNKNOWN
    topic: Text = ""

    def at(self, level: Level, *, is_whole: bool = False) -> Phrase:
        """Words for customers at one level of a number."""
        clarity = self._clarity * (_CLARITY_OF_MIDDLE if level == "middle" else 1)
        return self._known(level) or having(self._plain(level, is_whole), clarity=clarity)

    def between(self, low: float, high: float) -> Phrase:
        """Words that give the figures, for when no others tell two segments apart."""
        if self.concept is people.AGE:
            return placed(msg("aged {low:count}–{high:count}", low=low, high=high), clarity=0.6)
        words = msg("{thing} from {low:number} to {high:number}", thing=self._thing, low=low, high=high)
        if low == high:
            words = msg("{thing} of {value:number}", thing=self._thing, value=low)
        return having(words, clarity=0.3 * self._clarity)

    def answering(self, yes: bool) -> Phrase:
        """Words for customers on one side of a flag."""
        if known := self._known("some" if yes else "none"):
            return known
        words, clarity = self.header.words, self._clarity
        had = re.fullmatch(r"(?:has |是否有|有无)(.+)", words)
        if had or not (clarity < _CLARITY_OF_WORDS or re.match(_STATEMENT, words)):
            thing = had[1] if had else self.header.thing
            if yes:
                return having(thing, clarity=_CLARITY_OF_WORDS)
            return having(msg("no {thing}", thing=thing), clarity=0.9 * _CLARITY_OF_WORDS)
        if not yes:
            return placed(msg("not marked “{label}”", label=self.label), clarity=0.5 * clarity)
        if person := re.fullmatch(rf"is ({_PERSON})", words):
            return noun(f"{person[1]}s", clarity=_CLARITY_OF_WORDS)
        if place := re.fullmatch(r"(?:is )?((?:in|on|opted) .+)", words):
            return placed(place[1], clarity=_CLARITY_OF_WORDS)
        if state := re.fullmatch(r"(?:is |是否为?)(.+)|([a-z]{3,}[^e]ed)", words):
            return adjective(state[1] or state[2], clarity=_CLARITY_OF_WORDS)
        return placed(msg("marked “{label}”", label=self.label), clarity=0.7 * clarity)

    def being(self, value: str) -> Phrase:
        """Words for customers in one category."""
        key = " ".join(re.sub(r"[-_.]", " ", value).lower().split())
        for level, pattern in _DEGREES.items():
            if re.fullmatch(pattern, key):
                return self.answering(level == "some") if level in ("some", "none") else self.at(level)
        for concept, pattern, phrase in people.VALUES:
            if (concept is None or concept is self.concept) and re.fullmatch(pattern, key):
                return phrase
        column = self.label if self.header.is_cryptic else self.words
        quoted = msg("{thing} “{value}”", thing=column, value=value)
        if re.fullmatch(NOT_KNOWN, key):
            return having(msg("no known {thing}", thing=column), clarity=_CLARITY_OF_CODE)
        if re.fullmatch(r"others?|其[他它]", key):
            return having(quoted, clarity=_CLARITY_OF_CODE)
        if key.startswith("no "):
            return having(_within_sentence(value, is_common=False), clarity=_CLARITY_OF_WORDS)
        is_code = value.isascii() and not re.search(r"[A-Za-z]{2}|\d\D+\d|\d\+|[<>$]", value)
        if self.concept.each and not is_code:
            shown = _within_sentence(value, is_common=self.concept.has_common_nouns)
            return self.concept.each.about(value=shown, topic=self.topic)
        return having(quoted, clarity=self._clarity * (0.5 if is_code else 0.75))

    def _known(self, level: Level) -> Phrase | None:
        phrase = getattr(self.concept, level, None)
        return phrase and phrase.about(topic=self.topic)

    def _plain(self, level: Level, is_whole: bool) -> Text:
        thing, written = self._thing, self.header.thing
        is_plural = re.search(_PLURAL, written) and (self.concept is _UNKNOWN or self.header.is_count)
        if span := re.fullmatch(_SPAN, written):
            thing = span[1] or thing
            high, low = msg("longer {thing}", thing=thing), msg("shorter {thing}", thing=thing)
        elif (is_plural and (is_whole or re.search(_UNITS, written))) or written.endswith(("次数", "数量")):
            thing = re.sub(r"^(total|average) ", "", thing) if isinstance(thing, str) else thing
            high, low = msg("many {things}", things=thing), msg("few {things}", things=thing)
        else:
            high, low = msg("high {thing}", thing=thing), msg("low {thing}", thing=thing)
        return {
            "high": high,
            "low": low,
            "middle": msg("mid-range {thing}", thing=self._thing),
            "some": thing if is_plural else msg("{thing} above zero", thing=thing),
            "none": msg("no {thing}", thing=thing),
        }[level]

    @property
    def _thing(self) -> Text:
        if self._clarity < _CLARITY_OF_ONE_WORD:
            return msg("“{label}”", label=self.label)
        return self.words if isinstance(self.words, Message) else self.header.thing

    @property
    def _clarity(self) -> float:
        if self.header.is_cryptic or re.fullmatch(CALENDAR, self.header.words):
            return _CLARITY_OF_CODE
        is_one_word = self.header.words.isascii() and " " not in self.header.words
        return _CLARITY_OF_ONE_WORD if is_one_word and self.concept is _UNKNOWN else _CLARITY_OF_WORDS


def read_meanings(
    columns: Iterable[str], derived: Mapping[str, str], column_labels: Mapping[str, str]
) -> dict[str, Meaning]:
    """The meaning of each column. A label from the user is shown as given, and read in the header's place."""
    for column, words in column_labels.items():
        if not isinstance(words, str) or not words.strip():
            raise InputError(f"column_labels= must give some words for column {column!r}, not {words!r}.")
    headers = {column: Header.read(column_labels.get(column, column)) for column in columns}
    meanings = {}
    for column, header in headers.items():
        if column in derived:
            meaning = _elapsed(header, derived[column])
        else:
            meaning = _recognised(
                header, [other.words.lower() for other in headers.values() if other != header]
            )
        meanings[column] = replace(meaning, label=column_labels.get(column, meaning.label))
    uses = Counter(str(meaning.label) for meaning in meanings.values())
    return {
        column: meaning if uses[str(meaning.label)] == 1 else replace(meaning, label=column)
        for column, meaning in meanings.items()
    }


def _recognised(header: Header, others: list[str]) -> Meaning:
    words: Text = _COMMON_LABELS.get(header.spoken, header.spoken)
    for reading in header.readings():
        for concept in _CONCEPTS:
            match = re.fullmatch(concept.pattern, reading)
            if not match or (
                concept.beside and not any(re.search(concept.beside, other) for other in others)
            ):
                continue
            topic = _topic(next(filter(None, match.groupdict().values()), ""))
            # A label of ours must not drop a qualifier, such as the period, that the header had.
            if concept.label and reading == header.readings()[0] and reading.isascii():
                words = filled(concept.label, topic=topic)
            return _labelled(header, words, concept, topic)
    return _labelled(header, words)


def _elapsed(header: Header, kind: str) -> Meaning:
    """The meaning of a date or a year that has been counted back from today."""
    if kind == "age":
        is_theirs = re.fullmatch(
            r"((date|year|of|birth|birthday|born|[dy]ob) ?)+|出生.*|生日", header.readings()[-1]
        )
        if is_theirs:
            return _labelled(header, msg("age"), people.AGE)
        return _labelled(header, msg("age from {date}", date=header.words))
    in_days = kind == "days_since"
    if any(re.fullmatch(behaviour.JOINED, reading) for reading in header.readings()):
        words = msg("days as a customer") if in_days else msg("years as a customer")
        return _labelled(header, words, behaviour.TENURE)
    event = (
        re.sub(r"^(date|year)( of)? | (date|year|at|on)$|(日期|时间|年份)$", "", header.words) or header.words
    )
    words = msg("days since {event}", event=event) if in_days else msg("years since {event}", event=event)
    if any(re.fullmatch(behaviour.LAST_SEEN, reading) for reading in header.readings()):
        return _labelled(header, words, behaviour.RECENCY)
    # "Earlier" and "later" hold for a date still to come as well as for a past one.
    earlier = having(msg("an earlier {event} date", event=event), clarity=_CLARITY_OF_ONE_WORD)
    later = having(msg("a later {event} date", event=event), clarity=_CLARITY_OF_ONE_WORD)
    if latest := re.fullmatch(r"(?:last |latest |上次|最近|最后)(.+)", event):
        return _labelled(header, words, behaviour.SINCE, latest[1])
    return _labelled(header, words, Concept("", high=earlier, low=later))


def _labelled(header: Header, words: Text, concept: Concept = _UNKNOWN, topic: Text = "") -> Meaning:
    if header.is_cryptic and concept is _UNKNOWN:
        return Meaning(header, header.written, header.written)
    return Meaning(header, words, msg("{words:capital}{unit}", words=words, unit=header.unit), concept, topic)


def _topic(words: str) -> Text:
    known = (name for pattern, name in behaviour.GOODS.items() if re.fullmatch(pattern, words))
    return next(known, as_written(words))


def _within_sentence(value: str, *, is_common: bool) -> str:
    """A category as part of a name: "Credit card (automatic)" is "credit card", but "PayPal" stays."""
    words = re.sub(r"(?<=\S) \([^()]*\)$", "", value).replace("_", " ").rstrip(".")
    is_phrase = re.fullmatch(r"[A-Z][a-z]+([ -][a-z]+)+", words)
    if is_common or is_phrase or re.fullmatch(_ORDINARY, words.lower()):
        return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), words)
    return words
