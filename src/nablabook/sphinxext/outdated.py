"""Which pages an incremental build must read again, beyond those that Sphinx finds."""

import hashlib
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

import nablabook

from .records import RecordsDomain, records


def _outdated(app: Sphinx, env: BuildEnvironment, *_: set[str]) -> set[str]:
    """Sphinx dates a page after its cells have run, and so misses an edit made while they ran."""
    library = _library_digest(app)
    stamps = {name: (library, env.doc2path(name).stat().st_mtime_ns) for name in env.found_docs}
    data = env.domaindata[RecordsDomain.name]
    previous, data["stamps"] = data.get("stamps", {}), stamps
    failing = {name for name, record in records(env).items() if record.problems}
    return {name for name in stamps if stamps[name] != previous.get(name) or name in failing}


def _library_digest(app: Sphinx) -> str:
    digest = hashlib.sha256()
    for folder in app.config.nablabook_sources:
        for path in sorted(Path(app.confdir, folder).rglob("[!.]*.py")):
            digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


def setup(app: Sphinx) -> None:
    app.add_config_value("nablabook_sources", [str(Path(nablabook.__file__).parent)], "env")
    app.connect("env-get-outdated", _outdated)
