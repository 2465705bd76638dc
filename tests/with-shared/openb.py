#!/usr/bin/env python3
"""least_fragmentation allocates at least 95% of the GPUs of Alibaba's openb cluster.

Pods are drawn at random until they ask for 130% of the GPUs, and none leaves. Only the nodes with GPUs take part.

usage: openb.py SIMCLUSTER SHARED [SEEDS]
"""
import csv
import gzip
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

DEMAND = 1.3
LEAST_SHARE = 0.95
PLACEMENTS = ("least_fragmentation", "pack", "first_fit", "spread")
# All pods end together, so that one which fits is never held back for one which does not.
END = 1_000_000

Row = dict[str, str]


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", newline="") as file:
        return list(csv.DictReader(file))


def gpus_of(pod: Row) -> float:
    return int(pod["num_gpu"]) * int(pod["gpu_milli"]) / 1000


def scenario_text(nodes: list[Row]) -> str:
    kinds = Counter((node["cpu_milli"], node["memory_mib"], node["gpu"], node["model"]) for node in nodes)
    text = f"[scenario]\nuntil = {END - 1}\n[trace]\nfile = pods.csv\n[scheduler]\npolicy = easy\n"
    for number, ((cpu_milli, mib, gpus, model), count) in enumerate(sorted(kinds.items())):
        text += (f"[instance t{number}]\ncpus = {int(cpu_milli) / 1000}\nmemory_gib = {mib}Mi\ngpus = {gpus}\n"
                 f"gpu_model = {model}\nprice = 1\n"
                 f"[nodeset n{number:02}]\ninstance_types = t{number}\nstatic_node_count = {count}\n")
    return text + "".join(f"[variant {name}]\nscheduler.placement = {name}\n" for name in PLACEMENTS)


def draw(pods: list[Row], capacity: int, seed: int) -> list[Row]:
    source = random.Random(seed)
    drawn: list[Row] = []
    asked = 0.0
    while asked < DEMAND * capacity:
        drawn.append(source.choice(pods))
        asked += gpus_of(drawn[-1])
    return drawn


def allocated_gpus(program: str, folder: Path, drawn: list[Row]) -> dict[str, float]:
    (folder / "pods.csv").write_text("id,submit,runtime,gpus,cpus,memory_gib\n" + "".join(
        f"{at},{at},{END - at},{gpus_of(pod)},{int(pod['cpu_milli']) / 1000},{pod['memory_mib']}Mi\n"
        for at, pod in enumerate(drawn)))
    subprocess.run([program, folder / "scenario.ini", "-o", folder / "out", "--reports", "runs", "--quiet"], check=True)
    gpus: dict[str, float] = defaultdict(float)
    with (folder / "out/runs.csv").open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            gpus[row["variant"]] += gpus_of(drawn[int(row["id"])])
    return gpus


def main() -> int:
    program, traces = sys.argv[1], Path(sys.argv[2]) / "traces"
    seeds = range(1, 1 + (int(sys.argv[3]) if len(sys.argv) > 3 else 10))
    nodes = [node for node in read_rows(traces / "openb_node_list_all_node.csv.gz") if int(node["gpu"])]
    pods = read_rows(traces / "openb_pod_list_default.csv.gz")
    capacity = sum(int(node["gpu"]) for node in nodes)
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "scenario.ini").write_text(scenario_text(nodes))
        runs = [allocated_gpus(program, Path(scratch), draw(pods, capacity, seed)) for seed in seeds]
    shares = {name: [run[name] / capacity for run in runs] for name in PLACEMENTS}
    for name, values in shares.items():
        print(f"{name:20} {statistics.mean(values):.2%} of {capacity} GPUs ({min(values):.2%} to {max(values):.2%})")
    return int(statistics.mean(shares["least_fragmentation"]) < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
