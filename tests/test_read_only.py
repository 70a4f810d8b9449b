"""The package works where Numba can keep its cache neither in the install nor at home."""

import json
import os
import subprocess
import sys

import numpy as np

from hubzoo_lite import audit, features, report

# Every place that Numba tries by itself refuses to be written, even for an administrator.
READ_ONLY = """
import numba.core.caching as caching

def ensure_cache_path(locator, ensure=caching._CacheLocator.ensure_cache_path):
    if "UserProvided" not in type(locator).__name__:
        raise PermissionError
    ensure(locator)

caching._CacheLocator.ensure_cache_path = ensure_cache_path
"""


def run_read_only(program, temporary):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-c", READ_ONLY + program],
        env=environment | {"TMPDIR": str(temporary)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_an_audit_gives_its_usual_figures(tmp_path, rng):
    file = tmp_path / "embeddings.npz"
    speakers = np.repeat(np.arange(12), 3)
    points = rng.normal(size=(12, 8))[speakers] + rng.normal(size=(36, 8))
    np.savez(file, embeddings=points, speakers=speakers.astype(str), ids=np.arange(36).astype(str))
    program = f"from hubzoo_lite import cli; exit(cli.main(['audit', {str(file)!r}, '--json']))"
    found = run_read_only(program, tmp_path)
    assert found["hubness"] and found == report.summary(audit.run(file))


def test_librosa_borrows_a_folder_and_leaves_nothing_behind(tmp_path):
    program = "from hubzoo_lite import features; print(features.mel_filters(16000, 320).tolist())"
    np.testing.assert_allclose(run_read_only(program, tmp_path), features.mel_filters(16000, 320))
    assert not list(tmp_path.iterdir())
