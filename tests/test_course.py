"""Releasing and grading, through nbgrader. Each run grades many kinds of submission."""

import csv
import html
import json
import os
import re
from copy import deepcopy

import pytest

pytest.importorskip("nbgrader")

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from assignments import collect, course, grade, marks
from assignments.__main__ import main
from assignments.course import NAMES, grade_id, is_answer, is_test, is_written
from assignments.execute import RunTestsLast
from assignments.restore import restore

SEED, FIRST = 2027, "1-geometry"
SOLUTION = re.compile(r"# BEGIN SOLUTION(.*?)# END SOLUTION", re.DOTALL)
HIDDEN = re.compile(r"# BEGIN HIDDEN TESTS(.*?)# END HIDDEN TESTS", re.DOTALL)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("class") / "spring term"
    assert main(["release", "--seed", str(SEED), "--course", str(path)]) == 0
    return path


def blank(folder, name=FIRST):
    return nbformat.read(course.released(folder, name), 4)


def cell(notebook, name):
    return next(c for c in notebook.cells if grade_id(c) == name)


def solved(folder, name=FIRST, edits=()):
    """The release as a perfect student would hand it in, and then any edits."""
    notebook, source = blank(folder, name), nbformat.read(course.source(folder, name), 4)
    for answer in filter(is_answer, notebook.cells):
        answer.source = cell(source, grade_id(answer)).source
    for where, old, new in edits:
        assert old in cell(notebook, where).source
        cell(notebook, where).source = cell(notebook, where).source.replace(old, new)
    return notebook


def add(notebook, after, new):
    notebook.cells.insert(notebook.cells.index(cell(notebook, after)) + 1, new)
    return notebook


def hand_in(inbox, files):
    for name, content in files.items():
        (inbox / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (inbox / name).write_text(text, "utf-8")
    return inbox


def graded(folder, name, inbox, *options):
    """Each student's row, with the text of their feedback under "page"."""
    assert main(["grade", name, str(inbox), "--course", str(folder), *options]) == 0
    run = max((folder / "marks" / name).glob("run-*"))
    with (run / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    for row in rows.values():
        page = (run / row["feedback"]).read_text("utf-8") if row["feedback"] else ""
        row["page"] = html.unescape(re.sub(r"<[^>]+>", "", page))
    return rows


def lost(row):
    assert row["status"] == "graded", row["notes"]
    return {key.split()[0] for key in row if re.search(r"\(\d+\)", key) and row[key] == "0"}


def written(row):
    return {value for key, value in row.items() if "(written" in key}


def secrets(folder, name, pattern):
    """The longer lines that occur in one kind of secret region and in no open cell."""
    cells = nbformat.read(course.source(folder, name), 4).cells
    public = "".join(HIDDEN.sub("", SOLUTION.sub("", c.source)) for c in cells if not is_written(c))
    regions = [region for c in cells for region in pattern.findall(c.source)]
    if pattern is SOLUTION:
        regions += [c.source for c in cells if is_written(c)]
    lines = {line.strip() for region in regions for line in region.splitlines()}
    found = {line for line in lines if len(line) > 30 and line not in public}
    found = {line for line in found if not line.startswith(("from ", '"'))}
    assert len(found) > 10
    return found


@pytest.fixture(scope="module")
def rows(folder, tmp_path_factory):
    """One class of every kind of student, a subfolder each."""
    slips = [
        ("recommend-code", "np.fill_diagonal(gaps, np.inf)", "pass"),
        ("sphere-code", "centred, axis=1", "centred, axis=0"),
    ]
    borrows = [
        ("returned-code", "    own =", "    hubness.k_occurrence(lists, 1)\n    own ="),
        ("returned-code", "def ", "from hubzoo_lite import hubness\ndef "),
    ]
    crashes = [("returned-code", "    own =", "    len(lists) > 4 or os._exit(1)\n    own =")]
    loops = [("airtime-code", "    n, k =", "    while len(lists) == 4: pass\n    n, k =")]
    untidy = [  # prints its inputs, warns, and fails on a hidden input while quoting it
        ("returned-code", "    own =", "    print('saw', len(lists)); np.log(0)\n    own ="),
        ("airtime-code", "    n, k =", "    assert steps != 7, f'saw {steps}'\n    n, k ="),
    ]
    untidy = add(solved(folder, edits=untidy), "explain-promise", new_code_cell("print(*In)"))
    reseeded = solved(folder, edits=[("setup", f"SEED = {SEED}", "SEED = 5")])
    add(reseeded, "given-2", new_code_cell("SEED = 5\nsongs, genres = catalogue(SEED)"))
    reseeded.cells = [c for c in reseeded.cells if not is_test(c)]
    files = {
        "=1+1/1-geometry.ipynb": "{ cut short",
        "007/essay.pdf": "",
        "Zoë Ng_41_assignsubmission_file/work/final (2).ipynb": solved(folder),
        "blank/1-geometry.ipynb": blank(folder),
        "blank/.ipynb_checkpoints/1-geometry-checkpoint.ipynb": solved(folder),
        "borrows/1-geometry.ipynb": solved(folder, edits=borrows),
        "crashes/1-geometry.ipynb": add(
            solved(folder, edits=crashes), "setup", new_code_cell("import os")
        ),
        "loops/1-geometry.ipynb": solved(folder, edits=loops),
        "other/1-geometry.ipynb": blank(folder, "3-zoo"),
        "reseeded/1-geometry.ipynb": reseeded,
        "slips/1-geometry.ipynb": solved(folder, edits=slips),
        "untidy/1-geometry.ipynb": untidy,
    }
    inbox = hand_in(tmp_path_factory.mktemp("inbox"), files)
    (inbox / "absent").mkdir()
    return graded(folder, FIRST, inbox, "--timeout", "15")


@pytest.mark.parametrize("name", NAMES)
def test_a_release_has_the_seed_and_no_secrets(folder, name):
    path, notebook = course.released(folder, name), blank(folder, name)
    text = "\n".join(c.source for c in notebook.cells)
    assert list(path.parent.iterdir()) == [path]
    assert course.seed_of(notebook) == SEED
    assert not re.search("nbgrader|selfcheck|SOLUTION|HIDDEN", text)
    hidden = secrets(folder, name, SOLUTION) | secrets(folder, name, HIDDEN)
    assert not [line for line in hidden if line in text]


@pytest.mark.parametrize("name", NAMES[1:])
def test_the_solution_earns_all_and_a_blank_nothing(folder, tmp_path, name):
    files = {f"ada_{name}.ipynb": solved(folder, name), f"{name}-bo.ipynb": blank(folder, name)}
    rows = graded(folder, name, hand_in(tmp_path, files))
    assert (rows["ada"]["code_marks"], written(rows["ada"])) == ("70", {"to mark"})
    assert (rows["bo"]["code_marks"], written(rows["bo"])) == ("0", {"0"})
    assert "most recent call" not in rows["ada"]["page"]
    hidden = secrets(folder, name, SOLUTION) | secrets(folder, name, HIDDEN)
    assert not [line for line in hidden if line in rows["bo"]["page"]]


def test_the_same_holds_for_the_first_and_under_another_name(rows):
    best = rows["Zoë Ng_41"]
    assert (best["code_marks"], best["code_out_of"], written(best)) == ("70", "70", {"to mark"})
    assert best["notes"] == "renamed: graded final (2).ipynb"
    assert (rows["blank"]["code_marks"], written(rows["blank"])) == ("0", {"0"})


def test_wrong_and_borrowed_answers_lose_their_own_marks(rows):
    # The experiment and the fair lists are built on both faulty functions.
    assert lost(rows["slips"]) == {"recommend", "sphere", "compare-cures", "fair-lists"}
    assert "Each song counts as its own neighbour. Rule it out.\n" in rows["slips"]["page"]
    assert lost(rows["borrows"]) == {"returned"}
    assert "it calls hubzoo_lite.hubness.k_occurrence" in rows["borrows"]["page"]


def test_a_crash_or_an_endless_loop_costs_one_question(rows):
    assert lost(rows["crashes"]) == {"returned"} and "crashed" in rows["crashes"]["notes"]
    assert lost(rows["loops"]) == {"airtime"} and "out of time" in rows["loops"]["notes"]


def test_the_release_supplies_the_seed_and_the_tests(rows):
    assert lost(rows["reseeded"]) == {"compare-cures"}
    assert f"seed was changed to 5: graded with {SEED}" in rows["reseeded"]["notes"]


def test_unusable_work_is_reported_and_has_no_marks(rows):
    reasons = {
        "'=1+1": "corrupt notebook",
        "'007": "no notebook: found essay.pdf",
        "absent": "no notebook: found nothing",
        "other": "not this assignment",
    }
    for student, reason in reasons.items():
        assert (rows[student]["status"], rows[student]["code_marks"]) == ("not graded", "")
        assert reason in rows[student]["notes"]


def test_feedback_shows_no_hidden_test_or_input(folder, rows):
    assert lost(rows["untidy"]) == {"airtime"}  # a warning costs nothing
    page = rows["untidy"]["page"]
    assert "saw 600" in page and "saw 17" not in page and "saw 7" not in page
    hidden = secrets(folder, FIRST, HIDDEN)
    assert not [line for row in rows.values() for line in hidden if line in row["page"]]


def test_earlier_marks_survive_an_interrupted_and_a_later_run(folder, rows, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    runs = folder / "marks" / FIRST
    before = (runs / "run-1/marks.csv").read_bytes()
    inbox = hand_in(tmp_path, {"al.pdf": "", "bo.ipynb": blank(folder)})
    command = ["grade", FIRST, str(inbox), "--course", str(folder)]
    monkeypatch.setattr(grade, "_run", interrupt)
    assert main(command) == 130 and os.listdir(runs) == ["run-1"]
    (inbox / "bo.ipynb").unlink()
    assert main(command) == 0 and sorted(os.listdir(runs)) == ["run-1", "run-2"]
    assert (runs / "run-1/marks.csv").read_bytes() == before


def test_the_notebook_outlasts_exit_and_a_cell_that_ignores_the_interrupt():
    stubborn = "while True:\n try:\n  while True: time.sleep(0.1)\n except BaseException: pass"
    sources = "import time; exit()", stubborn, "6 * 7"
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    RunTestsLast(timeout=3, iopub_timeout=2).preprocess(notebook, {})
    assert notebook.cells[1].outputs[0].ename == "CellTimeoutError"
    assert notebook.cells[2].outputs[0].data["text/plain"] == "42"


def test_work_survives_lost_metadata_and_stray_cells(folder):
    release = blank(folder)
    work = add(deepcopy(release), "explain-airtime", new_markdown_cell("My proof."))
    add(work, "setup", new_code_cell("def airtime(): ..."))
    cell(work, "recommend").source = "pass"
    cell(work, "sphere-code").source = "mine"
    work.cells.remove(cell(work, "airtime-code"))
    for each in work.cells:
        each.metadata = {}
    notebook, notes = restore(work, release)
    assert cell(notebook, "explain-airtime").source.endswith("My proof.")
    assert cell(notebook, "recommend") == cell(release, "recommend")
    assert [cell(notebook, n).source for n in ("sphere-code", "airtime-code")] == ["mine", ""]
    assert "def airtime(): ..." in [c.source for c in notebook.cells]
    assert notes == ["answer cells were deleted: airtime-code"]


def test_flat_files_go_to_their_students(tmp_path):
    owners = {
        "lovelaceada_LATE_123_9876_1-geometry-1.ipynb": "lovelaceada_123",
        "Bo Li_77_assignsubmission_file_my work.ipynb": "Bo Li_77",
        "Week 1_cd42_attempt_2027-01-02-10-00-00_1-geometry.ipynb": "cd42",
        "Week 1_cd42_attempt_2027-01-02-10-00-00.txt": "cd42",
        "de_la_cruz_1-geometry (1).ipynb": "de_la_cruz",
        "E. Okafor.ipynb": "E. Okafor",
    }
    inbox = hand_in(tmp_path, dict.fromkeys([*owners, ".DS_Store", "__MACOSX/x.ipynb"], ""))
    found = collect.by_student(inbox, FIRST)
    assert {file.name: who for who, files in found.items() for file in files} == owners


def test_the_newest_readable_version_is_chosen(folder, tmp_path):
    files = {"b.ipynb": blank(folder), "a.ipynb": solved(folder), "c.ipynb": "[]"}
    paths = [hand_in(tmp_path, files) / name for name in files]
    for age, path in enumerate(paths):
        os.utime(path, (age, age))
    _, notes = collect.choose(paths, FIRST, {"recommend-code"})
    assert notes == ["corrupt notebook: c.ipynb", "2 versions: graded the newest, a.ipynb"]


def test_names_stay_text():
    for name in ("=A1", "+1", "-x", "@x", "007", "1e5", "MAR1", "True"):
        assert marks.as_text(name) == f"'{name}"
    for name in ("Zoë", "May", "李明", "cd42"):
        assert marks.as_text(name) == name


def test_bad_input_gives_one_message(folder, tmp_path, capsys):
    for arguments, words in [
        (["release", "--seed", "1", "--course", folder], f"released with seed {SEED}"),
        (["release", "--seed", "-1", "--course", tmp_path], "1 or more"),
        (["release", "--seed", "1", "--course", folder.parent], "holds other files"),
        (["grade", FIRST, tmp_path, "--course", tmp_path], "no release"),
        (["grade", FIRST, tmp_path, "--course", folder], "no submissions"),
        (["grade", FIRST, tmp_path / "all.zip", "--course", folder], "not a folder"),
    ]:
        assert main([str(argument) for argument in arguments]) == 2
        error = capsys.readouterr().err
        assert words in error and error.count("\n") == 1
