"""Time ``hubzoo audit`` on five million made-up trials, and on any files named (Linux).

usage: python benchmarks/audit.py [resnetse34v2_H-eval_scores.csv]

record_voxceleb.py says where to get that file.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def write_trials(path: Path, n_speakers: int = 6000, blocks: int = 50) -> None:
    """A sparse list like VoxCeleb's, in blocks of 100,000 trials, half of them genuine."""
    rng, size, each = np.random.default_rng(0), 100_000, 200
    offsets = 0.3 * rng.normal(size=n_speakers)
    with path.open("w", encoding="utf-8") as file:
        file.write("model,test,score,label\n")
        for block in range(blocks):
            a, u = np.divmod(rng.choice(n_speakers * each, size, replace=False), each)
            same = rng.random(size) < 0.5
            b = np.where(same, a, (a + rng.integers(1, n_speakers, size)) % n_speakers)
            v, scores = (u + block + 1) % each, rng.normal(size=size) + 4 * same + offsets[b]
            line = "id{:05}/abcdefghijk/{:05}.wav,id{:05}/abcdefghijk/{:05}.wav,{},{:d}\n"
            file.writelines(map(line.format, *(x.tolist() for x in (a, u, b, v, scores, same))))


def measure(path: Path) -> str:
    """One row of the table, from a fresh process that includes Python's own start."""
    start, command = time.perf_counter(), Path(sys.executable).with_name("hubzoo")
    with subprocess.Popen([command, "audit", path, "--json"], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        found, usage = json.load(process.stdout), os.wait4(process.pid, 0)[2]
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    trials = found["genuine_trials"] + found["impostor_trials"]
    cost = f"{seconds:.1f} | {cpu:.1f} | {usage.ru_maxrss / 1024:.0f}"
    return f"| {path.name} | {trials:,} | {found['eer']:.3%} | {cost} |"


def main() -> None:
    print("| File | Trials | EER | Seconds | CPU seconds | Peak MB |\n| --- |" + " ---: |" * 5)
    for name in sys.argv[1:]:
        print(measure(Path(name)), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        write_trials(path := Path(folder, "simulated.csv"))
        print(measure(path))


if __name__ == "__main__":
    main()
