"""``python -m lab`` keeps a student's folder up to date, and never loses their work."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("jupyterlab")

import nbformat
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_notebook, new_output

from lab import build
from lab.__main__ import main
from lab.update import stamp, update

HUBS, GMM = Path("chapters/02-hubs.ipynb"), Path("chapters/04-gmm.ipynb")


@pytest.fixture(autouse=True, scope="module")
def private_signatures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_DATA_DIR", str(tmp_path_factory.mktemp("jupyter")))
        yield


def publish(edition, name, text):
    (edition / name).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(stamp(new_notebook(cells=[new_code_cell(text)])), edition / name)


def save(file, change):
    notebook = nbformat.read(file, 4)
    change(notebook)
    nbformat.write(notebook, file)


def edit(file, text="my work"):
    save(file, lambda notebook: notebook.cells.append(new_code_cell(text)))


def sources(file):
    return [cell.source for cell in nbformat.read(file, 4).cells]


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    """A folder with two chapters, both since corrected. Returns it, and a way to update it."""
    edition = tmp_path / "edition"
    monkeypatch.setattr(build, "edition", lambda root: edition)

    def command(*options):
        main(["--no-open", *options], tmp_path)
        return capsys.readouterr().out

    for text in ("first", "corrected"):
        for name in (HUBS, GMM):
            publish(edition, name, text)
        if text == "first":
            command()
    return tmp_path / "_lab", command


def test_a_correction_reaches_a_notebook_that_was_only_opened_and_run(lab):
    folder, command = lab

    def run_all(notebook):
        notebook.cells[0].update(execution_count=1, outputs=[new_output("stream", text="1")])
        notebook.cells.append(new_code_cell(""))
        notebook.metadata.language_info = {"name": "python", "version": "3.12"}

    save(folder / HUBS, run_all)
    assert command().strip().endswith(": 2")
    assert sources(folder / HUBS) == sources(folder / GMM) == ["corrected"]
    assert not (folder / "earlier").exists()
    assert NotebookNotary().check_signature(nbformat.read(folder / HUBS, 4))


def test_an_edited_notebook_stays_and_is_named_only_while_it_is_out_of_date(lab):
    folder, command = lab
    edit(folder / HUBS)
    said = command()
    assert str(HUBS) in said and str(GMM) not in said
    assert sources(folder / HUBS) == ["first", "my work"]
    (folder / HUBS).rename(folder / "chapters/mine.ipynb")
    command()
    edit(folder / HUBS, "more work")
    assert str(HUBS) not in command()
    assert sources(folder / HUBS) == ["corrected", "more work"]
    assert sources(folder / "chapters/mine.ipynb") == ["first", "my work"]


def test_fresh_keeps_a_visible_copy_of_each_edit(lab):
    folder, command = lab
    for text in ("one", "two"):
        edit(folder / HUBS, text)
        assert str(folder / "earlier") in command("--fresh")
    assert sources(folder / HUBS) == ["corrected"]
    assert sorted(sources(copy)[-1] for copy in folder.glob("earlier/*/*/*")) == ["one", "two"]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(
            new_notebook(cells=[new_code_cell("notes")], metadata={"for_lab": True})
        ).encode(),
        b'{"cells": [{"cell_type": "co',
        b'{"nbformat": 4, "cells": 3}',
        b'{"nbformat": 4, "nbformat_minor": "5", "cells": [], "metadata": {}}',
        b"[]",
        b"\xff\xfe",
        b"",
    ],
    ids=["from 0.2.0", "cut short", "no cells", "no version", "no notebook", "no text", "empty"],
)
def test_a_file_whose_history_is_unknown_is_kept_whole(lab, content):
    folder, command = lab
    (folder / HUBS).write_bytes(content)
    assert str(HUBS) in command()
    assert [copy.read_bytes() for copy in folder.glob("earlier/*/*/*")] == [content]
    assert sources(folder / HUBS) == ["corrected"]


def test_the_sources_are_not_a_folder_for_notebooks(lab, tmp_path):
    with pytest.raises(SystemExit):
        lab[1]("--folder", str(tmp_path))
    assert not (tmp_path / "chapters").exists()


@given(st.lists(st.sampled_from(["edit", "publish", "update", "fresh"]), max_size=10))
def test_no_order_of_events_loses_a_line_of_work(tmp_path_factory, events):
    edition, folder = tmp_path_factory.mktemp("edition"), tmp_path_factory.mktemp("lab")
    publish(edition, HUBS, "first")
    update(edition, folder)
    written = set()
    for step, event in enumerate(events):
        if event == "edit":
            written.add(f"work {step}")
            edit(folder / HUBS, f"work {step}")
        elif event == "publish":
            publish(edition, HUBS, f"edition {step}")
        else:
            named = update(edition, folder, fresh=event == "fresh").out_of_date
            assert bool(named) == (sources(folder / HUBS)[0] != sources(edition / HUBS)[0])
    assert written <= {line for file in folder.rglob("*.ipynb") for line in sources(file)}
