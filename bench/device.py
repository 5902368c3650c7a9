"""The software device: its bandwidth, its cost when idle, and how it scales."""

import socket
import statistics
import subprocess
import time
from pathlib import Path

from tool import Figure

ROUNDS = 5
IDLE_SECONDS = 5


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                          check=True).stdout


def write_bandwidth(build: Path) -> float:
    """ib_write_bw's average, in MiB/s."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    program = f"ib_write_bw -F -x 0 -s 65536 -n 50000 --noPeak -p {port}"
    script = f"""{program} >/dev/null &
        until grep -qsE ':{port:04X} [0-9A-F:]+ 0A ' /proc/net/tcp /proc/net/tcp6; do
          kill -0 $! || exit; sleep 0.02
        done
        {program} 127.0.0.1 && wait $!"""
    rows = [line.split() for line in output_of(build / "bin/uverbs-run", "sh", "-c", script)
            .splitlines()]
    return next(float(row[3]) for row in rows if row[:1] == ["65536"])


def bandwidth(build: Path) -> Figure:
    rounds = [(write_bandwidth(build), float(output_of(build / "bench/bare_copy", "50000")))
              for _ in range(ROUNDS)]
    ours, bare = (statistics.median(column) for column in zip(*rounds))
    return (f"ib_write_bw at 64 KiB ({ours:.0f} MiB/s) / bare copy loop ({bare:.0f} MiB/s)",
            ours / bare, ">=", 0.5)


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


def scaling(build: Path) -> Figure:
    def microseconds(qps: int) -> float:
        return 1e6 * float(output_of(build / "bin/uverbs-run", build / "bench/many_qps", str(qps),
                                     "80000").split()[-1])

    rounds = [(microseconds(1000), microseconds(100)) for _ in range(ROUNDS)]
    many, few = (statistics.median(column) for column in zip(*rounds))
    return (f"A message among 1,000 QPs ({many:.1f} µs) / among 100 ({few:.1f} µs)", many / few,
            "<=", 2)


def figures(build: Path) -> list[Figure]:
    return [bandwidth(build), idle_load(build), scaling(build)]
