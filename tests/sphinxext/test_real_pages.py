"""Plant a fault in a copy of the real library: the real pages must fail."""

import shutil

import pytest

from tests.sphinxext.driver import KATEX, PROJECT, Site


@pytest.fixture
def project(tmp_path):
    generated = shutil.ignore_patterns("__pycache__", "_build", "node_modules")
    for folder in ("src", "docs"):
        shutil.copytree(PROJECT / folder, tmp_path / folder, ignore=generated)
    shutil.copytree(KATEX, tmp_path / "docs/node_modules/katex")
    return Site(tmp_path)


def test_changing_the_valleys_matrix_fails_the_build_and_the_doctests(project):
    source = "src/nablabook/examples/valley.py"
    project.edit(source, "[1, 20]]", "[1, 20.001]]")
    build = project.run("build", "optimisation/step-size")
    assert build.status == 1
    assert "old: 0.099724\n    new: 0.099719" in build.output
    doctests = project.run("--doctest-modules", source, module="pytest")
    assert doctests.status == 1
    assert "Expected:\n    array([97.,  1.])\nGot:" in doctests.output


def test_a_wrong_identity_can_be_neither_built_nor_accepted(project):
    source = "src/nablabook/identities/definitions/matrix_gradients.py"
    project.edit(source, 'equals="A.T @ W @ B.T + A @ W @ B"', 'equals="A.T @ W @ B + A @ W @ B"')
    line = project.line("matrix-calculus/matrix-gradients.md", "{identity} trace-quadratic")
    for command in ("build", "accept"):
        report = project.run(command, "matrix-calculus/matrix-gradients")
        assert report.status == 1
        assert "trace-quadratic does not hold" in report.at("matrix-gradients.md", line)


def test_a_wrong_pair_can_be_neither_built_nor_accepted(project):
    project.edit("src/nablabook/convex/known_pairs.py", '"eps * abs(s)"', '"eps * s"')
    line = project.line("optimisation/conjugate-pairs.md", "{pairs} losses")
    for command in ("build", "accept"):
        report = project.run(command, "optimisation/conjugate-pairs")
        assert report.status == 1
        assert "ε-insensitive does not hold" in report.at("conjugate-pairs.md", line)
