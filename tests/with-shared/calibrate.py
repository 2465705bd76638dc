#!/usr/bin/env python3
"""Five public logs, calibrated, come close to their recorded waits on the half that the fit did not see.

usage: calibrate.py SIMCLUSTER SHARED
"""
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

# The log, its processors, and the bounds on simulated ÷ recorded mean wait.
LOGS = (("KTH-SP2-1996", 100, 0.52, 1.5), ("CTC-SP2-1996-3.1-cln", 338, 0.56, 1.5),
        ("SDSC-SP2-1998-4.2-cln", 128, 0.68, 1.5), ("HPC2N-2002-2.2-cln", 240, 0.65, 1.5),
        ("RICC-2010-2", 8192, 0.5, 2))
P95_FACTOR = 2
# docs/calibrate.md says so. The check fails once that is no longer true.
MISSES_P95 = {"RICC-2010-2"}
CORRELATION_ALLOWANCE = 0.05


def before_and_after(account: str, measure: str) -> list[float]:
    """The first row of a measure is that of the second half."""
    row = next(line for line in account.splitlines() if line.strip().startswith(measure))
    return [float(number) for number in re.findall(r"-?\d+\.\d+", row)[-2:]]


def main() -> int:
    program, shared = sys.argv[1], Path(sys.argv[2]).resolve()
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        scenario = Path(scratch) / "site.ini"
        for log, processors, least, most in LOGS:
            scenario.write_text(
                f"[trace]\nfile = {shared}/traces/{log}.swf.gz\n[instance cpu]\ncpus = 1\nmemory_gib = 4\n"
                f"[nodeset n]\ninstance_types = cpu\nstatic_node_count = {processors}\n[scheduler]\npolicy = easy\n")
            used = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
            account = subprocess.run([program, "calibrate", scenario], capture_output=True, text=True, check=True).stderr
            used = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - used
            mean, p95, correlation = (before_and_after(account, name) for name in ("mean wait", "p95 wait", "correlation"))
            holds = (least <= mean[1] <= most and (1 / P95_FACTOR <= p95[1] <= P95_FACTOR) != (log in MISSES_P95)
                     and correlation[1] >= correlation[0] - CORRELATION_ALLOWANCE)
            failed |= not holds
            found = re.search(r"Order and limits: (.*)", account)
            print(f"{'ok  ' if holds else 'FAIL'} {log}: mean {mean}, p95 {p95}, correlation {correlation}, "
                  f"{used:.0f} s of CPU; {found and found[1]}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
