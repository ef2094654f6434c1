"""What the commands do with the book: build it, rerun a chapter, refresh or copy its sources."""

import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from mra.book import output
from mra.book.execute import Run, digest, execute_all
from mra.book.parameters import Values, assign
from mra.book.sources import Book, Chapter
from mra.errors import InputError

RENDERERS = ["jupyter-book", "sphinx", "sphinx-book-theme", "myst-nb", "sphinx-exercise"]


def build(
    values: Values,
    out: Path,
    *,
    chapter: str | None = None,
    edition: str = "full",
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Path:
    """Write the book to out/html, or one chapter to out/CHAPTER. Returns the first page."""
    book = Book.find()
    chapters = [book.chapter(chapter)] if chapter else list(book.chapters.values())
    shares = assign(values, chapters)
    name = chapter or "html"
    output.check_replaceable(out / name)
    with output.workspace(out) as work:
        runs = [Run(one, shares[one.name], edition, work.cache(name)) for one in chapters]
        results = [run.result.name for run in runs]
        key = digest(results, [version(tool) for tool in RENDERERS], files=book.files())
        if output.is_current(out / name, key):
            print("Nothing has changed.", file=sys.stderr)
        else:
            execute_all(runs, jobs, scheduler)
            work.publish(_render(book, runs, work.scratch, alone=bool(chapter)), name, key)
    return out / name / "index.html"


def _render(book: Book, runs: Sequence[Run], scratch: Path, *, alone: bool) -> Path:
    print("Rendering with Jupyter Book.", file=sys.stderr)
    from mra.book.render import render, stage  # late, since Sphinx is slow to import

    layouts = stage(book, runs, scratch / "source", alone=alone)
    render(scratch / "source", scratch / "html", alone=alone, solutions=runs[0].edition == "full")
    if alone:
        for filename, content in layouts[0].downloads.items():
            (scratch / "html" / filename).write_bytes(content.encode())
    return scratch / "html"


def refresh(names: Sequence[str], jobs: int | None = None) -> list[Chapter]:
    """Store the text outputs of a default run in the notebooks, for nbval to compare with."""
    import nbformat

    from mra.book.editions import portable

    book = Book.find()
    if book.root.name == "_sources":
        raise InputError("There is no copy of the book here. Make one with `mra init DIR`.")
    chapters = [book.chapter(name) for name in names or book.chapters]
    with tempfile.TemporaryDirectory() as cache:
        runs = [Run(chapter, {}, "full", Path(cache)) for chapter in chapters]
        execute_all(runs, jobs)
        for run in runs:
            stored = portable(nbformat.read(run.result, as_version=4), images=False)
            unfinished = run.chapter.path.with_suffix(".part")
            nbformat.write(stored, unfinished)
            unfinished.replace(run.chapter.path)
    return chapters


def init(folder: Path) -> None:
    book = Book.installed()
    for file in book.files():
        if (copy := folder / file.relative_to(book.root)).exists():
            raise InputError(f"{copy} exists and would be overwritten. Choose an empty folder.")
    book.copy_to(folder)
