"""A cold link and an edit on a real farm that shares this machine's cores."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import farm_model
from contest import Contest, Figures
from usage import Usage, descendants
from peers import Peer
from results import TIME
from series import Step
from tools import SOURCE, BenchmarkError, run

ALL_REMOTE = "farm alone"
SIMULATED_CORES = (16, 128, 1024)
SIMULATED_ROUND_TRIPS_MS = (1, 20)


@contextmanager
def justbuild(home: Path) -> Iterator[tuple[int, int]]:
    """Runs an empty farm, and gives its process id and port."""
    installed = SOURCE / "build/justbuild"
    run([SOURCE / "tests/e2e/farm/install-server", "justbuild", installed])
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


def last_report(peer: Peer) -> Any:
    return json.loads(peer.ltod("report", "--json"))


def link_on_farm(contest: Contest, peer: Peer, farm_pid: int, local: Usage) -> Figures:
    before_s = descendants()[farm_pid]
    usage = contest.link_with(peer, contest.main)
    cpu_s = usage.cpu_s + descendants()[farm_pid] - before_s
    counts = last_report(peer)["counters"]["farm"]
    return {
        TIME: usage.wall_s,
        "CPU s": cpu_s,
        "wall, local = 1": usage.wall_s / local.wall_s,
        "CPU, local = 1": cpu_s / local.cpu_s,
        "linking machine's CPU s": usage.cpu_s,
        "linking machine's CPU %": 100 * usage.cpu_s / cpu_s,
        "actions": counts["executed"],
        "sent KB": counts["sent_bytes"] / 1e3,
        "received KB": counts["received_bytes"] / 1e3,
    }


def record(peer: Peer, figures: Figures) -> farm_model.Recording:
    """The cold link as the simulation's input, for a farm that has the worker."""
    jobs = last_report(peer)["jobs"]
    blob_bytes = sum(blob.stat().st_size for blob in peer.cache.glob("v1/blobs/*"))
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


@contextmanager
def farm_peer(contest: Contest, home: str, jobs: str) -> Iterator[tuple[Peer, int]]:
    """A linker with an empty farm of its own, and that farm's process id."""
    with contest.setup.peer("ltod", home) as peer, justbuild(peer.home) as (pid, port):
        peer.env.update(LTOD_REMOTE=f"grpc://127.0.0.1:{port}", LTOD_JOBS=jobs)
        yield peer, pid


def link_each_way(
    contest: Contest, alone: Peer, farms: dict[str, tuple[Peer, int]]
) -> dict[str, Figures]:
    usage = contest.link_with(alone, contest.main)
    rows = {"local": {TIME: usage.wall_s, "CPU s": usage.cpu_s}}
    for name, (peer, farm_pid) in farms.items():
        rows[name] = link_on_farm(contest, peer, farm_pid, usage)
    contest.link_with(contest.oracle, contest.main)
    contest.check_bytes(contest.main.output, [alone, *(p for p, _ in farms.values())])
    return rows


def compare(contest: Contest, series: list[Step]) -> None:
    contest.start_at(series[0])
    with (
        contest.setup.peer("ltod", "alone") as alone,
        farm_peer(contest, "both", "") as both,
        farm_peer(contest, "remote", "0") as remote,
    ):
        farms = {"farm and local cores": both, ALL_REMOTE: remote}
        cold = link_each_way(contest, alone, farms)
        contest.report("farm, cold", cold)
        recording = record(remote[0], cold[ALL_REMOTE])
        contest.report("farm, simulation", simulate(recording))
        contest.advance(series[1])
        contest.report("farm, one edit", link_each_way(contest, alone, farms))
