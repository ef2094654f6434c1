"""The `mra` command. Each subcommand imports only what it needs, so that it starts quickly."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mra
from mra.errors import InputError, check_number

# The chapter that makes each command's report, and its parameter for the table.
REPORTS = {"fit": ("your_data", "perturbation_file"), "learn": ("your_observations", "file")}
FIT_OPTIONS = ["method", "scale", "known", "forbidden", "seed"]
LEARN_OPTIONS = [
    "algorithm",
    "alpha",
    "resamples",
    "symmetry",
    "threshold",
    "columns",
    "log",
    "seed",
]


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    try:
        options.action(options)
    except InputError as error:
        print(f"mra: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"mra: {error}. Check the path, its permissions and free space.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mra: stopped. Earlier outputs are untouched; run again to resume.", file=sys.stderr)
        return 130
    return 0


def _build(options: argparse.Namespace) -> None:
    from mra.book.build import build
    from mra.book.parameters import read_values

    if options.jobs is not None:
        check_number("--jobs", options.jobs, 1, 1024, whole=True)
    page = build(
        read_values(options.params, options.p),
        options.out,
        chapter=options.chapter,
        edition="student" if options.student else "full",
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    print(page)


def _list(options: argparse.Namespace) -> None:
    from mra.book.sources import Book

    book = Book.find()
    for chapter in [book.chapter(options.chapter)] if options.chapter else book.chapters.values():
        print(f"{chapter.name}: {chapter.title}")
        for name, parameter in chapter.parameters.items():
            print(f"  {f'{name} = {parameter.default!r}':<42} {parameter.meaning}")
        print()


def _analyse(options: argparse.Namespace) -> None:
    """`fit` and `learn`: edges on standard output, notes on standard error."""
    from mra.tables import to_csv

    given = {name: getattr(options, name) for name in options.passed_on}
    given = {name: value for name, value in given.items() if value is not None}
    result = getattr(mra, options.command)(mra.read_table(options.file), **given)
    for note in result.notes:
        print(f"note: {note}", file=sys.stderr)
    sys.stdout.buffer.write(to_csv(result.edges).encode())
    sys.stdout.flush()
    if options.report:
        from mra.book.build import build

        chapter, parameter = REPORTS[options.command]
        values = {parameter: str(options.file), **given}
        page = build(values, options.report, chapter=chapter, edition="report")
        print(f"Report: {page}", file=sys.stderr)


def _refresh(options: argparse.Namespace) -> None:
    from mra.book.build import refresh

    for chapter in refresh(options.chapters):
        print(chapter.path)


def _init(options: argparse.Namespace) -> None:
    from mra.book.build import init

    init(options.folder)
    print(options.folder)
    print("Run `mra build` in that folder to build your copy.", file=sys.stderr)


def _threshold(word: str) -> float | str:
    return word if word.isalpha() else float(word)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mra", description=mra.__doc__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, action: Any, **defaults: Any) -> Any:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(action=action, **defaults)
        return sub.add_argument

    build = command("build", "run every chapter and render DIR/html", _build, chapter=None)
    run = command("run", "rerun one chapter into DIR/CHAPTER", _build)
    run("chapter", metavar="CHAPTER")
    for add in build, run:
        add("--out", type=Path, default=Path("_build"), metavar="DIR", help="default: _build")
        add("--params", type=Path, metavar="FILE.yml", help="parameters, as YAML")
        pair = {"nargs": 2, "action": "append", "default": [], "metavar": ("NAME", "VALUE")}
        add("-p", **pair, help="one parameter; `mra list` shows them all")
        add("--jobs", type=int, metavar="N", help="chapters and threads at once (default: cores)")
        add("--scheduler", metavar="ADDRESS", help="send the Monte Carlo grids to a Dask cluster")
        add("--student", action="store_true", help="leave the solutions out")

    add = command("list", "show the chapters and their parameters", _list)
    add("chapter", nargs="?", metavar="CHAPTER")

    summary = "infer a network from a perturbation table"
    fit = command("fit", summary, _analyse, passed_on=FIT_OPTIONS)
    fit("--method", metavar="M", help="bayes (default), mean, pooled, ols or tls")
    fit("--scale", help="what the readings are: linear (default), log2 or ct")
    fit("--known", action="append", metavar="'A->B'", help="an edge that exists; may be repeated")
    fit("--forbidden", action="append", metavar="'A->B'", help="an edge that does not")

    summary = "learn a network from an observational table"
    learn = command("learn", summary, _analyse, passed_on=LEARN_OPTIONS)
    learn("--algorithm", metavar="A", help="gs (default) or iamb")
    learn("--alpha", type=float, help="the level of each test (default: 0.01)")
    learn("--resamples", type=int, metavar="N", help="bootstrap resamples (default: 200)")
    learn("--symmetry", help="the symmetry correction: and (default), or")
    learn("--threshold", type=_threshold, help="the confidence from which an edge is significant")
    learn("--columns", nargs="+", metavar="NAME", help="use only these columns")
    learn("--log", action="store_true", default=None, help="take logarithms first")
    for add in fit, learn:
        add("file", type=Path, metavar="FILE", help="CSV, TSV or Excel")
        add("--seed", type=int, help="default: 0")
        add("--report", type=Path, metavar="DIR", help="also render a page on the result")

    add = command("init", "copy the book's sources to a folder, to edit them", _init)
    add("folder", type=Path, metavar="DIR")
    add = command("refresh", "store fresh outputs in the notebooks, for nbval", _refresh)
    add("chapters", nargs="*", metavar="CHAPTER")
    return parser
