"""Whole runs against a bare loop, and hard cases against easy ones. Ratios differ less between machines than times do."""
import subprocess
from dataclasses import replace
from pathlib import Path

from cases import ONLY_SUMMARY, Case, measure, measure_scenario, time_command

SCENARIOS = Path(__file__).with_name("scenarios")
LOOP_PROCESSORS, LOOP_JOBS = 128, 1_000_000
LATE_DRAIN = ("[event drain]\nat = 990d\nnodeset.all.drained = 1\n"
              "[event resume]\nat = 990d1m\nnodeset.all.drained = 0\n")


def show(label: str, seconds: float, ratio: float) -> None:
    print(f"{label:72}{seconds:9.2f}{ratio:8.1f}", flush=True)


def prepare_small_machine(program: str, folder: Path) -> tuple[Path, Path]:
    """The trace, and a scenario that reads it as the loop does."""
    model, trace, scenario = SCENARIOS / "small-machine.ini", folder / "small-machine.swf", folder / "small-machine.ini"
    subprocess.run([program, "trace", "generate", model, "-o", trace], check=True, stderr=subprocess.DEVNULL)
    text = model.read_text()
    scenario.write_text(f"[trace]\nfile = {trace.name}\n{text[text.index('[instance'):]}")
    return trace, scenario


def print_against_the_loop(program: str, bare_loop: str, folder: Path) -> None:
    trace, small_machine = prepare_small_machine(program, folder)
    loop, _ = time_command([bare_loop, str(LOOP_PROCESSORS), str(LOOP_JOBS), trace], folder)
    loop_wait = float((folder / "printed").read_text())
    easy = measure_scenario(program, folder, small_machine)
    if abs(float(easy.summary["wait_mean"]) - loop_wait) > 0.001:
        raise SystemExit(f"the loop's mean wait is {loop_wait}, but simcluster's is {easy.summary['wait_mean']}")

    def against_loop(label: str, seconds: float) -> None:
        show(label, seconds, seconds / loop)

    print(f"\n{'against the bare loop':72}{'seconds':>9}{'ratio':>8}")
    against_loop("the loop itself: a million jobs on 128 processors", loop)
    against_loop("the same jobs under easy", easy.seconds)
    against_loop("the same with every report", measure_scenario(program, folder, small_machine, ()).seconds)
    for policy in ("quota", "slurm"):
        against_loop(f"a million GPU jobs of 20 teams on 1,000 nodes, under {policy}",
                     measure(program, folder, Case(policy, 1_000_000)).seconds)
    for name, label in (("full-machine", "two months with a growing backlog on 4,000 nodes, under slurm"),
                        ("owners", "three days of owners preempting one-core jobs, under slurm")):
        against_loop(label, measure_scenario(program, folder, SCENARIOS / f"{name}.ini").seconds)


def print_against_easier_cases(program: str, folder: Path) -> None:
    def compare(label: str, easier: Case, harder: Case, options: tuple[str, ...] = ONLY_SUMMARY) -> None:
        low, high = (measure(program, folder, case, options) for case in (easier, harder))
        show(label, high.seconds, high.for_each_job_or_eviction() / low.for_each_job_or_eviction())

    print(f"\n{'against an easier case, for each job or eviction':72}{'seconds':>9}{'ratio':>8}")
    for policy in ("easy", "quota", "slurm"):
        few = Case(policy, 30_000, 32, 4, 1.3)
        compare(f"a backlog with each job's own memory, all reports, under {policy}", few, replace(few, own_memory=True), ())
    few = Case("quota", 30_000, 32, 4, 1.3)
    compare("a backlog with each job's own priority, under quota", few, replace(few, own_priority=True))
    for policy, jobs in (("easy", 100_000), ("quota", 10_000), ("slurm", 20_000)):
        short = Case(policy, jobs, 512, 24, 1.3)
        compare(f"ten times the jobs at 130% load, under {policy}", short, replace(short, jobs=10 * jobs))
    few = Case("quota", 30_000, 1024, 24, 1.3)
    compare("250 teams that evict one another, against 24", few, replace(few, teams=250))
    (folder / "drain.ini").write_text((SCENARIOS / "wide-jobs.ini").read_text() + LATE_DRAIN)
    never, once = (measure_scenario(program, folder, scenario)
                   for scenario in (SCENARIOS / "wide-jobs.ini", folder / "drain.ini"))
    show("jobs of thousands of nodes with one late drain, against none", once.seconds, once.seconds / never.seconds)


def print_ratios(program: str, bare_loop: str, folder: Path) -> None:
    print_against_the_loop(program, bare_loop, folder)
    print_against_easier_cases(program, folder)
