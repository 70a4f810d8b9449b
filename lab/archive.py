"""Pack the notebooks with the package's wheel, and tell each notebook where to find that."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

NAME = "hubs-and-the-zoo"
LICENCES = ("LICENSE", "LICENSE-TEXT")

INSTALL = """\
# Installs the book's package, if it is missing
from importlib.util import find_spec
from pathlib import Path

if not find_spec("hubzoo_lite"):
    wheel = "{wheel}"
    if Path("..", wheel).exists():
        source = f"../{{wheel}}[amr]"
    else:
        {otherwise}
    %pip install --quiet --prefer-binary "{{source}}"
"""
DOWNLOAD = 'source = "hubzoo-lite[amr] @ {address}"'
EXPLAIN = f"""\
from IPython.core.error import UsageError

        raise UsageError(
            "hubzoo_lite is missing. Download {NAME}.zip from the book's site, "
            "unpack it, and open this chapter from there."
        )"""

README = """\
# Hubs and the Zoo

These are the book's notebooks, and the wheel of its package, `hubzoo_lite`.
With Python 3.11 or later, run these in this folder, best in a virtual environment:

    python -m pip install --prefer-binary jupyterlab "{wheel}[amr]"
    python -m jupyterlab

Start with book/welcome.ipynb. Or open a chapter in VS Code or any Jupyter, and run it:
it installs the wheel if it must.
Unpack a newer archive into a new folder, so that it does not replace your work.
"""


def build_wheel(root: Path, out: Path) -> Path:
    """Build offline, and from a copy, where no file is left over from an earlier build."""
    with TemporaryDirectory() as temporary:
        copy = Path(temporary)
        caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(root / "hubzoo_lite", copy / "hubzoo_lite", ignore=caches)
        for name in ("pyproject.toml", "README.md", *LICENCES):
            shutil.copy(root / name, copy)
        command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-qq"]
        subprocess.run(command, cwd=copy, check=True, stdout=subprocess.DEVNULL)
        (wheel,) = copy.glob("dist/*.whl")
        return Path(shutil.copy(wheel, out))


def install_cell(wheel: str, address: str | None) -> str:
    """Code that installs the wheel beside the notebook, or else the source at ``address``.

    It never asks an index for the package by name, where the name could be anybody's.
    """
    otherwise = DOWNLOAD.format(address=address) if address else EXPLAIN
    return INSTALL.format(wheel=wheel, otherwise=otherwise).rstrip()


def pack(root: Path, edition: Path, wheel: Path, out: Path) -> None:
    with ZipFile(out, "w", ZIP_DEFLATED) as archive:
        archive.writestr(f"{NAME}/README.md", README.format(wheel=wheel.name))
        for file in (wheel, *(root / name for name in LICENCES)):
            archive.write(file, f"{NAME}/{file.name}")
        for file in sorted(edition.glob("*/*.ipynb")):
            archive.write(file, f"{NAME}/{file.relative_to(edition).as_posix()}")
