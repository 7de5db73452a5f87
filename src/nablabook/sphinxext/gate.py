"""The drift gate: after every read, compare each page with its lock and fail on any difference."""

from collections.abc import Iterator
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from .drift import Match, compare
from .lock import canonical, read_lock, write_lock
from .numerals import is_reference
from .records import PageRecord, records

_logger = logging.getLogger(__name__)
_ACCEPT = "If the change is meant, run `nox -s accept` and read what it prints."


def accept(app: Sphinx) -> Iterator[str]:
    """Rewrite the locks of a finished build, and yield what changed."""
    for docname, record in _gated_pages(app.env):
        path = _lock_path(app.env, docname)
        matches = _matches(path, record)
        changes = [match for match in matches if not match.unchanged]
        known = path.exists()
        if changes or not known:
            # A figure within its tolerance keeps its old digits, so that locks do not churn.
            kept = (match.old if match.unchanged else match.new for match in matches)
            write_lock(path, canonical(entry for entry in kept if entry))
            yield f"_lock/{docname}.txt: {'rewritten' if known else 'new'}"
            for match in sorted(changes, key=lambda match: match.line):
                yield f"{docname}.md:{match.line}: {match.describe()}"
    for path in _orphans(app.env):
        path.unlink()
        yield f"{path.relative_to(app.srcdir).as_posix()}: removed, as its page is gone"


def _check(app: Sphinx, env: BuildEnvironment) -> None:
    failures = [
        (docname, line, message)
        for docname, record in sorted(records(env).items())
        for line, message in sorted(record.problems)
    ]
    drift = [] if app.config.nablabook_accepting else list(_drift(env))
    for docname, line, message in failures + drift:
        _logger.error("%s", message, location=(docname, line))
    orphans = [] if app.config.nablabook_accepting else _orphans(env)
    for path in orphans:
        _logger.error("this lock has no page", location=f"{path}:1")
    if drift or orphans:
        _logger.error(_ACCEPT)
    if failures or drift or orphans:
        app.statuscode = 1


def _drift(env: BuildEnvironment) -> Iterator[tuple[str, int, str]]:
    for docname, record in _gated_pages(env):
        path = _lock_path(env, docname)
        if not path.exists():
            yield docname, 1, f"this page has no lock (_lock/{docname}.txt)"
            continue
        for match in sorted(_matches(path, record), key=lambda match: match.line):
            if not match.unchanged and (match.new or record.ran_to_end):
                yield docname, match.line, match.describe()


def _matches(path: Path, record: PageRecord) -> list[Match]:
    return compare(read_lock(path) if path.exists() else [], record.entries)


def _gated_pages(env: BuildEnvironment) -> Iterator[tuple[str, PageRecord]]:
    for docname in sorted(env.found_docs):
        record = records(env).get(docname, PageRecord())
        if record.entries or is_reference(env, docname) or _lock_path(env, docname).exists():
            yield docname, record


def _lock_path(env: BuildEnvironment, docname: str) -> Path:
    return Path(env.srcdir, "_lock", f"{docname}.txt")


def _orphans(env: BuildEnvironment) -> list[Path]:
    folder = Path(env.srcdir, "_lock")
    return [
        path
        for path in sorted(folder.rglob("*.txt"))
        if not Path(env.srcdir, path.relative_to(folder)).with_suffix(".md").exists()
    ]


def setup(app: Sphinx) -> None:
    app.add_config_value("nablabook_accepting", False, "")
    app.connect("env-updated", _check)
