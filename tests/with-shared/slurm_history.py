#!/usr/bin/env python3
"""A real Slurm's history and live queue, imported with no edits: its totals, its starts and its priorities.

usage: slurm_history.py SIMCLUSTER SHARED
"""
import csv
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from datetime import datetime
from itertools import zip_longest
from pathlib import Path

SLACK_SECONDS = 5
LEAST_STARTS = 27
TOTALS = ("jobs 31 ", "recorded runs 30 ", "cancelled 2 ", "CPU-seconds 15264 ", "GPU-seconds 960 ",
          "seconds waited 3378 from Submit", "seconds waited 1689 from Eligible")
QUEUES = ("scontrol-job-oneline.txt", "squeue.json", "squeue-all.psv")
# Slurm's last tick was at 11:35:00, and the listings are of 11:35:07. Ten minutes of age are worth 1,000 points.
POINTS_SINCE_TICK = 7 * 1000 / 600


def run(*arguments: str | Path) -> str:
    done = subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def imported(scenario: Path, *arguments: str | Path) -> Path:
    scenario.write_text(run("import", *arguments))
    return scenario


def figure(stats: str, name: str) -> float:
    found = re.search(rf"^ *{name} +([\d.]+)", stats, re.MULTILINE)
    return float(found[1]) if found else 0


def totals_hold(history: Path) -> bool:
    stats = run("trace", "stats", history)
    wrong = [f"{line} is missing" for line in TOTALS if line not in " ".join(stats.split())]
    print(*wrong, f"{len(TOTALS) - len(wrong)} of {len(TOTALS)} totals as recorded", sep="\n")
    return not wrong


def recorded_starts(sample: Path, zero: datetime) -> dict[str, list[float]]:
    """The columns up to Start come before the constraint whose bar is not escaped."""
    with (sample / "sacct.psv").open() as file:
        rows = list(csv.DictReader(file, delimiter="|"))
    starts: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        if not row["State"].startswith("CANCELLED"):
            starts[row["JobID"]].append((datetime.fromisoformat(row["Start"]) - zero).total_seconds())
    return starts


def starts_agree(sample: Path, history: Path) -> bool:
    results = history.parent / "results"
    run(history, "--variant", "base", "--reports", "runs", "-o", results)
    ours: dict[str, list[float]] = defaultdict(list)
    with (results / "runs.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            ours[row["id"]].append(float(row["start"]))
    zero = datetime.fromisoformat(re.findall(r"^history_start = (.*)", history.read_text(), re.MULTILINE)[0])
    pairs = [(job, real, own) for job, starts in recorded_starts(sample, zero).items()
             for real, own in zip_longest(starts, ours[job])]
    misses = [f"job {job} started at {real} in Slurm and at {own} here" for job, real, own in pairs
              if real is None or own is None or abs(real - own) > SLACK_SECONDS]
    print(*misses, f"{len(pairs) - len(misses)} of {len(pairs)} starts within {SLACK_SECONDS} s", sep="\n")
    return len(pairs) - len(misses) >= LEAST_STARTS


def queue_is_whole(sample: Path, listing: str, scratch: Path) -> bool:
    stats = run("trace", "stats", imported(scratch / "queue.ini", sample / "slurm.conf", sample / listing))
    running, jobs = figure(stats, "running at start"), figure(stats, "jobs")
    print(f"{listing}: {running:.0f} jobs run and {jobs - running:.0f} wait")
    return (running, jobs - running) == (5, 17)


def priorities_agree(sample: Path, now: Path) -> bool:
    rows = [line.split() for line in (sample / "sprio.txt").read_text().splitlines()[1:]]
    real = {"8_4" if row[0] == "8" else row[0]: int(row[2]) for row in rows}
    agreed = 0
    for job, priority in real.items():
        story = " ".join(run("explain", now, job, "--variant", "base").split())
        found = re.search(r"priority (?:is |of )?([\d,]+)", story)
        ours = int(found[1].replace(",", "")) if found else None
        if ours is not None and abs(ours - POINTS_SINCE_TICK - priority) < 2:
            agreed += 1
        else:
            print(f"job {job} has the priority {priority} in sprio and {ours} here")
    print(f"{agreed} of {len(real)} priorities are sprio's, plus the age since its last tick")
    return agreed == len(real)


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sample = Path(sys.argv[2]).resolve() / "samples/slurm/calendar"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        history, now = imported(scratch / "history.ini", sample), imported(scratch / "now.ini", "--now", sample)
        return int(not all([totals_hold(history), starts_agree(sample, history),
                            *(queue_is_whole(sample, listing, scratch) for listing in QUEUES), priorities_agree(sample, now)]))


if __name__ == "__main__":
    sys.exit(main())
