#!/usr/bin/env python3
"""Over all replays recorded from real Slurm, at least 97% of starts are within 5 s of the recorded ones.

usage: slurm.py SIMCLUSTER SHARED
"""
import csv
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

SLACK_SECONDS = 5
LEAST_SHARE = 0.97


def starts_by_job(path: Path) -> dict[str, list[float]]:
    starts: dict[str, list[float]] = defaultdict(list)
    with path.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            starts[row["id"]].append(float(row["start"]))
    return starts


def compare(program: str, case: Path) -> tuple[int, list[str]]:
    """The number of starts, and the misses. A start that only one side has is a miss."""
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run([program, case / "scenario.ini", "-o", scratch, "--reports", "runs", "--quiet"],
                              capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{case.name}: {done.stderr}")
        simulated = starts_by_job(Path(scratch) / "runs.csv")
    recorded = starts_by_job(case / "expected.runs.csv")
    pairs = [(job, real, ours) for job in recorded | simulated for real, ours in zip_longest(recorded[job], simulated[job])]
    return len(pairs), [f"{case.name}: job {job} started at {real} in Slurm and at {ours} here"
                        for job, real, ours in pairs if real is None or ours is None or abs(real - ours) > SLACK_SECONDS]


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    cases = sorted(path.parent for path in Path(sys.argv[2], "conformance/slurm").glob("*/scenario.ini"))
    if not cases:
        sys.exit(f"{sys.argv[2]} has no conformance/slurm cases")
    results = [compare(sys.argv[1], case) for case in cases]
    starts = sum(count for count, _ in results)
    misses = [miss for _, case_misses in results for miss in case_misses]
    agreed = starts - len(misses)
    print(*misses, f"{agreed} of {starts} starts in {len(cases)} replays within {SLACK_SECONDS} s: {agreed / starts:.1%}",
          sep="\n")
    return 0 if agreed >= LEAST_SHARE * starts else 1


if __name__ == "__main__":
    sys.exit(main())
