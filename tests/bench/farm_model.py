"""A simulation of one cold link on farms of several sizes. Nothing here is run.

The client's uploads and downloads each share one line. An action is looked up,
uploads the modules that no earlier action has, waits for a core, runs, and has
its result fetched. Actions start longest first, as in ltod, and remote_jobs is
taken to be high enough for the farm.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

LINE_BYTES_PER_S = 125e6  # 1 Gbit/s.
# Capabilities, the look-ups of the job and of its shape, the question for missing
# blobs, the upload and half of the execution's; then its other half and the download.
TRIPS_BEFORE = 5.5
TRIPS_AFTER = 1.5


@dataclass(frozen=True)
class Job:
    seconds: float  # On a farm's core, with the cost of starting an action.
    sent_bytes: float
    received_bytes: float


@dataclass(frozen=True)
class Recording:
    serial_s: float  # The thin link, the native link and all else that is local.
    jobs: Sequence[Job]


def link_seconds(recording: Recording, cores: int, round_trip_s: float) -> float:
    free_at = [0.0] * cores
    uploaded_at = 0.0
    results = []
    for job in sorted(recording.jobs, key=lambda job: -job.seconds):
        uploaded_at += job.sent_bytes / LINE_BYTES_PER_S
        ready_at = uploaded_at + TRIPS_BEFORE * round_trip_s
        ends_at = max(ready_at, free_at[0]) + job.seconds
        heapq.heapreplace(free_at, ends_at)
        results.append((ends_at, job.received_bytes))
    fetched_at = 0.0
    for ends_at, size in sorted(results):
        fetched_at = max(fetched_at, ends_at) + size / LINE_BYTES_PER_S
    return recording.serial_s + fetched_at + TRIPS_AFTER * round_trip_s


def limit(recording: Recording, cores: int, round_trip_s: float) -> str:
    """Names the largest of the things that no order of jobs can shorten."""
    jobs = recording.jobs
    moved = sum(job.sent_bytes + job.received_bytes for job in jobs)
    bounds = {
        "cores": sum(job.seconds for job in jobs) / cores,
        "the longest backend": max(job.seconds for job in jobs),
        "local steps": recording.serial_s,
        "bandwidth": moved / LINE_BYTES_PER_S,
        "round trips": (TRIPS_BEFORE + TRIPS_AFTER) * round_trip_s,
    }
    return max(bounds, key=lambda name: bounds[name])
