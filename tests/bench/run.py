#!/usr/bin/env python3
"""The headline ratios; then CPU time and peak memory for each job, as jobs, nodes, teams and queue depth grow.

usage: run.py SIMCLUSTER BARE_LOOP FOLDER [TABLE...]     the traces are generated once, into FOLDER
"""
import sys
from dataclasses import replace
from pathlib import Path

sys.dont_write_bytecode = True
from cases import Case, measure
from ratios import print_ratios

# A run that is ten times the size may cost this many times as much for each job.
MOST_GROWTH = 2


def tables() -> dict[str, list[list[Case]]]:
    """Each row is one case as it grows."""
    usual = [Case(policy) for policy in ("easy", "quota", "slurm")]
    tenth = [Case(policy, 1_000_000, 10_000, 100, elastic=elastic)
             for policy in ("easy", "quota", "slurm") for elastic in (False, True)]
    return {
        "jobs": [[replace(case, jobs=jobs) for jobs in (200_000, 2_000_000)] for case in usual],
        "nodes": [[replace(case, nodes=nodes) for nodes in (200, 20_000)] for case in usual],
        "teams": [[replace(case, nodes=4000, teams=teams) for teams in (10, 1000)] for case in usual],
        "load": [[replace(case, jobs=100_000, load=load) for load in (0.85, 1.3)] for case in usual],
        "shapes": [[replace(case, jobs=20_000, nodes=32, teams=4, load=1.3, own_memory=own) for own in (False, True)]
                   for case in usual],
        "scale": [[case, replace(case, jobs=10_000_000, nodes=100_000, teams=1000)] for case in tenth],
    }


def print_table(program: str, folder: Path, name: str) -> bool:
    """Returns whether a cost grows by more than it may."""
    missed = False
    print(f"\n{name:16}{'jobs':>11}{'nodes':>8}{'teams':>6}{'load':>6}{'µs a job':>10}{'bytes a job':>13}")
    for row in tables()[name]:
        figures = []
        for case in row:
            cost = measure(program, folder, case)
            microseconds, peak = cost.for_each_job() * 1e6, cost.peak_bytes / int(cost.summary["jobs"])
            figures.append((microseconds, peak))
            label = case.policy + ", elastic" * case.elastic + ", shapes" * case.own_memory
            print(f"{label:16}{case.jobs:11,}{case.nodes:8,}{case.teams:6,}{case.load:6}{microseconds:10.2f}{peak:13.0f}",
                  flush=True)
        if name == "scale" and any(large > MOST_GROWTH * small for small, large in zip(*figures)):
            print(f"MISSED: more than {MOST_GROWTH} times as much for each job")
            missed = True
    return missed


def main() -> int:
    names = ["ratios", *tables()]
    if len(sys.argv) < 4 or not set(sys.argv[4:]) <= set(names):
        sys.exit(f"{__doc__}tables: {' '.join(names)}")
    program, bare_loop, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    missed = False
    for name in sys.argv[4:] or names:
        if name == "ratios":
            print_ratios(program, bare_loop, folder)
        else:
            missed |= print_table(program, folder, name)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
