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
# In CSS pixels. A4 is 794 wide, less Chromium's margins.
WIDTHS = {"desktop": 1200, "phone": 390, "A4": 718}
SPOILING_STYLE = "svg { font-size: 9px; } @media print { table, figure { min-width: 800px; } }"
SPOILT = ("phone: text in <text> is under 10 px", "A4: .* a table is clipped", "A4: .* a figure is clipped")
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
    "scenarios/nvl72.ini": {"variants", "topology"},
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


def inspect(report: Path, more_style: str = "") -> dict[str, list[str]]:
    page = report.read_text().replace("</style>", more_style + "</style>")
    printed = page.replace("@media print", "@media all").replace("@media screen", "@media not all")
    frames = "".join(f'<iframe title="{name}" width="{width}" height="900" '
                     f'srcdoc="{html.escape(printed if name == "A4" else page)}"></iframe>' for name, width in WIDTHS.items())
    frame_page = report.with_name("inspected.html")
    frame_page.write_text(f'<meta charset="utf-8">{frames}<script>{(HERE / "layout.js").read_text()}</script>')
    dumped = chromium(frame_page, "--window-size=1300,900", "--dump-dom")
    return json.loads(html.unescape(re.sub(r"<[^>]*>", "", dumped)))


def unnoticed_faults(report: Path) -> list[str]:
    """Spoils a report, to show that the check can fail."""
    found = "\n".join(inspect(report, SPOILING_STYLE)["faults"])
    return [f"the check misses /{fault}/" for fault in SPOILT if not re.search(fault, found)]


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
        if scenario == next(iter(CASES)):
            faults += unnoticed_faults(folder / "report.html")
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
