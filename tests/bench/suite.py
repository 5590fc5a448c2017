"""Builds git with its own Makefile and ltod, and runs part of its test suite."""

import re

from contest import Contest
from programs import Git
from tools import CORES, run

# Objects, the index, refs, history, diffs, packs, merges and porcelain.
SCRIPTS = (
    "t0001-init.sh",
    "t1006-cat-file.sh",
    "t1300-config.sh",
    "t3600-rm.sh",
    "t4013-diff-various.sh",
    "t4202-log.sh",
    "t5300-pack-object.sh",
    "t7600-merge.sh",
)


def git_suite(contest: Contest) -> None:
    """Any failing test fails the run."""
    tree = contest.shelf.tree().path
    make = Git.make(contest.shelf.variant)
    with contest.setup.peer("ltod", "suite") as peer:
        build = [*make, "LDFLAGS=-fuse-ld=ltod", "all"]
        peer.measure([(build, tree)])
    output = run(["prove", f"--jobs={CORES}", "--exec=sh", *SCRIPTS], tree / "t")
    count = re.findall(r"\bTests=(\d+)", output)[-1]
    contest.report("suite", {"ltod": {"tests run": int(count), "failed": 0}})
