"""A sign of life for long work: shown on a terminal or in a notebook, and nowhere else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(step: str) -> Iterator[Callable[[str], None]]:
    """Show `step` with a spinner while the block runs. The function that it yields names the next step."""
    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        yield lambda step: None
        return
    with console.status(Text(step)) as status:
        yield lambda step: status.update(Text(step))
