"""What must hold for every entry."""

import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pytest

from nablabook import catalogue
from nablabook.identities import Catalogue, topics
from tests.identities.entries import copied_function, every_entry


@every_entry
def test_it_holds_on_other_draws_than_those_of_the_build(entry):
    verification = entry.verify(seed=1)
    assert verification, verification


@every_entry
def test_its_code_runs_on_its_own(entry):
    assert "nablabook" not in entry.code
    function, stem = copied_function(entry), entry.id.removesuffix(f"-{entry.kind}")
    assert function.__name__ == f"{stem.replace('-', '_')}_{entry.kind}"
    inputs = entry.sample(np.random.default_rng(2))
    np.testing.assert_allclose(function(**inputs), entry.derivative(**inputs), rtol=1e-12)


@every_entry
def test_it_leaves_its_inputs_alone_and_takes_lists(entry):
    inputs = entry.sample(3)
    arrays = {name: value for name, value in inputs.items() if isinstance(value, np.ndarray)}
    for array in arrays.values():
        array.flags.writeable = False
    lists = inputs | {name: array.tolist() for name, array in arrays.items()}
    for compute in (entry.function, entry.derivative):
        result = compute(**inputs)
        assert not any(np.shares_memory(result, array) for array in arrays.values())
        np.testing.assert_allclose(compute(**lists), result, rtol=1e-10, atol=1e-12)


@every_entry
def test_it_is_described(entry):
    assert re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", entry.id)
    assert entry.use.endswith(".")
    assert entry.assumptions
    assert len(entry.derivation) >= len(entry.steps) >= 1
    assert all(line.count("&=") == 1 and reason for line, reason in entry.derivation)
    assert entry in topics[entry.topic]


def test_code_says_what_its_function_arguments_return():
    assert "r returns (m,), J_r returns (m, n), hess_r returns (m, n, n)." in catalogue["D20"].code
    assert "L returns a number" in catalogue["D12"].code
    assert "phi_prime acts on each entry" in catalogue["D14"].code


def test_titles_are_distinct():
    assert len({entry.title for entry in catalogue.values()}) == len(catalogue) >= 120


def test_no_entry_rests_on_itself_or_on_a_missing_one():
    graph = {name: entry.builds_on for name, entry in catalogue.items()}
    assert set(TopologicalSorter(graph).static_order()) == set(catalogue)


def test_the_twenty_have_their_numbers():
    assert len({catalogue[f"D{number}"].id for number in range(1, 21)}) == 20
    assert "D8" in catalogue
    assert "D8" not in list(catalogue)


def test_published_names_are_permanent():
    """Links rest on these. Add a line for a new entry, and never change or remove one."""
    published = Path(__file__).with_name("published_ids.txt").read_text().splitlines()
    names = [f"{entry.id} {entry.alias or ''}".strip() for entry in catalogue.values()]
    assert sorted(published) == sorted(names)


def test_a_name_cannot_be_used_twice():
    with pytest.raises(ValueError, match="two identities are called linear-form"):
        Catalogue([catalogue["D1"], catalogue["D2"], catalogue["D1"]])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("d8 ", "D8"),
        ("logdet", "log-determinant"),
        ("LayerNorm", "layer-norm-input"),
        ("cross_entropy", "cross-entropy"),
        ("LoRA", "adapter-down"),
    ],
)
def test_a_mistyped_name_gets_a_suggestion(typed, meant):
    with pytest.raises(KeyError, match=f"did you mean {meant}[ ?]"):
        catalogue[typed]


def test_code_solves_unless_the_inverse_is_itself_wanted():
    inverting = {name for name, entry in catalogue.items() if "linalg.inv(" in entry.code}
    assert inverting == {
        *("determinant", "log-determinant", "log-determinant-symmetric", "inverse-backward"),
        *("gaussian-covariance", "gaussian-precision", "gaussian-kl-first-covariance"),
        *("gp-noise", "gp-length-scale", "linear-flow"),
    }


def test_an_entry_that_needs_no_scipy_loads_none():
    script = (
        "import sys, nablabook; nablabook.catalogue['D8'].verify(); print('scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
