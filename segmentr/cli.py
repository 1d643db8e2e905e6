"""The command line: arguments, one recipe call, files. Recipes are imported only once they are called."""

from __future__ import annotations

import atexit
import gc
import io
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

import segmentr as sg
from segmentr import flags
from segmentr.errors import InputError
from segmentr.flags import Flag

app = typer.Typer(
    help="Named customer segments and the best places to open, from the file you already have.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

Files = Annotated[list[str], typer.Argument(metavar="FILE", help="The table: one file, several or a glob.")]
Out = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Where to write. Default: named after the file.")
]

_FLAG_NAMES: set[str] = set()


def _command(*groups: Mapping[str, Flag]) -> Callable[[Callable[..., None]], None]:
    """Register a command whose `**options` are the flags in `groups` that the user gave."""
    table = {name: flag for group in groups for name, flag in group.items()}
    _FLAG_NAMES.update(table)

    def register(function: Callable[..., None]) -> None:
        def run(**given: Any) -> None:
            chosen = {
                name: value for name, value in given.items() if name not in table or value not in (None, [])
            }
            function(**{name: table[name].read(v) if name in table else v for name, v in chosen.items()})

        *parameters, _ = signature(function, eval_str=True).parameters.values()
        for name, flag in table.items():
            option = Annotated[flag.kind | None, typer.Option(help=flag.help, metavar=flag.metavar)]  # type: ignore[name-defined]
            parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option))
        run.__signature__ = signature(run).replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(function.__name__, help=function.__doc__)(run)

    return register


def _source(files: list[str]) -> str | list[str]:
    return files[0] if len(files) == 1 else files


def _folder(out: Path | None, files: list[str], command: str) -> Path:
    stem = re.sub(r"\W+", "-", Path(files[0]).name.partition(".")[0]).strip("-")
    return out or Path(f"{stem or 'segmentr'}-{command}")


def _report_options(options: dict[str, Any]) -> dict[str, Any]:
    """Take the report's options out of `options`. A log's column already has the name --date."""
    return {name.removeprefix("report_"): options.pop(name) for name in flags.REPORT if name in options}


def _deliver(recipe: str, files: list[str], out: Path | None, options: dict[str, Any]) -> None:
    from segmentr.profiling.report import terminal
    from segmentr.profiling.report.edition import Edition
    from segmentr.profiling.report.style import Style

    style = Style.of(**_report_options(options))  # First, so that a slip costs no waiting.
    result = getattr(sg, recipe)(_source(files), **options)
    edition = Edition.of(result.document(), style)
    folder = result.publish(_folder(out, files, recipe), edition)
    print(result.receipt, terminal.summary(edition), f"Report: {folder / 'report.html'}", sep="\n\n")


@_command(flags.REPORT)
def demo(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write.")] = Path("segmentr-demo"),
    **options: Any,
) -> None:
    """Make three reports from sample data, offline."""
    report = {"client": "Sample Shop", "currency": "GBP"} | _report_options(options)
    data = sg.datasets.save_samples(out / "data")
    studies: dict[str, Callable[[], Any]] = {
        "rfm": lambda: sg.rfm(data / "orders.csv"),
        "personas": lambda: sg.personas(data / "customers.csv"),
        "sites": lambda: sg.sites(
            data / "demand.csv", 5, 1.5, weight="spend", id="customer_id", existing=data / "stores.csv"
        ),
    }
    for name, study in studies.items():
        print(f"{name:<9}{study().save(out / name, **report) / 'report.html'}", flush=True)
    print(f"The sample files are in {data}. Try: segmentr rfm {data / 'orders.csv'}")


@_command(flags.RFM, flags.READING, flags.REPORT)
def rfm(files: Files, out: Out = None, **options: Any) -> None:
    """Segment an order log by recency, frequency and spend."""
    _deliver("rfm", files, out, options)


@_command(flags.PERSONAS, flags.READING, flags.REPORT)
def personas(files: Files, out: Out = None, **options: Any) -> None:
    """Find and name the kinds of customer in a table."""
    _deliver("personas", files, out, options)


@_command(flags.SITES, flags.READING, flags.REPORT)
def sites(files: Files, out: Out = None, **options: Any) -> None:
    """Find the best places to open, from where demand is."""
    _deliver("sites", files, out, options)


@_command(flags.PROFILE, flags.READING, flags.REPORT)
def profile(
    files: Files,
    labels: Annotated[str, typer.Option(help="A column of segments, or a file of ids and segments.")],
    out: Out = None,
    **options: Any,
) -> None:
    """Describe and name segments that were made elsewhere."""
    _deliver("profile", files, out, options | {"labels": labels})


@_command(flags.COMPARE, flags.READING, flags.REPORT)
def compare(files: Files, out: Out = None, **options: Any) -> None:
    """Run several clustering methods, and see where they agree."""
    _deliver("compare", files, out, options)


@_command(flags.LOG, flags.READING)
def score(
    model: Annotated[Path, typer.Argument(help="A saved model.json, or its folder.")],
    files: Files,
    out: Out = None,
    **options: Any,
) -> None:
    """Put new data into a saved model's segments."""
    from segmentr.io.writing import csv_bytes, write_file
    from segmentr.scoring.drift import DriftWarning

    with warnings.catch_warnings(action="ignore", category=DriftWarning):  # The receipt tells of drift.
        scored = sg.load(model).score(_source(files), **options)
    target = _folder(out, files, "score") / "customers.csv"
    written = write_file(target, csv_bytes(scored), scored.attrs["paths"])
    sizes = [f"{count:>12,}  {name}" for name, count in scored["segment"].value_counts().items()]
    print(scored.attrs["receipt"], "\n".join(sizes), f"Segments: {written}", sep="\n\n")


def _in_flags(message: str) -> str:
    """A message's keywords as this command spells them: date_order='dmy' is --date-order 'dmy'."""

    def flag(found: re.Match[str]) -> str:
        name, value = found.groups()
        return f"--{name.replace('_', '-')}{' ' if value else ''}{value}" if name in _FLAG_NAMES else found[0]

    return re.sub(r"(?<![\w'\"-])(\w+)=(?![{\[])(['\"\w-]?)", flag, message)


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Bad input ends with a short message and exit code 2."""
    # Imports make many objects that all stay, so frequent collections, and the last one, only cost time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A console that lacks a character must not lose the run.
    try:
        app(arguments, prog_name="segmentr")
    except InputError as error:
        print(f"segmentr: {_in_flags(str(error))}", file=sys.stderr)
        sys.exit(2)
