#!/usr/bin/env python3
"""Public traces and real sacct exports give their published totals, also after conversion, or a clear refusal.

usage: traces.py SIMCLUSTER SHARED
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SITE = "samples/slurm/site/"
ENDED = ("--set", "trace.running_jobs=skip")

# file, options, jobs, jobs and skipped rows, CPU-seconds, GPU-seconds; None where the source states no figure
TOTALS = [
    ("traces/KTH-SP2-1996.swf.gz", (), 28481, 28489, 2013209080, 0),
    ("traces/NASA-iPSC-1993-3.1-cln.swf.gz", (), 18066, 18239, 474238015, 0),
    ("traces/RICC-2010-2.swf.gz", (), 447784, 447794, 90166354102, 0),
    ("traces/HPC2N-2002-excerpt.swf.gz", (), 3145, 3170, 502018364, 0),
    ("traces/LCG-2005.swf.gz", (), 187520, 188041, 1502530759, 0),
    ("traces/CTC-SP2-easy-replay.swf.gz", (), 77199, 77199, 8279369703, 0),
    ("traces/SDSC-BLUE-easy-replay.swf.gz", (), 232542, 232542, 74350480488, 0),
    ("traces/CEA-Curie-easy-replay.swf.gz", (), 295540, 295540, 1264995649566, 0),
    ("traces/openb_pod_list_default.csv.gz", (), 7255, 8152, None, 185294426.97),
    ("traces/openb_pod_list_gpuspec33.csv.gz", (), 7255, 8152, None, 185294426.97),
    ("traces/philly.csv.gz", (), 82247, 82247, 0, 3521082502),
    ("traces/sample_eagle_data.csv.gz", (), 1000, 1000, 408806428, None),
    ("traces/sacct_micro_cluster.log.gz", (), 500, 500, 4477033, None),
    ("traces/sacct_dump2110.log.gz", (), None, 7, None, None),
    (SITE + "sacct-full-steps.psv", ENDED, 21, 57, 1907, None),
    (SITE + "sacct-full-steps.psv", (), 24, 57, 1907 + 2632, None),
    (SITE + "sacct-full-X.psv", (), 24, 28, 1907 + 2632, None),
    (SITE + "sacct-full-X-duplicates.psv", ENDED, 23, 30, 2091, 560),
    (SITE + "sacct-full-X-duplicates.psv", (), 26, 30, 2091 + 2672, 560),
    (SITE + "sacct-epoch.psv", (), 26, 30, 2091 + 2672, 560),
    (SITE + "sacct-trailing-bar.psv", (), 21, 28, 1907, None),
    (SITE + "sacct-noheader.psv", ("--set", "trace.header=JobID,User,Submit,Start,End,NCPUS,State"), 21, 28, 1907, 0),
    (SITE + "sacct-comma.csv", (), 21, 28, 1907, None),
    (SITE + "sacct-full-fixed.txt", (), 24, 57, 1907 + 2712, None),
    (SITE + "sacct-wide-fixed.txt", (), 24, 28, 1907 + 2712, None),
    (SITE + "sacct-all-columns.psv", (), 24, 57, 1907 + 2712, None),
    (SITE + "sacct.json", ENDED, 23, 30, 2091, 560),
    (SITE + "sacct.json", (), 26, 30, 2091 + 2752, 560),
]
REFUSALS = [
    (SITE + "sacct-default.psv", "sacct -a -X"),
    (SITE + "sacct-default-X.psv", "sacct -a -X"),
    (SITE + "sacct-default-fixed.txt", "sacct -a -X"),
    (SITE + "sacct-long.psv", "(Submit)"),
    (SITE + "sacct-noheader.psv", "header ="),
    ("traces/sacct_dump2101.log.gz", ":16: the row has 74 cells"),
    ("traces/openb_node_list_all_node.csv.gz", "submit"),
    ("traces/philly_vc.csv.gz", "submit"),
]


def trace(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.argv[1], "trace", *words], capture_output=True, text=True, check=False)


def totals(*words: str | Path) -> tuple[float, ...]:
    result = trace("stats", *words)
    if result.returncode:
        print(result.stderr, end="")
    jobs, skipped, cpu, gpu = (sum(map(float, re.findall(rf"^ *{name} +([\d.]+)", result.stdout, re.MULTILINE)))
                               for name in ("jobs", "skipped", "CPU-seconds", "GPU-seconds"))
    return jobs, jobs + skipped, cpu, gpu


def main() -> int:
    shared = Path(sys.argv[2])
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        converted = Path(scratch) / "jobs.csv"
        for name, options, *expected in TOTALS:
            found = totals(shared / name, *options)
            if any(want is not None and want != got for want, got in zip(expected, found)):
                failures.append(f"{name}: {found}, expected {expected}")
            trace("convert", shared / name, *options, "-o", converted)
            if (again := totals(converted)) != (found[0], found[0], *found[2:]):
                failures.append(f"{name}: {again} after conversion, {found} before")
    for name, cause in REFUSALS:
        result = trace("stats", shared / name)
        if result.returncode != 2 or cause not in result.stderr:
            failures.append(f"{name}: expected a refusal with {cause!r}, got {result.stderr!r}")
    print("\n".join(failures) or f"traces: {len(TOTALS)} totals and {len(REFUSALS)} refusals as expected")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
