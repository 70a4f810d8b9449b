"""What a student does with a chapter: change a value, and run it all."""

import ast
import os
import re
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import nbclient
import nbformat

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted(ROOT.glob("chapters/*.ipynb"))
TRY_IT = re.compile(r"^```\{admonition\} Try it.*?^```$", re.MULTILINE | re.DOTALL)
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def read(path):
    return nbformat.read(path, as_version=4)


def code(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def tags(cell):
    return set(cell.metadata.get("tags", []))


def is_check(cell):
    return "remove-cell" in tags(cell)


def is_open(cell):
    """Whether a reader sees this code without unfolding it."""
    return not tags(cell) & {"remove-cell", "remove-input", "hide-input", "hide-cell"}


def silent(executed):
    """The open cells that show nothing, and all open cells, apart from those with a function."""
    cells = [
        cell
        for cell in filter(is_open, code(executed))
        if not any(isinstance(line, ast.FunctionDef) for line in ast.parse(cell.source).body)
    ]
    return [cell for cell in cells if not cell.outputs], cells


@dataclass(frozen=True)
class Invitation:
    """A "Try it" box, and the check after it, which pins what the box says to watch for."""

    name: str
    value: str
    check: str
    after: str  # the id of the last cell that the reader runs before the check


def invitations(source):
    found, last = [], None
    for cell, following in zip(source.cells, [*source.cells[1:], None]):
        if cell.cell_type == "code" and not is_check(cell):
            last = cell.id
        for box in TRY_IT.findall(cell.source):
            changes = re.findall(r"`(\w+) = ([^`]+)`", box)
            assert len(changes) == 1, f"name one change, as `name = value`: {box}"
            ((name, value),) = changes
            guard = f"if {name} == {value}:"
            assert is_check(following) and following.source.startswith(guard), f"no `{guard}`"
            found.append(Invitation(name, value, following.source, last))
    return found


def changed(notebook, name, value):
    """A copy with a new value on the one line that sets ``name``."""
    notebook, line, count = deepcopy(notebook), re.compile(rf"^{name} = .*", re.MULTILINE), 0
    for cell in code(notebook):
        cell.source, lines = line.subn(lambda _: f"{name} = {value}", cell.source)
        count += lines
        assert not lines or (is_open(cell) and "jupyter" not in cell.metadata), f"{name} is hidden"
    assert count == 1, f"{count} lines set {name}"
    return notebook


def accepted(notebook, invitation):
    """A copy with the invited change made, and its check in place."""
    notebook = changed(notebook, invitation.name, invitation.value)
    place = [cell.id for cell in notebook.cells].index(invitation.after)
    notebook.cells.insert(place + 1, nbformat.v4.new_code_cell(invitation.check))
    return notebook


def run(notebook, **options):
    """Run all cells of a copy in an empty folder. An error raises, and so does a warning."""
    notebook = deepcopy(notebook)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client = nbclient.NotebookClient(notebook, timeout=600, coalesce_streams=True, **options)
        client.execute(cwd=folder, env=os.environ | ONE_THREAD)
    outputs = [output for cell in code(notebook) for output in cell.outputs]
    warnings = [output.text for output in outputs if output.get("name") == "stderr"]
    assert not warnings, warnings
    return notebook


def printed(cell):
    """A cell's results, as text."""
    return "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)
