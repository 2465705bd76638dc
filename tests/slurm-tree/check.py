#!/usr/bin/env python3
"""usage: check.py SIMCLUSTER

Asks a real slurmctld with topology/tree which nodes it would give a job, on random trees with random nodes left out,
and compares that with the simulator's choice. Run it in network and process namespaces of its own, so that only
loopback exists and no daemon outlives it.
"""
import csv
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

RELEASES = ("22.05", "26.11")
TREES = 8
TRIALS = 60
TRIAL_SECONDS = 1000

Tree = list[list[int]]  # the sizes of the leaf switches below each middle switch


@dataclass
class Trial:
    left_out: list[int]
    nodes: int


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def wait_for(*command: str | Path) -> None:
    deadline = time.monotonic() + 120
    while subprocess.run(command, capture_output=True, check=False).returncode:
        if time.monotonic() > deadline:
            sys.exit(f"FAILED: waited too long for {command}")
        time.sleep(0.3)


def hosts(nodes: list[int]) -> str:
    return ",".join(f"n-{node}" for node in nodes)


def numbers(host_list: str) -> list[int]:
    ranges = re.findall(r"(\d+)(?:-(\d+))?", host_list)
    return sorted(node for low, high in ranges for node in range(int(low), int(high or low) + 1))


def topology_conf(tree: Tree) -> str:
    lines, node, leaf = [], 0, 0
    for size in (size for middle in tree for size in middle):
        lines.append(f"SwitchName=leaf{len(lines)} Nodes=n-[{node}-{node + size - 1}]")
        node += size
    for number, middle in enumerate(tree):
        lines.append(f"SwitchName=middle{number} Switches=leaf[{leaf}-{leaf + len(middle) - 1}]")
        leaf += len(middle)
    if len(tree) > 1:
        lines.append(f"SwitchName=top Switches=middle[0-{len(tree) - 1}]")
    return "\n".join(lines) + "\n"


def slurm_conf(work: Path, count: int) -> str:
    """Cloud nodes can be given out although no slurmd answers."""
    return f"""ClusterName=check
SlurmctldHost={socket.gethostname().split('.')[0]}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={work}/munge.socket
StateSaveLocation={work}/state
SlurmctldPidFile={work}/slurmctld.pid
ProctrackType=proctrack/pgid
MailProg=/bin/true
ResumeProgram=/bin/true
SuspendProgram=/bin/true
SuspendTime=600
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
TopologyPlugin=topology/tree
NodeName=n-[0-{count - 1}] NodeAddr=127.0.1.[1-{count}] CPUs=1 State=CLOUD
PartitionName=all Nodes=ALL Default=YES
"""


def ask_slurm(work: Path, tree: Tree, trials: list[Trial]) -> list[list[int]]:
    (work / "topology.conf").write_text(topology_conf(tree))
    (work / "slurm.conf").write_text(slurm_conf(work, sum(map(sum, tree))))
    with (work / "slurmctld.log").open("w") as log, subprocess.Popen(["slurmctld", "-D", "-c", "-i"], stdout=log,
                                                                     stderr=log) as daemon:
        try:
            wait_for("scontrol", "show", "topology")
            answers = [run("sbatch", "--test-only", f"--nodes={trial.nodes}", f"--exclude={hosts(trial.left_out)}",
                           "--wrap=true") for trial in trials]
        finally:
            daemon.terminate()
    return [numbers(answer.split(" on nodes ")[1].split()[0]) for answer in answers]


def ask_simulator(simcluster: str, work: Path, tree: Tree, trials: list[Trial], release: str) -> list[list[int]]:
    middles = " ".join(str(sum(middle)) for middle in tree)
    leaves = " ".join(str(size) for middle in tree for size in middle)
    scenario = (f"[trace]\nfile = jobs.csv\n[instance t]\ncpus = 1\n[nodeset n]\ninstance_types = t\n"
                f"static_node_count = {sum(map(sum, tree))}\ntopology = middle: {middles}, leaf: {leaves}\n"
                f"[scheduler]\npolicy = slurm\n[slurm]\nTopologyPlugin = topology/tree\ntree_release = {release}\n")
    jobs = "id,submit,runtime,nodes\nfirst,0,1,1\n"
    for number, trial in enumerate(trials, 1):
        start = number * TRIAL_SECONDS
        scenario += (f"[event drain{number}]\nat = {start - 100}\ndrain = {hosts(trial.left_out)}\n"
                     f"[event resume{number}]\nat = {start + 500}\nresume = {hosts(trial.left_out)}\n")
        jobs += f"{number},{start},1,{trial.nodes}\n"
    (work / "scenario.ini").write_text(scenario)
    (work / "jobs.csv").write_text(jobs)
    with tempfile.TemporaryDirectory() as folder:
        run(simcluster, work / "scenario.ini", "--reports", "runs", "-o", f"{folder}/out")
        with open(f"{folder}/out/runs.csv", newline="") as runs:
            return [numbers(row["nodes"]) for row in csv.DictReader(runs)][1:]


def draw(rng: random.Random, levels: int) -> tuple[Tree, list[Trial]]:
    tree = ([[rng.randint(2, 8) for _ in range(rng.randint(4, 8))]] if levels == 2 else
            [[rng.randint(2, 6) for _ in range(rng.randint(2, 4))] for _ in range(rng.randint(2, 4))])
    count = sum(map(sum, tree))
    left_out = [sorted(rng.sample(range(count), rng.randint(1, count // 2))) for _ in range(TRIALS)]
    return tree, [Trial(nodes, rng.randint(1, rng.choice([4, count - len(nodes)]))) for nodes in left_out]


def main() -> int:
    rng = random.Random(1)
    agreed: Counter[tuple[str, int]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        work.chmod(0o755)
        (work / "state").mkdir()
        os.environ.update(SLURM_CONF=f"{work}/slurm.conf", PATH=os.environ["PATH"] + ":/usr/sbin")
        run("ip", "link", "set", "lo", "up")
        # The resolver gives no IPv4 address to a host that has only 127.0.0.1.
        run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
        run("mungekey", "--create", f"--keyfile={work}/munge.key")
        run("munged", f"--key-file={work}/munge.key", f"--socket={work}/munge.socket", f"--pid-file={work}/munged.pid",
            f"--seed-file={work}/munge.seed", f"--log-file={work}/munged.log")
        for number in range(TREES):
            levels = 2 + number % 2
            tree, trials = draw(rng, levels)
            real = ask_slurm(work, tree, trials)
            for release in RELEASES:
                simulated = ask_simulator(sys.argv[1], work, tree, trials, release)
                agreed[release, levels] += sum(a == b for a, b in zip(real, simulated, strict=True))
        version = run("slurmctld", "-V").strip()
    asked = TREES // 2 * TRIALS
    for (release, levels), count in sorted(agreed.items()):
        print(f"{version} against tree_release = {release}, {levels} levels of switches: {count} of {asked} agree")
    # The releases differ only where there are switches between the leaves and the top.
    passed = all(agreed[release, 2] == asked for release in RELEASES) and any(
        agreed[release, 3] == asked for release in RELEASES)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
