#!/usr/bin/env python3
"""The slurm policy against real Slurm: starts in recorded replays, sshare's factors, and docs/from-sacct.md's example.

usage: slurm.py SIMCLUSTER SHARED
"""
import csv
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

SLACK_SECONDS = 5
LEAST_SHARE = 0.97
PAGE = Path(__file__).resolve().parents[2] / "docs/from-sacct.md"


def run(program: str, *arguments: str | Path) -> str:
    done = subprocess.run([program, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def rows(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def starts_by_job(path: Path) -> dict[str, list[float]]:
    starts: dict[str, list[float]] = defaultdict(list)
    for row in rows(path):
        starts[row["id"]].append(float(row["start"]))
    return starts


def compare(program: str, case: Path) -> tuple[int, list[str]]:
    """The number of starts, and the misses. A start that only one side has is a miss."""
    with tempfile.TemporaryDirectory() as scratch:
        run(program, case / "scenario.ini", "-o", scratch, "--reports", "runs")
        simulated = starts_by_job(Path(scratch) / "runs.csv")
    recorded = starts_by_job(case / "expected.runs.csv")
    pairs = [(job, real, ours) for job in recorded | simulated for real, ours in zip_longest(recorded[job], simulated[job])]
    return len(pairs), [f"{case.name}: job {job} started at {real} in Slurm and at {ours} here"
                        for job, real, ours in pairs if real is None or ours is None or abs(real - ours) > SLACK_SECONDS]


def starts_agree(program: str, shared: Path) -> bool:
    cases = sorted(path.parent for path in (shared / "conformance/slurm").glob("*/scenario.ini"))
    if not cases:
        sys.exit(f"{shared} has no conformance/slurm cases")
    results = [compare(program, case) for case in cases]
    starts = sum(count for count, _ in results)
    misses = [miss for _, case_misses in results for miss in case_misses]
    agreed = starts - len(misses)
    print(*misses, f"{agreed} of {starts} starts in {len(cases)} replays within {SLACK_SECONDS} s: {agreed / starts:.1%}",
          sep="\n")
    return agreed >= LEAST_SHARE * starts


def factors_agree(program: str, shared: Path, scratch: Path) -> bool:
    site = shared / "samples/slurm/site"
    files = ("slurm.conf", "gres.conf", "sacctmgr-dump.cfg", "sacctmgr-qos.psv", "sacct-full-X-duplicates.psv")
    (scratch / "site.ini").write_text(run(program, "import", *(site / name for name in files)))
    run(program, scratch / "site.ini", "--variant", "base", "-o", scratch / "site")
    ours = {(row["team"], row["user"]): float(row["fair_share"]) for row in rows(scratch / "site/users.csv")}
    real = {(row["Account"].strip(), row["User"]): float(row["FairShare"])
            for row in rows(site / "sshare.psv", "|") if row["User"] not in ("", "root")}
    print(f"{len(ours.items() & real.items())} of {len(real)} users have sshare's fair-share factor")
    return ours == real


def example_holds(program: str, shared: Path, scratch: Path) -> bool:
    page = PAGE.read_text()
    variants, example = re.findall(r"```ini\n(.*?)```", page, re.DOTALL)
    example = example.replace("slurm_acct.out", str(shared / "traces/sacct_micro_cluster.log.gz"))
    (scratch / "example.ini").write_text(example)
    verdicts = [run(program, "validate", scratch / "example.ini", *options) for options in
                ((), ("--set", "slurm.PriorityType=priority/basic"), ("--set", "scheduler.policy=easy"))]
    waits = [re.findall(r"mean (.+?) for a recorded (.+?), p95 (.+?) for (.+)", verdict)[0] for verdict in verdicts]
    close = [re.findall(r"(\d+%) of jobs are within", verdict)[0] for verdict in verdicts]
    (scratch / "study.ini").write_text(variants.replace("[scenario]\n", "[scenario]\ninclude = example.ini\n"))
    study = " ".join(run(program, scratch / "study.ini", "-o", scratch / "study").split())
    changes = re.findall(r"the mean wait from [^(]+\((.+?)\)", study)
    figures = [" | ".join([waits[0][1], *(wait[0] for wait in waits)]),
               " | ".join([waits[0][3], *(wait[2] for wait in waits)]), " | ".join(close), changes[0], changes[1]]
    for figure in figures:
        print(f"{figure}: {'as in' if figure in page else 'NOT IN'} {PAGE.name}")
    return all(figure in page for figure in figures)


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    program, shared = sys.argv[1], Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        return int(not all([starts_agree(program, shared), factors_agree(program, shared, Path(scratch)),
                            example_holds(program, shared, Path(scratch))]))


if __name__ == "__main__":
    sys.exit(main())
