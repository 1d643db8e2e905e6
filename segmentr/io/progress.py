"""A sign of life for long work: shown on a terminal or in a notebook, and nowhere else."""

import logging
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
    from rich.logging import RichHandler

    logger = logging.getLogger("segmentr")
    if not logger.handlers:  # What the algorithm layer has to tell is shown in the same place.
        logger.addHandler(RichHandler(console=console, show_time=False, show_level=False, show_path=False))
        logger.setLevel(logging.INFO)
    with console.status(Text(step)) as status:
        yield lambda step: status.update(Text(step))
