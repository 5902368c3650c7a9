"""The software device: its cost when idle, and how it scales."""

import subprocess
import time
from functools import partial
from pathlib import Path

from rounds import Figure, medians, output_of

IDLE_SECONDS = 5


def seconds_of(build: Path, program: str, *arguments: int | str) -> float:
    return float(output_of(build / "bin/uverbs-run", build / "bench" / program,
                           *map(str, arguments)).split()[-1])


def idle_load(build: Path) -> Figure:
    command = [build / "bin/uverbs-run", build / "bench/many_qps", "1000", "16"]
    with subprocess.Popen([*map(str, command)], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as fabric:
        def seconds_on_cpu() -> float:
            return int(Path(f"/proc/{fabric.pid}/schedstat").read_text().split()[0]) / 1e9

        assert fabric.stdout
        fabric.stdout.readline()
        before, start = seconds_on_cpu(), time.monotonic()
        time.sleep(IDLE_SECONDS)
        share = (seconds_on_cpu() - before) / (time.monotonic() - start)
        fabric.communicate()
    if fabric.returncode:
        raise subprocess.CalledProcessError(fabric.returncode, fabric.args)
    return ("Idle fabric with 1,000 connected QPs: share of a core", share, "<=", 0.02)


def among_busy_qps(build: Path) -> Figure:
    many, few = medians(*(partial(seconds_of, build, "many_qps", qps, 40_000)
                          for qps in (1000, 100)))
    return (f"A message among 1,000 QPs ({1e6 * many:.1f} µs) / among 100 ({1e6 * few:.1f} µs)",
            many / few, "<=", 2)


def among_idle_qps(build: Path, shape: str, qps_in_context: int, active: int) -> Figure:
    many, few = medians(*(partial(seconds_of, build, "idle_qps", idle, -(-idle // qps_in_context),
                                  active, 16_000 // active) for idle in (10_000, 400)), rounds=3)
    return (f"Traffic among 10,000 idle QPs ({1e6 * many:.1f} µs) / among 400 "
            f"({1e6 * few:.1f} µs), {shape}", many / few, "<=", 3)


def registrations(build: Path, shape: str, mappings: str) -> Figure:
    many, few = medians(*(partial(seconds_of, build, "many_mrs", mrs, mappings)
                          for mrs in (20_000, 2000)))
    return (f"20,000 MRs ({many:.2f} s) / 2,000 ({few:.3f} s), {shape}", many / few, "<=", 12)


def figures(build: Path) -> list[Figure]:
    return [idle_load(build), among_busy_qps(build),
            among_idle_qps(build, "one busy QP", 10_000, 1),
            among_idle_qps(build, "8 busy QPs", 10_000, 8),
            among_idle_qps(build, "40 QPs in a context", 40, 2),
            registrations(build, "in one mapping", "one"),
            registrations(build, "each in its own mapping", "many")]
