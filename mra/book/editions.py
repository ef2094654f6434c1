"""One source, several editions: with solutions, for students, as a report, and as stored in git."""

import copy
import re
from itertools import takewhile

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from mra.book.sources import Chapter


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def read_edition(chapter: Chapter, edition: str) -> NotebookNode:
    """The chapter without outputs. `edition` is "full", "student" or "report"."""
    notebook = nbformat.read(chapter.path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    if edition == "student":
        notebook.cells = _without_solutions(notebook.cells)
        for cell in notebook.cells:  # or a rerun would show the solutions after all
            cell.source = cell.source.replace("`mra run ", "`mra run --student ")
    if edition == "report":
        lesson = takewhile(lambda cell: not cell.source.startswith("## Exercises"), notebook.cells)
        notebook.cells = [cell for cell in lesson if "course" not in tags(cell)]
    return notebook


def _without_solutions(cells: list[NotebookNode]) -> list[NotebookNode]:
    kept: list[NotebookNode] = []
    inside = needs_code = False
    for cell in cells:
        markdown = cell.source if cell.cell_type == "markdown" else ""
        if not inside and not re.search(r"\{solution(-start)?\}", markdown):
            kept.append(cell)
            continue
        needs_code |= cell.cell_type == "code"
        inside = (inside or "{solution-start}" in markdown) and "{solution-end}" not in markdown
        if not inside:
            if "stub" not in tags(kept[-1]):
                kept.append(new_markdown_cell("*Your answer here.*", id=f"answer-{len(kept)}"))
                if needs_code:
                    kept.append(new_code_cell("# Your code here", id=f"code-{len(kept)}"))
            needs_code = False
    return kept


def portable(executed: NotebookNode, *, images: bool) -> NotebookNode:
    """An executed notebook without timings, paths and the book's metadata."""
    notebook = copy.deepcopy(executed)
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook.metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        cell.metadata = {"tags": tags(cell)} if tags(cell) else {}
        for output in cell.get("outputs", []):
            if "data" not in output:
                continue
            output.metadata.pop("mra", None)
            if not images:
                output.metadata = {}
                output.data.pop("image/png", None)
    return nbformat.from_dict(notebook)
