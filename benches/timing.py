"""How the benchmarks time a command, and two commands side by side."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The two programs take turns, so that both meet the same load on the machine, until the other has had this long.
SECONDS = 10.0
MOST_TURNS = 20
RUNS_PER_TURN = 10

# Wall seconds and peak megabytes.
Cost = tuple[float, float]


def find_programs(krender: str | None, *others: str) -> list[str]:
    """The absolute path of each. Without `krender`, that is a fresh release build."""
    if not krender:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=HERE.parent, check=True)
    found = []
    for name in (krender or str(HERE.parent / "target/release/krender"), *others):
        if not (path := shutil.which(name)):
            sys.exit(f"{name} was not found; `scripts/install-tools` installs the tools, and prints their folder")
        found.append(os.path.abspath(path))
    return found


def commit(folder: Path) -> None:
    # Left alone, git would pack a large commit in the background, while the clock runs.
    settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "maintenance.auto=false"]
    for step in (["init", "-q"], ["add", "."], [*settings, "commit", "-qm", "base"]):
        subprocess.run(["git", *step], cwd=folder, check=True)


def two_at_a_time(commands: list[str], listing: Path) -> list[str]:
    """One command that runs these shell commands."""
    listing.write_text("\0".join(commands))
    return ["xargs", "-0", "-a", str(listing), "-n1", "-P2", "sh", "-c"]


def run(command: list[str], output: Path | str = os.devnull, cwd: Path | None = None, status: int | None = 0) -> Cost:
    """A `status` of None takes both 0 and 1, for a tree that has some broken roots."""
    probe = [sys.executable, "-S", str(HERE / "probe"), str(output), *command]
    done = subprocess.run(probe, cwd=cwd, capture_output=True, check=False)
    if done.returncode not in ((0, 1) if status is None else (status,)):
        sys.exit(f"`{' '.join(command[:4])}` exited with {done.returncode}")
    seconds, megabytes = done.stdout.split()
    return float(seconds), float(megabytes)


def in_turns(other: Callable[[], Cost], krender: Callable[[], Cost], runs: int = RUNS_PER_TURN) -> tuple[Cost, Cost]:
    """The median time and the highest peak of each. krender has the first turn and the last."""
    theirs: list[Cost] = []
    ours = [krender() for _ in range(runs)]
    while sum(seconds for seconds, _ in theirs) < SECONDS and len(theirs) < MOST_TURNS:
        theirs.append(other())
        ours.extend(krender() for _ in range(runs))
    return summary(theirs), summary(ours)


def summary(runs: list[Cost]) -> Cost:
    return statistics.median(seconds for seconds, _ in runs), max(peak for _, peak in runs)
