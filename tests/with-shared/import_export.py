#!/usr/bin/env python3
"""The sample configurations import with their stated values, and recorded cases survive an export and an import.

usage: import_export.py SIMCLUSTER SHARED
"""
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SIMCLUSTER, SHARED = sys.argv[1], Path(sys.argv[2])
CLOUD, SITE = SHARED / "samples/cloud", SHARED / "samples/slurm/site"
RESERVED = ["--set", "compute.a4-reserved.instance_types=a4-highgpu-8g"]
SIZES = [f"--set=instance.{name}.{key}={value}" for name, size in (("cpu", (8, 32, 0)), ("gpu", (16, 64, 4)))
         for key, value in zip(("cpus", "memory_gib", "gpus"), size)]
AS_ON_HYPERPOD = ["borrow_limit=200", "queueing=best_effort_fifo", "preempt_team_tasks=lower_priority", "reclaim=any",
                  "borrow_within_cohort=lower_priority", "when_can_borrow=may_stop_search", "when_can_preempt=try_next_flavor"]

# Rows of `simcluster check`, with single blanks.
QUOTAS = [
    "60 ml.p5.48xlarge 32 gpus, 768 cpus, 8192 gib 16 gpus, 384 cpus, 4096 gib",
    "30 ml.p5.48xlarge 12 gpus, 288 cpus, 3072 gib 8 gpus, 192 cpus, 2048 gib",
    "0 ml.m5.4xlarge 40 cpus, 160 gib 40 cpus, 160 gib",
    "ml.p4d.24xlarge 0 gpus, 48 cpus, 576 gib, 28 mig-1g.5gb 0 gpus, 48 cpus, 576 gib, 28 mig-1g.5gb",
    "100 ml.g6e.12xlarge 12 gpus, 144 cpus, 1152 gib nothing nothing",
    "ml.g6.12xlarge 8 gpus, 96 cpus, 384 gib nothing nothing",
]
INTERNS = ["interns 0 ml.p5.48xlarge 4 gpus, 64 cpus, 1024 gib nothing", "ml.m5.4xlarge 24 cpus, 96 gib nothing"]
GROUPS = ["h100-train 8 0", "a100-mig 1 0", "flex-infer 6 0", "cpu-spot 6 0 spot"]
POOL = ["20 gpus, 480 cpus, 5120 gib", "4 gpus, 48 cpus, 384 gib", "56 cpus, 224 gib"]
SITE_NODES = ["cpu 6 0 on demand cpu 0 8 32", "gpu 2 0 on demand gpu 4 16 64"]
STATED = [
    (sorted(CLOUD.glob("hyperpod-describe-*")), QUOTAS + GROUPS),
    (sorted(CLOUD.glob("hyperpod-*")), QUOTAS + GROUPS + INTERNS),
    ([CLOUD / "hyperpod-list-compute-quotas.json"], QUOTAS),
    ([CLOUD / "kueue.yaml"], QUOTAS + POOL),
    ([CLOUD / "kueue-list.yaml", CLOUD / "kueue-workloads.json"], QUOTAS + POOL + ["Jobs: 10,", "never run: 0"]),
    ([CLOUD / "deadline-get-fleet-gpu.json"], ["g6.2xlarge.* g5.2xlarge.* g6.4xlarge.* g5.4xlarge.* g6.8xlarge l4 1 32 128 unknown Cap"]),
    ([CLOUD / "deadline-get-fleet-cpu.json"],
     ["c6i.4xlarge.* c7i.4xlarge.* m6i.4xlarge.* c7a.4xlarge.* c6i.8xlarge.* c7i.8xlarge.* c7a.8xlarge 0 32 64 unknown Cap"]),
    ([CLOUD / "hypercompute-cluster.json"], ["cpu 2 6 on demand", "debug 1 0", "l4 0 8 spot", "h100 0 4 flex start"]),
    ([CLOUD / "hypercompute-cluster-reserved.json", *RESERVED], [" 4 0 reserved a4-highgpu-8g"]),
    ([SITE], SITE_NODES + ["Jobs: 29,", "never run: 0"]),
    ([SITE / "sinfo.txt", *SIZES], SITE_NODES),
    *(([SITE / name], SITE_NODES) for name in ("slurm.conf", "scontrol-node.txt", "scontrol-node-oneline.txt",
                                               "scontrol-partition.txt", "scontrol-partition-oneline.txt")),
    *(([file], []) for pattern in ("sacctmgr-*", "scontrol-config.txt", "sshare.psv", "sprio-weights.txt")
      for file in SITE.glob(pattern)),
    *(([file], []) for file in CLOUD.glob("*.json") if "reserved" not in file.name),
]


def run(*words: object) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([SIMCLUSTER, *map(str, words)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, words))}: {done.stderr}")
    return done


def imported(work: Path, *words: object) -> Path:
    (work / "imported.ini").write_text(run("import", *words).stdout)
    return work / "imported.ini"


def stated_values(work: Path) -> Iterator[str]:
    for words, rows in STATED:
        shown = " ".join(run("check", imported(work, *words)).stdout.split())
        yield "".join(f"{words[0]}: check lacks {row}\n" for row in rows if not re.search(row, shown))


def live_site_equals_its_files(work: Path) -> Iterator[str]:
    forms = [["slurm.conf", "gres.conf", "sacctmgr-dump.cfg"],
             ["scontrol-config.txt", "scontrol-node.txt", "scontrol-partition.txt", "sacctmgr-assoc-tree.txt"]]
    exports = [run("export", "slurm", imported(work, SITE / "sacctmgr-qos.psv", *(SITE / name for name in names))).stdout
               for names in forms]
    # scontrol prints in capitals.
    settings = [sorted(text.lower().splitlines()) for text in exports]
    yield "" if settings[0] == settings[1] else "slurm.conf and scontrol give different settings\n"


def schedule(work: Path, scenario: Path, *options: str) -> str:
    run(scenario, *options, "--variant", "base", "--reports", "runs", "--quiet", "-o", work / "results")
    return (work / "results/runs.csv").read_text()


def round_trips(work: Path, target: str, cases: str, *settings: str) -> Iterator[str]:
    """A case that the target cannot hold even with those settings, as the export then says, is passed over."""
    options = [f"--set={setting}" for setting in settings]
    for scenario in sorted((SHARED / "conformance" / cases).glob("*/*.ini")):
        trace = re.search(r"^file *= *(\S+)", scenario.read_text(), re.MULTILINE)
        if not trace or (scenario.parent / "expected.error").exists():
            continue
        export = run("export", target, scenario, *options)
        if re.search("out of range: (?!.* is not known)|not expressed: (?!facts)", export.stderr):
            continue
        (work / "export").write_text(export.stdout)
        again = imported(work, work / "export", scenario.parent / trace[1])
        yield "" if schedule(work, again) == schedule(work, scenario, *options) else f"{scenario}: differs\n"


def through_kueue(work: Path) -> Iterator[str]:
    return round_trips(work, "kueue", "kueue")


def through_hyperpod(work: Path) -> Iterator[str]:
    return round_trips(work, "hyperpod", "kueue", *(f"team.*.{key}" for key in AS_ON_HYPERPOD))


def through_slurm(work: Path) -> Iterator[str]:
    yield from round_trips(work, "slurm", "slurm")
    yield from round_trips(work, "slurm", "nodesets", "scheduler.policy=slurm")


def onto_without_a_change(work: Path) -> Iterator[str]:
    """Each sample that a scheduler is configured by comes back byte for byte."""
    files = [("hyperpod", file) for file in CLOUD.glob("hyperpod-*")]
    files += [("kueue", file) for file in CLOUD.glob("kueue*.yaml")]
    files += [("slurm", file) for pattern in ("slurm.conf", "*.cfg") for file in (SHARED / "samples").rglob(pattern)]
    for number, (target, file) in enumerate(sorted(files)):
        new = work / f"new-{number}"
        run("export", target, imported(work, file), "--onto", file, "-o", new)
        yield "" if (new / file.name).read_bytes() == file.read_bytes() else f"{file} is altered\n"


def main() -> int:
    failed = False
    for check in (stated_values, live_site_equals_its_files, through_kueue, through_hyperpod, through_slurm,
                  onto_without_a_change):
        with tempfile.TemporaryDirectory() as work:
            problems = list(check(Path(work)))
        print(f"{''.join(problems)}{check.__name__}: {problems.count('')} of {len(problems)} pass")
        failed |= any(problems) or not problems
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
