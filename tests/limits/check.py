#!/usr/bin/env python3
"""Input past each stated limit is refused, with its place and cause, under a cap on memory and time.

usage: check.py SIMCLUSTER LIMITS.md
"""
import gzip
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MIB, GIB = 1 << 20, 1 << 30
MOST_MEMORY, MOST_CPU_SECONDS = GIB, 10
JOBS = "submit,runtime\n0,1\n"
SACCT = "JobID|Submit|Elapsed|NCPUS"
BASE = "[trace]\nfile = t.csv\n[instance c]\ncpus = 1\n[nodeset n]\ninstance_types = c\nstatic_node_count = 1\n"
SLURM = "[scheduler]\npolicy = slurm\n"


@dataclass
class Case:
    row: str  # the first cell of its row in the manual
    cause: str
    files: dict[str, str | bytes | int]  # a number is the size of a file that is all one hole
    command: str = "s.ini --quiet"
    place: str = r"\S+(\.ini|\.csv|\.conf|nput)(:\d+)?: "


def scenario(row: str, cause: str, text: str, command: str = "s.ini --quiet") -> Case:
    return Case(row, cause, {"s.ini": BASE + text}, command)


def trace(row: str, cause: str, content: str | bytes | int) -> Case:
    return Case(row, cause, {"t.csv": content})


def imported(row: str, cause: str, content: str) -> Case:
    return Case(row, cause, {"input": content}, "import input")


def numbered(pattern: str, count: int) -> str:
    return "".join(pattern.format(i, i + 1) for i in range(count))


def simulation_cases() -> Iterator[Case]:
    workload = "[workload w{}]\nduration = 365d\narrivals = poisson({}/s)\nruntime = 1\n"
    yield scenario("Jobs", "limit is 100000000", workload.format(0, 4))
    yield scenario("Jobs", "limit is 100000000", workload.format(0, 2) + workload.format(1, 2))
    yield scenario("Nodes", "limit of 1000000 nodes", "max_dynamic_node_count = 1000000\n")
    yield imported("Nodes", "1000000", "ClusterName=c\nNodeName=n[1-2000000000] CPUs=1\nPartitionName=p Nodes=ALL\n")
    yield scenario("Teams", "limit of 100000 teams", numbered("[team t{}]\n", 100_001))
    yield trace("Teams", "more than 100000 teams", "submit,runtime,team\n" + numbered("0,1,t{}\n", 100_001))
    yield Case("Teams", "100000", {"s.ini": BASE + numbered("[team s{}]\n", 60_000),
                                   "t.csv": "submit,runtime,team\n" + numbered("0,1,t{}\n", 60_000)})
    yield scenario("Nodesets", "limit of 10000 nodesets", numbered("[nodeset n{}]\ninstance_types = c\n", 10_000))
    for key, most in ("cpus", 1_000_000), ("memory_gib", 1_000_000), ("gpus", 1024):
        yield scenario("One node", str(most), f"[instance big]\n{key} = {most + 1}\n")
    for column, most in ("tasks", 10**8), ("gpus", 10**6), ("memory_gib", 976_562), ("total_cpus", 10**9):
        yield trace("One job", "past the limit", f"submit,runtime,{column}\n0,1,{most + 1}\n")
    yield scenario("One quota", "limit of about 1e10", "[instance big]\ncpus = 1000\n[team t]\nquota.big = 2e7 instances\n")
    yield scenario("One quota", "from 0 to about 1e10", "[team t]\nquota.c = 2e10 cpus\n")
    yield trace("Simulated time", "1,000 years", "submit,runtime\n0,1001y\n")
    yield trace("Simulated time", "1,000 years", "submit,runtime\n0001-01-01,1\n2025-01-01,1\n")
    yield Case("Simulated time", "1,000 simulated years", {"t.csv": "submit,runtime\n" + "0,600y\n" * 2}, place="")
    yield scenario("Simulated time", "365000d", "boot_time = 1001y\n")
    yield scenario("Runs", "limit is 1000000", "[sweep]\nnodeset.n.weight = 1..1001\nscenario.seed = 1..1000\n")
    yield scenario("Runs", "limit of 1000000", "[sweep]\nscenario.seed = 1..1000000000\n")
    yield scenario("Runs", "limit is 1000000", "[scenario]\nreplications = 500001\n[variant v]\nnodeset.n.weight = 2\n")
    yield scenario("Tuned keys", "limit of 32", numbered("[team t{}]\n", 33) + "[tune]\nminimize = wait_mean\n"
                   + numbered("team.t{}.shares = 1..9\n", 33), "tune s.ini")
    event = "[event e{0}]\nat = {1}\nteam.t0.borrow_limit = 1\n"
    yield scenario("Events", "too many events", "[team t0]\n" + numbered(event, 10_001))
    yield scenario("Events", "too many events", numbered("[team t{}]\n", 5000) + numbered(event, 1000))
    yield scenario("Depth of cohorts", "limit of 100", numbered("[cohort c{}]\nparent = c{}\n", 100))


def file_cases() -> Iterator[Case]:
    yield trace("Trace", "limit of 64 GiB", 64 * GIB + 1)
    blank_lines = gzip.compress(b"\n" * 16 * MIB) * 1024
    yield trace("Expansion", "500 times", gzip.compress(JOBS.encode()) + blank_lines)
    yield Case("Expansion", "500 times", {"s.ini": blank_lines})
    yield Case("Expansion", "500 times", {"input": gzip.compress(b"apiVersion: v1\nkind: List") + blank_lines}, "import input")
    yield trace("Line of a trace", "limit of 1 MiB", JOBS + "1" * (MIB + 1))
    yield trace("Line of a trace", "quote opens here", JOBS + '0,"1\n' + "0,1\n" * MIB)
    yield trace("Cells of a row", "limit of 16384", JOBS + "0,1" + "," * 16383)
    yield trace("Cells of a row", "256 columns", SACCT + numbered("|c{}", 253))
    yield trace("Record of `sacct --json`", "limit of 16 MiB", '{"jobs": [{"name": "' + "x" * 16 * MIB + '"}]}')
    yield scenario("Scenario", "limit of 64 MiB", (";" * 1023 + "\n") * 65536)
    yield scenario("Scenario", "limit of 200000 sections", numbered("[variant v{}]\n", 200_000))
    yield scenario("Line of a scenario", "limit of 65535 bytes", ";" * 65536)
    yield scenario("Line of a scenario", "limit of 1000 bytes", "k" * 1001 + " = 1")
    yield scenario("Line of a scenario", "limit of 255 bytes", f"[team {'t' * 256}]")
    include = "[scenario]\ninclude = {}.ini\n"
    yield Case("Depth of includes", "limit of 16", {"s.ini": BASE + include.format(1), "17.ini": "",
                                                    **{f"{i}.ini": include.format(i + 1) for i in range(1, 17)}})
    yield Case("Depth of includes", "16", {"0.conf": "ClusterName=c\nInclude 1.conf\n", "17.conf": "",
                                           **{f"{i}.conf": f"Include {i + 1}.conf\n" for i in range(1, 17)}},
               "import 0.conf")
    yield imported("JSON or YAML file", "limit of 128 MiB", '{"a": "' + "x" * 128 * MIB + '"}')
    yield imported("JSON or YAML file", "5000000 values", '{"a": [' + "0," * 5_000_000 + "0]}")
    yield imported("JSON or YAML file", "5000000 values", '{"a": [' + "{}," * 40_000_000 + "0]}")
    yield imported("JSON or YAML file", "5000000 values",
                   "kind: List\na0: &a0 x\n" + numbered("a{1}: &a{1} [*a{0}, *a{0}, *a{0}, *a{0}]\n", 40))
    yield imported("Depth of JSON or YAML", "100 deep", '{"a":' * MIB)
    yield imported("Depth of JSON or YAML", "100 deep", "kind: List\nitems: " + "[" * MIB)
    yield trace("Depth of JSON or YAML", "dep", '{"jobs": [' + '{"a":' * MIB)


def cycle_cases() -> Iterator[Case]:
    yield Case("Includes", "cycle", {"s.ini": BASE + "[scenario]\ninclude = b.ini\n",
                                     "b.ini": "[scenario]\ninclude = ./s.ini\n"})
    yield Case("Includes", "cycle", {"a.conf": "ClusterName=c\nInclude b.conf\n", "b.conf": "Include ./a.conf\n"},
               "import a.conf")
    yield scenario("Cohorts", "cycle", "[cohort a]\nparent = b\n[cohort b]\nparent = a\n")
    yield scenario("Accounts", "cycle", SLURM + numbered("[team t{}]\nparent = t{}\n", 50_000)
                   + "[team t50000]\nparent = t0\n")
    yield scenario("QOS", "cycle", SLURM + "[qos a]\npreempt = b\n[qos b]\npreempt = a\n")
    yield trace("Dependencies", "cycle", "id,submit,runtime,after\n" + numbered("{},0,1,{}\n", 10**6) + "1000000,0,1,0\n")
    yield imported("YAML aliases", "cycle", "kind: List\nitems: &a [*a]\n")


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))


def fault_in(case: Case, simcluster: str) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {"s.ini": BASE, "t.csv": JOBS, **case.files}.items():
            with (Path(folder) / name).open("wb") as file:
                if isinstance(content, int):
                    file.truncate(content)
                else:
                    file.write(content.encode() if isinstance(content, str) else content)
        result = subprocess.run([simcluster, *case.command.split()], cwd=folder, capture_output=True, text=True,
                                errors="replace", preexec_fn=cap, check=False)
    placed = re.search(rf"^{case.place}.*{re.escape(case.cause)}", result.stderr, re.MULTILINE)
    if result.returncode == 2 and placed:
        return None
    return f"{case.row}: expected a refusal with {case.cause!r}, got status {result.returncode}: {result.stderr[-300:]}"


def main() -> int:
    rows = set(re.findall(r"^\| (.+?) \|", Path(sys.argv[2]).read_text(), re.MULTILINE)) - {"What"}
    tried, faults = [], []
    for cases in simulation_cases, file_cases, cycle_cases:
        for case in cases():
            tried.append(case.row)
            faults.append(fault_in(case, sys.argv[1]))
    faults += [f"{row}: not both in the manual and among the cases" for row in sorted(rows ^ set(tried))]
    print("\n".join(filter(None, faults)) or f"limits: {len(tried)} refusals, for {len(rows)} limits and cycles")
    return int(any(faults))


if __name__ == "__main__":
    sys.exit(main())
