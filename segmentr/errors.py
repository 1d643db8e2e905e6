"""The one exception that segmentr raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches

# A longer list no longer helps a reader to find the name that was meant.
_MOST_LISTED = 12


class InputError(ValueError):
    """A refusal of the user's data or options. The message gives the cause and the way out."""


def unknown_name(what: str, name: object, known: Iterable[object]) -> InputError:
    """The refusal of `name` as a `what` ("column", "algorithm"), suggesting the nearest known name."""
    names = {str(each).casefold(): str(each) for each in known}
    nearest = get_close_matches(str(name).casefold(), names, n=1)
    hint = f" Did you mean {names[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(repr(each) for each in list(names.values())[:_MOST_LISTED])
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return InputError(f"There is no {what} {name!r}.{hint} Choose from {listed}{more}.")
