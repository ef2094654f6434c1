"""Checks that need the science or a file, made once before any kernel starts."""

from collections.abc import Iterable

import mra
from mra.book.parameters import Values
from mra.book.sources import Chapter


def preflight(runs: Iterable[tuple[Chapter, Values]], scheduler: str | None) -> None:
    """Refuse an unusable model, strength, table or scheduler."""
    if scheduler:
        from mra.study.executors import connect

        connect(scheduler).close()
    models = {}
    for chapter, changed in runs:
        values = {name: p.default for name, p in chapter.parameters.items()} | changed
        for table in filter(None, map(changed.get, ["file", "pilot"])):
            mra.read_table(table)
        if "model" not in values or not changed:
            continue
        recipe = [values.get(name) for name in ["model", "nodes", "settings", "additive"]]
        if repr(recipe) not in models:
            models[repr(recipe)] = mra.load_model(*recipe)
        model = models[repr(recipe)]
        model.local_responses()
        for strength in filter(_is_given, [values.get("strength"), *values.get("strengths", [])]):
            model.perturbed_states(strength)
        from mra.study.simulate import checked_draws

        checked_draws(values.get("draws"), model, mra.Design())


def _is_given(value: object) -> bool:
    return value is not None
