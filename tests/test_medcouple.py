import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import mra

REFERENCE = json.loads((Path(__file__).parent / "data" / "medcouple.json").read_text())


def by_definition(values):
    centred = np.sort(values) - np.median(values)
    a, b = centred[centred <= 0], centred[centred >= 0, None]
    with np.errstate(invalid="ignore"):
        kernel = (b + a) / (b - a)
    if ties := (centred == 0).sum():
        order = np.arange(ties)
        kernel[:ties, -ties:] = np.sign(order[:, None] + order - (ties - 1))
    return np.median(kernel)


@pytest.mark.parametrize("name", REFERENCE)
def test_matches_the_reference(name):
    case = REFERENCE[name]
    assert mra.medcouple(case["values"]) == pytest.approx(case["medcouple"], abs=1e-9)


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(1, 700), st.sampled_from([None, 0, 1]))
def test_matches_its_definition_with_and_without_ties(seed, size, decimals):
    values = np.random.default_rng(seed).lognormal(size=size)
    values = values if decimals is None else values.round(decimals)
    assert mra.medcouple(values) == pytest.approx(by_definition(values), abs=1e-12)


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=30), st.sampled_from([2.0**-40, 2.0**40]))
def test_ignores_the_unit_and_flips_with_the_sign(values, unit):
    expected = by_definition(np.array(values, dtype=float))
    assert mra.medcouple(unit * np.array(values)) == pytest.approx(expected, abs=1e-12)
    assert mra.medcouple(-np.array(values)) == pytest.approx(-expected, abs=1e-12)


def test_works_along_any_axis():
    values = np.random.default_rng(0).exponential(size=(3, 41, 2))
    assert np.allclose(mra.medcouple(values, axis=1), np.apply_along_axis(by_definition, 1, values))


@pytest.mark.parametrize("law, weight", [(stats.norm, 0.199), (stats.cauchy, 0.5)])
def test_tail_weights_of_known_laws(law, weight):
    quantiles = law.ppf((np.arange(20_000) + 0.5) / 20_000)
    assert mra.tail_weights(quantiles) == pytest.approx((weight, weight), abs=0.002)


def test_tail_weights_tell_left_from_right():
    left, right = mra.tail_weights(stats.expon.ppf((np.arange(20_000) + 0.5) / 20_000))
    assert right == pytest.approx(1 / 3, abs=0.002)  # its upper half is exponential again
    assert left < 0


@pytest.mark.parametrize("values", [[], [1, np.nan, 2], [1, np.inf, 2]])
def test_refuses_what_is_not_finite(values):
    with pytest.raises(mra.InputError, match="finite"):
        mra.medcouple(values)
