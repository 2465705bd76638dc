#!/usr/bin/env python3
"""Four public logs under easy have the mean wait that the yardstick's bare loop gives.

usage: logs.py SIMCLUSTER SHARED [--timed]     --timed also holds the CPU time to 3 times the loop's
"""
import csv
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_TIMES_THE_FLOOR = 3
# The log, its nodes, and the processors of each.
LOGS = (("RICC-2010-2", 1024, 8), ("SDSC-BLUE-easy-replay", 144, 8), ("LCG-2005", 24515, 1),
        ("CEA-Curie-easy-replay", 5040, 16))


def cpu_seconds(command: list[str | Path], output: Path) -> float:
    with output.open("w") as sink:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=sink).pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return usage.ru_utime + usage.ru_stime


def column(path: Path, name: str) -> list[float]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return [float(row[name]) for row in csv.DictReader(file)]


def main() -> int:
    program, shared, timed = sys.argv[1], Path(sys.argv[2]), "--timed" in sys.argv
    sys.dont_write_bytecode = True
    sys.path.append(str(shared / "bench"))
    clean_jobs = importlib.import_module("workloads").clean_jobs
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        subprocess.run(["cc", "-O2", "-o", work / "floor", shared / "bench/floor.c"], check=True)
        for log, nodes, cpus in LOGS:
            jobs = clean_jobs(shared / f"traces/{log}.swf.gz", nodes * cpus)
            (work / "jobs.swf").write_text("".join(
                f"{job} {submit} -1 {runtime} {width} -1 -1 {width} {limit} -1 1 1 1 -1 -1 -1 -1 -1\n"
                for submit, job, runtime, width, limit in jobs))
            (work / "scenario.ini").write_text(
                f"[trace]\nfile = jobs.swf\n[instance cpu]\ncpus = {cpus}\nmemory_gib = 4\nprice = 1\n"
                f"[nodeset n]\ninstance_types = cpu\nstatic_node_count = {nodes}\n[scheduler]\npolicy = easy\n")
            repeats = range(7 if timed else 1)
            floor = min(cpu_seconds([work / "floor", str(nodes * cpus), work / "jobs.swf"], work / "starts.csv")
                        for _ in repeats)
            own = min(cpu_seconds([program, work / "scenario.ini", "-o", work / "out", "--quiet", "-j", "1",
                                   "--reports", "summary"], work / "stdout") for _ in repeats)
            expected = (sum(column(work / "starts.csv", "start")) - sum(job[0] for job in jobs)) / len(jobs)
            wait = column(work / "out/summary.csv", "wait_mean")[0]
            failed |= abs(wait - expected) > 0.01 or (timed and own > MOST_TIMES_THE_FLOOR * floor)
            print(f"{log:24} mean wait {wait:.2f} s, the loop's {expected:.2f} s"
                  + f"; {own:.3f} s of CPU, {own / floor:.2f} times the loop's" * timed)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
