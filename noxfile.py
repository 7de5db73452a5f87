import json
import re
from pathlib import Path

import nox

nox.needs_version = ">=2026.12.24"
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_venv = "yes"
nox.options.sessions = ["lint", "types", "docs", "doctest", "tests"]

PROJECT = nox.project.load_toml("pyproject.toml")
OLDEST_PYTHON = Path(".python-version").read_text().strip()
SITE = ("python", "-m", "nablabook.sphinxext")
NPM_OPTIONS = ("--ignore-scripts", "--no-audit", "--no-fund")
DOCTESTS = ("--doctest-modules", "src", "tests/doctest_pages.py")


def install(session: nox.Session, *groups: str, pins: tuple[str, ...] = ()) -> None:
    """Install the project, the named dependency groups, and the packages of docs/package.json."""
    session.install("-e", ".[docs]", *nox.project.dependency_groups(PROJECT, *groups), *pins)
    wanted = json.loads(Path("docs/package.json").read_bytes())["dependencies"]
    manifests = {name: Path("docs/node_modules", name, "package.json") for name in wanted}
    present = {n: json.loads(p.read_bytes())["version"] for n, p in manifests.items() if p.exists()}
    if present != wanted:
        with session.chdir("docs"):
            session.run_install("npm", "ci", *NPM_OPTIONS, external=True)


@nox.session
def docs(session: nox.Session) -> None:
    """Build the site from clean: run every cell, verify every identity, compare with the lock."""
    install(session)
    session.run(*SITE, "build", *session.posargs)


@nox.session
def accept(session: nox.Session) -> None:
    """Rewrite the lock, of all pages or those named, and print what changed."""
    install(session)
    session.run(*SITE, "accept", *session.posargs)


@nox.session
def serve(session: nox.Session) -> None:
    """Preview the site while editing it."""
    install(session)
    session.run(*SITE, "serve", *session.posargs)


@nox.session
def doctest(session: nox.Session) -> None:
    """Run every >>> in docstrings, pages and the README."""
    install(session, "test")
    session.run("pytest", *DOCTESTS, *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests."""
    install(session, "test")
    session.run("pytest", "-n", "auto", *session.posargs, env={"OMP_NUM_THREADS": "1"})


@nox.session
def lint(session: nox.Session) -> None:
    """Check all code with ruff, and the order of imports between packages."""
    session.install(*nox.project.dependency_groups(PROJECT, "lint"))
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("lint-imports", env={"PYTHONPATH": "src", "PYTHONUTF8": "1"})


@nox.session
def types(session: nox.Session) -> None:
    """Check the library with strict mypy."""
    install(session, "types")
    session.run("mypy")


@nox.session
def browser(session: nox.Session) -> None:
    """Test the built site in Chromium, and run the notebooks that it offers."""
    install(session, "test", "browser")
    session.run(*SITE, "build")
    session.run("pytest", "-n", "auto", "tests/browser", *session.posargs)


@nox.session(python=OLDEST_PYTHON)
def bench(session: nox.Session) -> None:
    """Time everything, or the areas named, beside its best peer."""
    install(session, "test", "browser", "bench")
    session.run("python", "-m", "tests.benchmarks", *session.posargs)


@nox.session(python=OLDEST_PYTHON)
def minimums(session: nox.Session) -> None:
    """Run the gate and the doctests on the oldest supported version of each dependency."""
    project = PROJECT["project"]
    requirements = project["dependencies"] + project["optional-dependencies"]["docs"]
    oldest = tuple(re.sub(r">=([\d.]+).*", r"==\1", name) for name in requirements)
    install(session, "test", pins=oldest)
    session.run(*SITE, "build", "--output", session.create_tmp())
    session.run("pytest", *DOCTESTS)
