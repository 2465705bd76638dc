#!/usr/bin/python3
"""Loads reports in chromium and checks their layout, and runs the pandas example on them.

usage: check.py SIMCLUSTER [--picture FILE.png]
"""

import html
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MOST_BYTES = 2_000_000
ALWAYS = {"findings", "figures", "use", "fleet"}
OFFLINE = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
           "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND")

# A scenario, and the further sections that its report must have.
CASES = {
    "scenarios/fairshare.ini": {"variants", "waits", "causes", "idle", "loans"},
    "scenarios/sweep.ini": {"sweep"},
    "scenarios/fallback.ini": {"variants", "causes"},
    "scenarios/priority.ini": {"variants", "waits"},
    "scenarios/backfill.ini": {"variants", "waits"},
    "tests/browser/crowded.ini": {"variants", "sweep", "waits", "causes", "loans"},
}


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=300, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def chromium(page: Path, *options: str) -> str:
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # Chromium's sandbox does not start for root.
    return output_of("chromium", "--headless", "--disable-gpu", "--log-level=3", "--hide-scrollbars", *OFFLINE, *as_root,
                     f"--user-data-dir={page.parent / 'profile'}", *options, page.as_uri())


def inspect(report: Path) -> dict[str, list[str]]:
    # The report forbids scripts, so the check runs in a copy that does not.
    page = re.sub(r'<meta http-equiv="Content-Security-Policy"[^>]*>', "", report.read_text())
    copy = report.with_name("inspected.html")
    copy.write_text(page.replace("</body>", f"<script>{(HERE / 'layout.js').read_text()}</script></body>"))
    dumped = chromium(copy, "--window-size=1200,900", "--dump-dom")
    return json.loads(html.unescape(re.sub(r"<[^>]*>", "", dumped)))


def faults_of(folder: Path, sections: set[str]) -> list[str]:
    report = folder / "report.html"
    found = inspect(report)
    faults = found["faults"] + [f"no section {name}" for name in sorted(sections - set(found["sections"]))]
    if report.stat().st_size > MOST_BYTES:
        faults.append(f"it has {report.stat().st_size} bytes")
    if "wait_capacity" not in output_of(ROOT / "analysis/example.py", folder):
        faults.append("the pandas example shows no causes")
    return faults


def check(simcluster: str, scratch: Path) -> int:
    failed = False
    for scenario, sections in CASES.items():
        folder = scratch / Path(scenario).stem
        output_of(simcluster, ROOT / scenario, "--quiet", "-o", folder)
        faults = faults_of(folder, ALWAYS | sections)
        print(f"{scenario}: {'FAILED' if faults else 'ok'}", *faults, sep="\n  ")
        failed |= bool(faults)
    return int(failed)


def take_picture(simcluster: str, scratch: Path, picture: Path) -> int:
    output_of(simcluster, ROOT / "scenarios/fairshare.ini", "--quiet", "-o", scratch)
    chromium(scratch / "report.html", "--window-size=1200,1280", f"--screenshot={picture.resolve()}")
    return 0


def main(arguments: list[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        match arguments:
            case [simcluster]:
                return check(simcluster, Path(scratch))
            case [simcluster, "--picture", picture]:
                return take_picture(simcluster, Path(scratch), Path(picture))
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
