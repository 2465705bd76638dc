#!/usr/bin/env python3
"""CPU time and peak memory for each job, and how they grow with jobs, nodes, teams and queue depth.

usage: run.py SIMCLUSTER FOLDER [TABLE...]     the traces are generated once, into FOLDER
"""
import csv
import hashlib
import math
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

GPUS_PER_NODE = 8
MEDIAN_RUNTIME, RUNTIME_SIGMA = 1200, 1.2
# By the nodes of a job and the GPUs of each: the share of jobs.
SIZES = {(1, 1): 0.55, (1, 2): 0.14, (1, 4): 0.12, (1, 8): 0.12, (2, 8): 0.04, (4, 8): 0.02, (8, 8): 0.01}
# A run that is ten times the size may cost this many times as much for each job.
MOST_GROWTH = 2


@dataclass(frozen=True)
class Case:
    policy: str
    jobs: int = 500_000
    nodes: int = 1000
    teams: int = 20
    load: float = 0.85
    elastic: bool = False
    own_memory: bool = False


@dataclass(frozen=True)
class Cost:
    microseconds: float
    peak_bytes: float


def model_text(case: Case) -> str:
    mean_gpu_seconds = (sum(nodes * gpus * share for (nodes, gpus), share in SIZES.items())
                        * MEDIAN_RUNTIME * math.exp(RUNTIME_SIGMA ** 2 / 2))
    per_second = case.load * case.nodes * GPUS_PER_NODE / mean_gpu_seconds
    teams = ", ".join(f"t{team}" for team in range(case.teams))
    return "".join(
        f"[workload w{nodes}x{gpus}]\nteam = choice({teams})\npriority = choice(1: 3, 2: 6, 3: 1)\n"
        f"duration = {round(case.jobs / per_second)}\narrivals = poisson({per_second * share:.9f}/s)\n"
        f"runtime = clamp(lognormal({MEDIAN_RUNTIME}, {RUNTIME_SIGMA}), 1, 2d)\noverestimate = uniform(1.1, 3)\n"
        f"resolution = 1s\nnodes = {nodes}\ngpus = {gpus}\ncpus = {12 * gpus}\n"
        f"memory_gib = {f'uniform(1, {96 * gpus})' if case.own_memory else 96 * gpus}\n"
        for (nodes, gpus), share in SIZES.items())


def trace_of(program: str, folder: Path, case: Case) -> Path:
    model = model_text(case)
    trace = folder / f"{hashlib.sha256(model.encode()).hexdigest()[:12]}.csv"
    if not trace.exists():
        trace.with_suffix(".ini").write_text(model)
        subprocess.run([program, "trace", "generate", trace.with_suffix(".ini"), "-o", trace], check=True,
                       stderr=subprocess.DEVNULL)
    return trace


def scenario_text(case: Case, trace: Path) -> str:
    dynamic = case.nodes // 2 if case.elastic else 0
    # Without checkpoints, quotas on a full cluster end in a storm.
    return (f"[trace]\nfile = {trace.name}\ndefault.checkpoint = 10m\n"
            f"[scheduler]\npolicy = {case.policy}\neviction_storm_limit = 0\n"
            f"[instance box]\ncpus = 96\nmemory_gib = 768\ngpus = {GPUS_PER_NODE}\nprice = 1\n"
            f"[nodeset n]\ninstance_types = box\nstatic_node_count = {case.nodes - dynamic}\n"
            + f"max_dynamic_node_count = {dynamic}\nmtbf = 30d\n" * case.elastic
            + "[slurm]\nPriorityType = priority/multifactor\nPriorityWeightFairshare = 10000\nPriorityWeightAge = 1000\n"
            + "".join(f"[team t{team}]\nquota.box = {case.nodes * GPUS_PER_NODE // case.teams} gpus\n"
                      "borrow_limit = 200\n" for team in range(case.teams)))


def measure(program: str, folder: Path, case: Case) -> Cost:
    """The best of three runs, or of one that takes long."""
    (folder / "scenario.ini").write_text(scenario_text(case, trace_of(program, folder, case)))
    costs: list[tuple[float, float]] = []
    while len(costs) < 3 and sum(seconds for seconds, _ in costs) < 5:
        subprocess.run(["/usr/bin/time", "-f", "%U %S %M", "-o", folder / "cost", program, folder / "scenario.ini",
                        "-o", folder / "out", "-j", "1", "--reports", "summary", "--quiet"], check=True,
                       stderr=subprocess.DEVNULL)
        user, system, kib = map(float, (folder / "cost").read_text().split())
        costs.append((user + system, kib * 1024))
    with (folder / "out/summary.csv").open(newline="", encoding="utf-8-sig") as file:
        summary = next(csv.DictReader(file))
    if summary["completed"] != summary["jobs"]:
        sys.exit(f"{case}: not every job completed")
    seconds, peak = min(costs)
    return Cost(seconds * 1e6 / int(summary["jobs"]), peak / int(summary["jobs"]))


def tables() -> dict[str, list[list[Case]]]:
    """Each row is one case as it grows."""
    usual = [Case(policy) for policy in ("easy", "quota", "slurm")]
    tenth = [Case(policy, 1_000_000, 10_000, 100, elastic=elastic)
             for policy in ("easy", "quota") for elastic in (False, True)]
    return {
        "jobs": [[replace(case, jobs=jobs) for jobs in (200_000, 2_000_000)] for case in usual],
        "nodes": [[replace(case, nodes=nodes) for nodes in (200, 20_000)] for case in usual],
        "teams": [[replace(case, nodes=4000, teams=teams) for teams in (10, 1000)] for case in usual],
        "load": [[replace(case, jobs=100_000, load=load) for load in (0.85, 1.3)] for case in usual],
        "shapes": [[replace(case, jobs=20_000, nodes=32, teams=4, load=1.3, own_memory=own) for own in (False, True)]
                   for case in usual[:2]],
        "scale": [[case, replace(case, jobs=10_000_000, nodes=100_000, teams=1000)] for case in tenth],
    }


def main() -> int:
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(tables()):
        sys.exit(f"{__doc__}tables: {' '.join(tables())}")
    program, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    missed = False
    for name in sys.argv[3:] or tables():
        print(f"\n{name:16}{'jobs':>11}{'nodes':>8}{'teams':>6}{'load':>6}{'µs a job':>10}{'bytes a job':>13}")
        for row in tables()[name]:
            costs = [measure(program, folder, case) for case in row]
            for case, cost in zip(row, costs):
                print(f"{case.policy + ', elastic' * case.elastic + ', shapes' * case.own_memory:16}{case.jobs:11,}{case.nodes:8,}{case.teams:6,}"
                      f"{case.load:6}{cost.microseconds:10.2f}{cost.peak_bytes:13.0f}", flush=True)
            if name == "scale" and max(costs[1].microseconds / costs[0].microseconds,
                                       costs[1].peak_bytes / costs[0].peak_bytes) > MOST_GROWTH:
                print(f"MISSED: more than {MOST_GROWTH} times as much for each job")
                missed = True
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
