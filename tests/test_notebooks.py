"""What every chapter must have. nbval itself guards their numbers."""

import re
import subprocess
import sys

import nbformat
import pytest

from mra.book.editions import read_edition
from mra.book.execute import Run, execute_all
from mra.book.parameters import assign, read_values
from mra.book.sources import Book

CHAPTERS = Book.installed().chapters
PART_ONE = [
    "workflow",
    "heavy_tails",
    "perturbation_strength",
    "control_strategy",
    "estimators",
    "replicates",
    "nonlinearity",
    "auc",
]
each_chapter = pytest.mark.parametrize("chapter", CHAPTERS.values(), ids=CHAPTERS)


def shown(cells):
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    return "\n".join("".join(output.get("data", {}).get("text/markdown", "")) for output in outputs)


@each_chapter
def test_is_a_lesson(chapter):
    source = "\n".join(cell["source"] for cell in chapter.cells)
    for part in ["{div} question", "You will learn", "You need", "Time:", "common misreading"]:
        assert part in source
    assert 2 <= source.count("{exercise}") == len(re.findall(r"\{solution(-start)?\}", source))
    assert all(parameter.meaning for parameter in chapter.parameters.values())


@each_chapter
def test_stores_text_outputs_only(chapter):
    stored = shown(chapter.cells)
    assert "**Answer.**" in stored and "Not yet" not in stored
    assert stored.count("*Correct.*") == sum(
        c["source"].count("page.check(") for c in chapter.cells
    )
    assert not re.search(r'image/png|"stderr"|"papermill"', chapter.path.read_text("utf-8"))


@each_chapter
def test_the_student_edition_has_the_exercises_but_no_solution(chapter):
    full, student = (nbformat.writes(read_edition(chapter, name)) for name in ["full", "student"])
    assert "{solution" not in student and not re.search("`mra run (?!--student)", student)
    assert student.count("{exercise}") == full.count("{exercise}")
    for stub in (c for c in chapter.cells if "stub" in c["metadata"].get("tags", [])):
        name = re.search(r"def \w+\(", stub["source"])[0]
        assert (student.count(name), full.count(name)) == (1, 2)


@pytest.mark.parametrize("error, passes", [(1, True), (1.01, False)])
def test_nbval_catches_a_change_of_one_percent(tmp_path, error, passes):
    notebook = nbformat.read(CHAPTERS["heavy_tails"].path, as_version=4)
    cell = next(cell for cell in notebook.cells if "local_from_global(responses)" in cell.source)
    cell.source += f"\nlocal = local * {error}"
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    line = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "changed.ipynb"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode == 0) == passes, done.stdout
    assert ("Cell outputs differ" in done.stdout) != passes


@pytest.mark.parametrize("model", ["p53", "receptor"])
def test_part_one_runs_on_other_models(model, root, tmp_path):
    if model == "receptor":
        pytest.importorskip("roadrunner")
        values = read_values(root / "book/examples/receptor.yml", [])
    else:
        values = {"model": model, "strengths": [0.6, 0.1], "replicate_counts": [2, 4]}
    chapters = [CHAPTERS[name] for name in PART_ONE]
    shares = assign(values | {"draws": 200, "sigma_etas": [0.1]}, chapters)
    runs = [Run(chapter, shares[chapter.name], "student", tmp_path) for chapter in chapters]
    execute_all(runs, None)
    for run in runs:
        cells = nbformat.read(run.result, as_version=4).cells
        words = shown(cells)
        assert (
            model in words and "`draws` 200" in " ".join(words.split()) and "**Answer.**" in words
        )
        assert "Not yet" in words and "Correct." not in words
        assert not re.search(r"\bnan\b", words) and '"stderr"' not in run.result.read_text("utf-8")
        if run.chapter.name != "workflow":  # which compares the two test beds
            assert "pRaf" not in words
            assert model != "p53" or "Verdict: *holds*" not in words
