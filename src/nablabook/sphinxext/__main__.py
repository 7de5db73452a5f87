"""The commands behind ``nox -s docs``, ``accept`` and ``serve``."""

import argparse
import shutil
import sys
from pathlib import Path

from .build import build
from .gate import accept
from .kernels import warm_kernels
from .preview import serve
from .processes import leaving_nothing


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m nablabook.sphinxext")
    parser.add_argument("command", choices=["build", "accept", "serve"])
    parser.add_argument("pages", nargs="*", help="such as optimisation/momentum; default: all")
    parser.add_argument("--source", type=Path, default=Path("docs"))
    parser.add_argument("--output", type=Path, help="default: _build in the source folder")
    parser.add_argument("--port", type=int, default=8000, help="for serve")
    options = parser.parse_intermixed_args()
    source = options.source.resolve()
    pages = [_page(name, source) for name in options.pages]
    whole = options.command == "build" and not pages
    output = (options.output or source / "_build" / ("" if whole else options.command)).resolve()
    for folder in ("html", "doctrees"):
        shutil.rmtree(output / folder, ignore_errors=True)
    if options.command == "serve":
        serve(source, output, options.port)
    with warm_kernels():
        app = build(source, output, pages, nablabook_accepting=options.command == "accept")
    if app.statuscode:
        print("The build failed. No lock was changed.", file=sys.stderr)
    elif options.command == "accept":
        print("\n".join(accept(app)) or "Every lock is up to date.")
    else:
        print(f"Every number matches its lock. The site is in {app.outdir}")
    return app.statuscode


def _page(name: str, source: Path) -> str:
    for path in (Path(name).resolve(), (source / name).resolve()):
        if path.is_relative_to(source) and path.with_suffix(".md").is_file():
            return path.relative_to(source).with_suffix("").as_posix()
    raise SystemExit(f"there is no page {name} in {source}")


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    with leaving_nothing():
        sys.exit(main())
