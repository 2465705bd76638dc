#!/usr/bin/env python3
"""`validate` on the KTH log gives the recorded waits as read here, and the figures that docs/validate.md states.

usage: validate.py SIMCLUSTER SHARED
"""
import csv
import gzip
import math
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/validate.md"
POLICIES = ("easy", "conservative", "fcfs")
# A row of the page's table, and where the same figure stands in the verdict.
FIGURES = {
    "Mean wait": r"mean (.+?) for a recorded",
    "p95 wait": r", p95 (.+?) for",
    "Pairs of job sizes in order": r"pairs of sizes \((\d+%)",
    "Pairs of weeks in order": r"pairs of weeks \((\d+%)",
    "Pairs of teams in order": r"pairs of teams \((\d+%)",
    "Jobs with a close wait": r"(\d+%) of jobs are within",
}


def validate(program: str, scenario: Path, *options: str) -> str:
    return subprocess.run([program, "validate", scenario, *options], check=True, stdout=subprocess.PIPE, text=True).stdout


def recorded_mean(log: Path) -> float:
    with gzip.open(log, "rt") as file:
        rows = [line.split() for line in file if not line.startswith(";")]
    return statistics.fmean(float(row[2]) for row in rows if float(row[3]) >= 1)


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    program, log = sys.argv[1], Path(sys.argv[2], "traces/KTH-SP2-1996.swf.gz").resolve()
    page = PAGE.read_text()
    with tempfile.TemporaryDirectory() as scratch:
        scenario = Path(scratch, "kth.ini")
        scenario.write_text(page.split("```ini\n")[1].split("```")[0].replace(log.name, str(log)))
        overall = next(csv.DictReader(validate(program, scenario, "--csv").splitlines()))
        verdicts = [validate(program, scenario, "--set", f"scheduler.policy={policy}") for policy in POLICIES]
    faults = []
    if not math.isclose(float(overall["recorded_mean"]), recorded_mean(log), rel_tol=1e-6):
        faults.append(f"the recorded mean is {recorded_mean(log)}, not {overall['recorded_mean']}")
    for name, pattern in FIGURES.items():
        cells = " | ".join(re.findall(pattern, verdict)[0] for verdict in verdicts)
        if not re.search(rf"^\| {name} \|[^|]*\| {cells} \|$", page, re.MULTILINE):
            faults.append(f"{PAGE.name}: the row {name} should end in {cells}")
    print(*faults or ["validate on KTH gives the figures of the manual"], sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
