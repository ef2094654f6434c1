"""Users' parameters: read, converted to the declared types, and checked before anything runs."""

import contextlib
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from mra.book.sources import Chapter, Parameter
from mra.errors import InputError, check_choice, check_number

Values = dict[str, Any]

# By name, in the singular: a name means the same in every chapter.
RANGES: dict[str, tuple[float, float]] = {
    "draws": (100, 10_000_000),
    "seed": (0, math.inf),
    "strength": (0, 100),
    "replicate": (1, 1000),
    "replicates": (1, 1000),
    "replicate_count": (1, 1000),
    "sigma_eta": (0, 10),
    "sigma_epsilon": (0, math.inf),
    "edge_threshold": (0, math.inf),
    "reachable_strength": (0, 100),
    "budget": (3, 20_000),
    "target": (0, 1),
    "alpha": (1e-12, 0.5),
    "strict_alpha": (1e-12, 0.5),
    "coupling": (0.01, 10),
    "large_noise": (1.1, 1000),
    "extreme_noise": (1.1, 1000),
    "push": (0.01, 1000),
    "rows": (20, 1_000_000),
    "resample_rows": (10, 1_000_000),
    "realizations": (20, 10_000),
    "resamples": (0, 100_000),
    "feedback": (0, 100),
    "signal": (0, 1000),
    "network_size": (3, 10),
    "networks_per_size": (1, 100),
    "fits": (10, 10_000),
}
# Where one chapter needs more than the name's range.
LEAST = {("sachs", "resamples"): 20}
CHOICES: dict[str, Sequence[str]] = {
    "additive": ("absolute", "relative"),
    "control": ("shared", "separate"),
    "estimator": ("mean", "pooled", "ols", "tls", "bayes"),
    "method": ("mean", "pooled", "ols", "tls", "bayes"),
    "scale": ("linear", "log2", "ct"),
    "measure": ("recovered", "auc"),
    "algorithm": ("gs", "iamb"),
    "symmetry": ("and", "or"),
}
TABLE_PARAMETERS = ("file", "perturbation_file", "pilot")
FILE_PARAMETERS = ("model", *TABLE_PARAMETERS)
WORDS = {"int": "a whole number", "float": "a number", "str": "text", "bool": "true or false"}


def read_values(params_file: Path | None, pairs: Iterable[tuple[str, str]]) -> Values:
    """The file's values, overridden by `-p NAME VALUE`. Paths in the file start from the file."""
    values: Values = {}
    if params_file is not None:
        # As text throughout, so that a species called NO or a number such as 1e-3 survives.
        values = _load(params_file.read_bytes(), str(params_file)) or {}
        if not isinstance(values, dict):
            raise InputError(f"{params_file} must hold lines of the form `name: value`.")
        for name in FILE_PARAMETERS:
            if isinstance(values.get(name), str) and Path(values[name]).suffix:
                values[name] = os.path.normpath(params_file.parent / values[name])
    return values | dict(pairs)


def _load(text: str | bytes, what: str) -> Any:
    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{what} is not valid YAML ({cause}). Correct it.") from None


def assign(values: Mapping[str, Any], chapters: Sequence[Chapter]) -> dict[str, Values]:
    """Each chapter's share of the values, leaving out those that equal its defaults."""
    known = sorted({name for chapter in chapters for name in chapter.parameters})
    for name in values:
        check_choice("parameter", name, known)
    shares: dict[str, Values] = {}
    for chapter in chapters:
        share = shares[chapter.name] = {}
        for name, parameter in chapter.parameters.items():
            value = convert(values[name], parameter) if name in values else parameter.default
            check_value(name, value)
            if least := LEAST.get((chapter.name, name)):
                check_number(f"For the chapter {chapter.name}, {name}", value, least)
            if value != parameter.default:
                share[name] = value
    return shares


def convert(value: Any, parameter: Parameter) -> Any:
    kinds = parameter.kind.split(" | ")
    if "None" in kinds and value in (None, "", "null", "none", "None", "~"):
        return None
    for kind in kinds:
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            return _as(kind, value)
    wanted = " or ".join(_in_words(kind) for kind in kinds if kind != "None")
    raise InputError(f"{parameter.name} must be {wanted}, not {value!r}.")


def _as(kind: str, value: Any) -> Any:
    if kind.startswith(("list", "dict")) and isinstance(value, str):
        value = _load(value if value.lstrip().startswith(("[", "{")) else f"[{value}]", "The value")
    if kind.startswith("list[") and isinstance(value, list):
        return [_as(kind[5:-1], item) for item in value]
    if kind.startswith("dict[str, ") and isinstance(value, dict):
        return {key: _as(kind[10:-1], item) for key, item in value.items()}
    if isinstance(value, list | dict):
        raise TypeError
    if kind == "int" and float(value).is_integer():
        return int(value) if str(value).isdigit() else int(float(value))
    if kind == "float" and math.isfinite(float(value)):
        return float(value)
    if kind == "bool" and str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    if kind == "str":
        return str(value)
    raise TypeError


def _in_words(kind: str) -> str:
    if kind.startswith("list["):
        return f"a list, written [a, b], each item {_in_words(kind[5:-1])}"
    if kind.startswith("dict[str, "):
        return f"a mapping, written {{name: value}}, each value {_in_words(kind[10:-1])}"
    return WORDS.get(kind, kind)


def check_value(name: str, value: Any) -> None:
    """Refuse what no chapter could run with."""
    if value is None:
        return
    rule = name if name in RANGES or name in CHOICES else name.removesuffix("s")
    items = value if isinstance(value, list) else [value]
    if rule in RANGES or rule in CHOICES:
        if not items or len(set(items)) < len(items):
            raise InputError(f"{name} needs at least one value, and none twice, not {value!r}.")
        for item in items:
            if rule in CHOICES:
                check_choice(rule, item, CHOICES[rule])
            else:
                check_number(name, item, *RANGES[rule])
    if rule == "strength" and 1 in items:
        raise InputError("A strength of 1 perturbs nothing. An 80% knockdown is 0.2.")
    if name == "strengths" and sum(item < 1 for item in items) < 2:
        raise InputError(
            f"The chapters compare strong with weak knockdowns, so strengths needs at least two "
            f"values below 1, not {value!r}."
        )
    if name == "replicate_counts" and len(items) < 2:
        raise InputError(f"replicate_counts needs at least two values to compare, not {value!r}.")


def input_files(values: Mapping[str, Any]) -> list[Path]:
    """The files whose contents a run depends on."""
    named = [Path(values[name]) for name in FILE_PARAMETERS if values.get(name)]
    files = [path for path in named if path.is_file()]
    # A Python model may import its neighbours or read its constants from them.
    neighbours = (
        file
        for path in files
        if path.suffix == ".py"
        for file in sorted(path.parent.iterdir())
        if file.is_file() and file.suffix in {".py", ".csv", ".json", ".toml", ".npy"}
    )
    return [*files, *neighbours]
