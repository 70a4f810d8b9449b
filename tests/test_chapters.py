"""The chapters' sources are written for the reader, and keep their checks to themselves."""

import ast
import re

import pytest

pytest.importorskip("nbclient")

from student import CHAPTERS, ROOT, changed, code, invitations, is_check, is_open, read

every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def nodes(cells, *kinds):
    return [n for cell in cells for n in ast.walk(ast.parse(cell.source)) if isinstance(n, kinds)]


@pytest.mark.parametrize("path", CHAPTERS + sorted(ROOT.glob("book/*.ipynb")), ids=lambda p: p.stem)
def test_no_reader_meets_a_check_or_a_stored_output(path):
    cells = code(read(path))
    assert not [c.id for c in cells if not is_check(c) and re.search(r"\bassert", c.source)]
    assert not [c.id for c in cells if c.outputs]


@every_chapter
def test_checks_run_under_nbval_and_leave_the_readers_draws_alone(path):
    checks = list(filter(is_check, code(read(path))))
    assert nodes(checks, ast.Assert)
    assert {tag for cell in checks for tag in cell.metadata.tags} == {"remove-cell"}
    assert "rng" not in {name.id for name in nodes(checks, ast.Name)}


@every_chapter
def test_imports_are_folded(path):
    assert not nodes(filter(is_open, code(read(path))), ast.Import, ast.ImportFrom)


@every_chapter
def test_the_seed_and_two_or_three_invited_values_are_in_plain_sight(path):
    source = read(path)
    changes = [(invited.name, invited.value) for invited in invitations(source)]
    assert 2 <= len(changes) <= 3
    for name, value in [("SEED", "12345"), *changes]:
        assert changed(source, name, value) != source
