#!/usr/bin/env python3
"""`divide` on the Philly trace: eleven teams, 1,600 GPUs, load 2. docs/planning.md quotes what this prints.

usage: divide.py SIMCLUSTER SHARED
"""
import csv
import gzip
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

SIMCLUSTER, TRACE = sys.argv[1], Path(sys.argv[2]).resolve() / "traces/philly.csv.gz"
GPUS, TEAMS, WAIT_TO_BEAT, MIDDLE = 1600, 11, 6358, "2017-11-04"


def write_scenario(work: Path, strategy: str) -> Path:
    with gzip.open(TRACE, "rt") as file:
        rows = list(csv.DictReader(file))
    hours = Counter()
    for row in rows:
        hours[row["cluster"]] += float(row["gpu_time"])
    teams = dict(hours.most_common(TEAMS))
    with (work / "jobs.csv").open("w") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(row for row in rows if row["cluster"] in teams)
    text = ("[trace]\nfile = jobs.csv\nload = 2\n[instance g]\ngpus = 8\ncpus = 64\n"
            f"[nodeset n]\ninstance_types = g\nstatic_node_count = {GPUS // 8}\n")
    for team, own in teams.items():
        text += f"[team {team}]\nquota.g = {100 * own / sum(teams.values()):.6f}%\nstrategy = {strategy}\n"
    scenario = work / f"{strategy}.ini"
    scenario.write_text(text + f"[tune]\nminimize = wait_mean\ndivide.g = {GPUS} gpus step 8\n")
    return scenario


def measured(scenario: Path, *options: str) -> dict[str, str]:
    out = scenario.with_name("out")
    subprocess.run([SIMCLUSTER, scenario, "-q", "-o", out, "--reports", "summary", *options], check=True, capture_output=True)
    with (out / "summary.csv").open() as file:
        return next(csv.DictReader(file))


def tuned(scenario: Path, *options: str) -> Path:
    subprocess.run([SIMCLUSTER, "tune", scenario, "-q", "-o", scenario.with_suffix(""), *options], check=True, capture_output=True)
    return scenario.with_suffix("") / "tuned.ini"


def describe(row: dict[str, str]) -> str:
    return f"{float(row['wait_mean']):.1f} s with {row['rejected']} jobs rejected"


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        alone = write_scenario(Path(folder), "dont_lend")
        after = measured(tuned(alone))
        print(f"no lending: in proportion to work {describe(measured(alone))}, divided {describe(after)}")
        lending = write_scenario(Path(folder), "lend_and_borrow")
        unseen = ("--set", f"trace.from={MIDDLE}")
        winner = tuned(lending, "--set", f"trace.to={MIDDLE}")
        print(f"lending, on the weeks from {MIDDLE}: in proportion to work {describe(measured(lending, *unseen))}, "
              f"divided {describe(measured(winner, '--set', 'trace.to=', *unseen))}")
    return int(round(float(after["wait_mean"])) > WAIT_TO_BEAT or after["rejected"] != "0")


sys.exit(main())
