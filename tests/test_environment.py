"""What Binder, pip and GitHub are told to install and run."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

yaml = pytest.importorskip("yaml")

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
ENVIRONMENT = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))


def test_conda_supplies_only_a_python_that_the_package_supports():
    python, pip, _ = ENVIRONMENT["dependencies"]
    assert ENVIRONMENT["channels"] == ["conda-forge"] and pip == "pip"
    assert python.removeprefix("python=") in SpecifierSet(PROJECT["requires-python"])


def test_every_library_comes_from_pyproject_with_the_extras_that_a_reader_needs():
    option, requirement = ENVIRONMENT["dependencies"][-1]["pip"]
    assert option == "--prefer-binary"
    extras = set(re.fullmatch(r"-e \.\[(.+)\]", requirement)[1].split(","))
    assert {"amr", "book", "lab", "test"} <= extras <= PROJECT["optional-dependencies"].keys()


def test_no_folder_takes_binder_away_from_these_files():
    assert not (ROOT / "binder").exists() and not (ROOT / ".binder").exists()


@pytest.mark.skipif(os.name != "posix", reason="a shell script")
def test_post_build_refuses_to_run_outside_binder(tmp_path):
    script = shutil.copy(ROOT / "postBuild", tmp_path)
    path = {"PATH": os.environ["PATH"]}
    result = subprocess.run([script], cwd=tmp_path, env=path, capture_output=True, text=True)
    assert result.returncode and "only for Binder" in result.stderr


@pytest.mark.parametrize(
    ("system", "machine", "allowed"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)],
)
def test_only_intel_macs_stop_at_the_last_numba_with_wheels_for_them(system, machine, allowed):
    where = {"sys_platform": system, "platform_machine": machine}
    numba = [r for r in map(Requirement, PROJECT["dependencies"]) if r.name == "numba"]
    limits = [r.specifier for r in numba if not r.marker or r.marker.evaluate(where)]
    assert all("0.62.1" in limit for limit in limits)
    assert all("0.63.0" in limit for limit in limits) == allowed


def test_the_workflow_that_publishes_has_no_schedule():
    texts = [file.read_text("utf-8") for file in (ROOT / ".github/workflows").iterdir()]
    kinds = {("deploy-pages" in text, "cron:" in text) for text in texts}
    assert (True, False) in kinds and (False, True) in kinds and (True, True) not in kinds
