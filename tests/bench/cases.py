"""The generated cases of the benchmarks, and how a run is timed."""
import csv
import hashlib
import math
import subprocess
from dataclasses import dataclass
from pathlib import Path

ONLY_SUMMARY = ("--reports", "summary")
GPUS_PER_NODE = 8
MEDIAN_RUNTIME, RUNTIME_SIGMA = 1200, 1.2
# By the nodes of a job and the GPUs of each: the share of jobs.
SIZES = {(1, 1): 0.55, (1, 2): 0.14, (1, 4): 0.12, (1, 8): 0.12, (2, 8): 0.04, (4, 8): 0.02, (8, 8): 0.01}


@dataclass(frozen=True)
class Case:
    policy: str
    jobs: int = 500_000
    nodes: int = 1000
    teams: int = 20
    load: float = 0.85
    elastic: bool = False
    own_memory: bool = False
    own_priority: bool = False


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float
    summary: dict[str, str]

    def for_each_job(self) -> float:
        return self.seconds / int(self.summary["jobs"])

    def for_each_job_or_eviction(self) -> float:
        return self.seconds / (int(self.summary["jobs"]) + int(self.summary["preemptions"]))


def model_text(case: Case) -> str:
    mean_gpu_seconds = (sum(nodes * gpus * share for (nodes, gpus), share in SIZES.items())
                        * MEDIAN_RUNTIME * math.exp(RUNTIME_SIGMA ** 2 / 2))
    per_second = case.load * case.nodes * GPUS_PER_NODE / mean_gpu_seconds
    teams = ", ".join(f"t{team}" for team in range(case.teams))
    priority = "uniform(1, 100000)" if case.own_priority else "choice(1: 3, 2: 6, 3: 1)"
    return "".join(
        f"[workload w{nodes}x{gpus}]\nteam = choice({teams})\npriority = {priority}\n"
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


def time_command(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """CPU seconds and peak bytes: the best of three runs, or of one that takes long. Its output is kept in `printed`."""
    costs: list[tuple[float, float]] = []
    while len(costs) < 3 and sum(seconds for seconds, _ in costs) < 5:
        with (folder / "printed").open("w") as printed:
            subprocess.run(["/usr/bin/time", "-f", "%U %S %M", "-o", folder / "cost", *command], check=True,
                           stdout=printed, stderr=subprocess.DEVNULL)
        user, system, kib = map(float, (folder / "cost").read_text().split())
        costs.append((user + system, kib * 1024))
    return min(costs)


def measure_scenario(program: str, folder: Path, scenario: Path, options: tuple[str, ...] = ONLY_SUMMARY) -> Cost:
    seconds, peak = time_command([program, scenario, "-o", folder / "out", "-j", "1", "--quiet", *options], folder)
    with (folder / "out/summary.csv").open(newline="", encoding="utf-8-sig") as file:
        summary = next(csv.DictReader(file))
    if summary["completed"] != summary["jobs"] and "until =" not in scenario.read_text():
        raise SystemExit(f"{scenario}: not every job completed")
    return Cost(seconds, peak, summary)


def measure(program: str, folder: Path, case: Case, options: tuple[str, ...] = ONLY_SUMMARY) -> Cost:
    (folder / "scenario.ini").write_text(scenario_text(case, trace_of(program, folder, case)))
    return measure_scenario(program, folder, folder / "scenario.ini", options)
