"""A cold link and an edit on a real farm that shares this machine's cores."""

import filecmp
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import farm_model
from contest import Contest, Figures
from meter import descendants
from peers import Peer
from results import TIME
from series import Step
from tools import SOURCE, BenchmarkError, run

SIMULATED_CORES = (16, 128, 1024)
SIMULATED_ROUND_TRIPS_MS = (1, 20)


@contextmanager
def justbuild(home: Path) -> Iterator[tuple[int, int]]:
    """Runs an empty farm, and gives its process id and port."""
    installed = SOURCE / "build/justbuild"
    run([SOURCE / "tests/e2e/farm/install-justbuild", installed])
    info = home / "farm.json"
    command = [f"{installed}/justbuild", "execute", "--compatible", "--log-limit=0"]
    command += [f"--local-build-root={home / 'farm'}", f"--info-file={info}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while not info.exists() or not info.stat().st_size:
                if process.poll() is not None:
                    raise BenchmarkError("justbuild did not start")
                time.sleep(0.05)
            yield process.pid, json.loads(info.read_text())["port"]
        finally:
            process.kill()


def link_on_farm(contest: Contest, peer: Peer, farm_pid: int) -> tuple[Figures, Any]:
    """Gives the figures of one link, and its report."""
    before_s = descendants()[farm_pid]
    usage = contest.link_with(peer, contest.main)
    farm_s = descendants()[farm_pid] - before_s
    report = json.loads(peer.ltod("report", "--json"))
    counts = report["counters"]["farm"]
    figures = {
        TIME: usage.wall_s,
        "CPU s": usage.cpu_s + farm_s,
        "linking machine's CPU s": usage.cpu_s,
        "linking machine's CPU %": 100 * usage.cpu_s / (usage.cpu_s + farm_s),
        "actions": counts["executed"],
        "sent KB": counts["sent_bytes"] / 1e3,
        "received KB": counts["received_bytes"] / 1e3,
    }
    return figures, report


def record(figures: Figures, report: Any, blob_bytes: int) -> farm_model.Recording:
    """The cold link as the simulation's input, for a farm that has the worker."""
    jobs = report["jobs"]
    farm_s = figures["CPU s"] - figures["linking machine's CPU s"]
    start_s = (farm_s - sum(job["cpu_us"] for job in jobs) / 1e6) / len(jobs)
    sent_share = blob_bytes / sum(job["input_bytes"] for job in jobs)
    received = figures["received KB"] * 1e3
    received_share = received / sum(job["object_bytes"] for job in jobs)
    return farm_model.Recording(
        figures["linking machine's CPU s"],
        [
            farm_model.Job(
                job["cpu_us"] / 1e6 + start_s,
                job["input_bytes"] * sent_share,
                job["object_bytes"] * received_share,
            )
            for job in jobs
        ],
    )


def simulate(recording: farm_model.Recording) -> dict[str, Figures]:
    rows = {}
    for cores in SIMULATED_CORES:
        for trip_ms in SIMULATED_ROUND_TRIPS_MS:
            farm = (recording, cores, trip_ms / 1e3)
            name = f"{cores} cores, {trip_ms} ms; limit: {farm_model.limit(*farm)}"
            rows[name] = {"simulated s": farm_model.link_seconds(*farm)}
    return rows


def compare(contest: Contest, series: list[Step]) -> None:
    setup = contest.setup
    contest.start_at(series[0])
    with (
        setup.peer("ltod", "alone") as alone,
        setup.peer("ltod", "with-farm") as peer,
        justbuild(peer.home) as (farm_pid, port),
    ):
        peer.env.update(LTOD_REMOTE=f"grpc://127.0.0.1:{port}", LTOD_JOBS="0")
        for scenario, step in (("farm, cold", None), ("farm, one edit", series[1])):
            if step:
                contest.advance(step)
            usage = contest.link_with(alone, contest.main)
            figures, report = link_on_farm(contest, peer, farm_pid)
            outputs = (alone.output(contest.main), peer.output(contest.main))
            if not filecmp.cmp(*outputs, shallow=False):
                raise BenchmarkError(f"{outputs[1]} differs from {outputs[0]}")
            local = {TIME: usage.wall_s, "CPU s": usage.cpu_s}
            contest.report(scenario, {"local": local, "farm": figures})
            if not step:
                blobs = (peer.cache / "v1/blobs").iterdir()
                size = sum(blob.stat().st_size for blob in blobs)
                rows = simulate(record(figures, report, size))
                contest.report("farm, simulation", rows)
