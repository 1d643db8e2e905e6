"""How phrases join into one name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from segmentr.messages import Text, msg
from segmentr.profiling.naming.concepts import Phrase, Role

_PLACES: dict[Role, int] = {"adjective": 2, "noun": 1, "placed": 1, "having": 2}


def fitted(phrases: Iterable[Phrase]) -> list[Phrase] | None:
    """`phrases` in forms that have a place in one name, or None if there is no such way."""
    kept: list[Phrase] = []
    taken: Counter[Role] = Counter()
    # Phrases with no second form choose first; of those with one, a "with" form gives way soonest.
    for phrase in sorted(
        phrases, key=lambda each: (bool(each.second), bool(each.second and each.second.role == "having"))
    ):
        form = phrase if taken[phrase.role] < _PLACES[phrase.role] else phrase.second
        if form is None or taken[form.role] == _PLACES[form.role]:
            return None
        taken[form.role] += 1
        kept.append(form)
    return kept


def compose(phrases: Sequence[Phrase]) -> Text:
    """Fitted phrases as one name. Each step is a template, so that a language can order them its own way."""

    def of(role: Role) -> list[Text]:
        return [each.words for each in phrases if each.role == role]

    who = next(iter(of("noun")), msg("customers"))
    adjectives = sorted((each for each in phrases if each.role == "adjective"), key=lambda each: each.order)
    if len(adjectives) == 2 and adjectives[1].order <= 1:
        who = msg("{first}, {second} {who}", first=adjectives[0].words, second=adjectives[1].words, who=who)
    else:
        for quality in reversed(adjectives):
            who = msg("{quality} {who}", quality=quality.words, who=who)
    for where in of("placed"):
        who = msg("{who} {where}", who=who, where=where)
    match sorted(of("having"), key=lambda words: str(words).startswith("no ")):
        case [thing] if of("placed"):
            who = msg("{who}, with {thing}", who=who, thing=thing)
        case [thing]:
            who = msg("{who} with {thing}", who=who, thing=thing)
        case [thing, other]:
            who = msg("{who} with {thing} and {other}", who=who, thing=thing, other=other)
    # A brand such as iOS keeps its own capitals.
    return msg("{name:capital}", name=who) if str(who).split()[0].islower() else who
