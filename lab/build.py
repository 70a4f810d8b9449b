"""Where the built edition lies, and how to bring it up to date with its sources."""

import subprocess
import sys
from pathlib import Path

from .archive import NAME

ROOT = Path(__file__).resolve().parents[1]
SITE = Path("_build/html")
EDITION = "_sources"  # inside the site, where Jupyter Book keeps a page's download
ARCHIVE = f"{NAME}.zip"


def files(folder: Path) -> list[Path]:
    """The files in a folder and below, apart from caches."""
    caches = {"__pycache__", ".ipynb_checkpoints"}
    found = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in found if caches.isdisjoint(path.relative_to(folder).parts)]


def is_current(root: Path) -> bool:
    """Whether no source has changed since the last complete build, which dates the archive."""
    archive = root / SITE / ARCHIVE
    sources = [root / name for name in ("_config.yml", "_toc.yml", "pyproject.toml")]
    for folder in ("book", "chapters", "hubzoo_lite", "lab"):
        sources += files(root / folder)
    return archive.exists() and all(s.stat().st_mtime <= archive.stat().st_mtime for s in sources)


def edition(root: Path = ROOT) -> Path:
    """The folder of the edition's notebooks, after running whichever pages have changed."""
    if not is_current(root):
        print("Running the pages that are new or changed. The whole book takes a few minutes.")
        sys.stdout.flush()
        jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
        subprocess.run([*jupyter_book, "build", "."], cwd=root, check=True)
    return root / SITE / EDITION
