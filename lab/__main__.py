"""Put the book's notebooks in _lab/, or bring them up to date, and open them in JupyterLab."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from subprocess import CalledProcessError
from typing import TYPE_CHECKING

from . import build

if TYPE_CHECKING:
    from .update import Changes


def _report(changes: "Changes", folder: Path) -> Iterator[str]:
    yield f"Notebooks added or refreshed in {folder}: {len(changes.written)}"
    if changes.kept:
        yield f"These may hold your work, so the ones that you had are now in {changes.copies}:"
        yield from (f"  {name}" for name in changes.kept)
    if changes.out_of_date:
        yield "You have edited these, so they stay as they are, but the book has newer ones:"
        yield from (f"  {name}" for name in changes.out_of_date)
        yield "Rename one and run this again to have both. --fresh replaces all, and keeps copies."


def main(arguments: Sequence[str] | None = None, root: Path = build.ROOT) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m lab",
        description=__doc__,
        epilog="Any other options go to JupyterLab.",
        allow_abbrev=False,
    )
    parser.add_argument("--no-open", action="store_true", help="write the notebooks and stop")
    parser.add_argument(
        "--fresh",
        action="store_true",
        help="replace the notebooks that you have edited too, and move yours to earlier/",
    )
    parser.add_argument(
        "--folder", type=Path, default=root / "_lab", help="where your notebooks live (_lab)"
    )
    options, for_jupyter = parser.parse_known_args(arguments)
    if for_jupyter and options.no_open:
        parser.error(f"unrecognized arguments: {' '.join(for_jupyter)}")
    if not all(map(find_spec, ["jupyter_book", "markdownify", "jupyterlab"])):
        sys.exit('JupyterLab and its helpers are needed: python -m pip install -e ".[amr,lab]"')

    from .update import update

    folder = options.folder.resolve()
    if folder == root:
        parser.error("--folder names the book's sources: choose a folder of your own")
    try:
        changes = update(build.edition(root), folder, fresh=options.fresh)
    except CalledProcessError:
        sys.exit(f"The book did not build, for the reason above. Nothing in {folder} has changed.")
    except OSError as error:
        sys.exit(f"The notebooks could not be updated: {error}")
    print(*_report(changes, folder), sep="\n", flush=True)
    if not options.no_open:
        from jupyterlab.labapp import main as jupyterlab

        start = "--LabApp.default_url=/lab/tree/book/welcome.ipynb"
        jupyterlab([f"--ServerApp.root_dir={folder}", start, *for_jupyter])


if __name__ == "__main__":
    main()
