#!/usr/bin/python3
"""Reads a results folder with pandas. Usage: example.py results/fairshare"""

import sys
from pathlib import Path

import pandas as pd

CAUSES = ["dependency", "quota", "provisioning", "capacity", "fragmentation", "order"]
HOUR = 3600


def read(folder: Path, report: str) -> pd.DataFrame:
    # Names stay text: a team may be called 007 or NA.
    names = dict.fromkeys(["variant", "team", "user", "id", "lender", "borrower"], str)
    return pd.read_csv(folder / f"{report}.csv", dtype=names, keep_default_na=False, na_values=[""])


def wait_changes(folder: Path) -> pd.DataFrame:
    rows = read(folder, "comparison").query("measure == 'wait_mean' and scope == 'team' and verdict != 'baseline'")
    return rows.pivot(index="team", columns="variant", values="difference") / HOUR


def wait_by_cause(folder: Path) -> pd.DataFrame:
    jobs = read(folder, "jobs")
    return jobs.groupby("variant", sort=False)[[f"wait_{cause}" for cause in CAUSES]].mean() / HOUR


def loans(folder: Path) -> pd.DataFrame:
    rows = read(folder, "borrowing").query("replication == 1")
    return rows.groupby(["variant", "lender", "borrower"])["gpu_hours"].sum().unstack(fill_value=0)


def queue_by_day(folder: Path) -> pd.DataFrame:
    rows = read(folder, "timeline")
    rows["day"] = (rows["start"] // (24 * HOUR)).astype(int) + 1
    rows["hours"] = rows["queued_gpus"] * (rows["end"] - rows["start"]) / HOUR
    return rows.pivot_table("hours", index="day", columns="variant", aggfunc="sum", fill_value=0)


def show(title: str, table: pd.DataFrame) -> None:
    print(title, "(none)" if table.empty else table.round(2).to_string(), "", sep="\n")


def main(folder: Path) -> None:
    show("Change of the mean wait against the baseline, in hours", wait_changes(folder))
    show("Mean wait by cause, in hours", wait_by_cause(folder))
    show("GPU hours lent", loans(folder))
    days = queue_by_day(folder)
    show("GPU hours spent queued, on the three worst days", days.loc[days.sum(axis=1).nlargest(3).index])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
