"""The tool beside Memcheck: both run in turn, and each figure is a ratio of their medians."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Figure = tuple[str, float, str, float]

SOURCE = Path(__file__).resolve().parents[1]
ROUNDS = 9


def valgrind(tool: str) -> list[str]:
    return ["valgrind", "-q", f"--tool={tool}"]


def seconds_and_peak(command: Sequence[str], env: dict[str, str]) -> list[float]:
    start = time.perf_counter()
    child = subprocess.Popen(command, env={**os.environ, **env}, stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    elapsed = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return [elapsed, usage.ru_maxrss]


def ratios_to_memcheck(measure: Callable[[str], list[float]]) -> list[float]:
    """Alternates which tool goes first, so that a drifting machine favours neither."""
    samples: dict[str, list[list[float]]] = {"uverbscheck": [], "memcheck": []}
    for turn in range(ROUNDS):
        for tool in sorted(samples, reverse=bool(turn % 2)):
            samples[tool].append(measure(tool))
    ours, theirs = ([statistics.median(column) for column in zip(*rows)]
                    for rows in samples.values())
    return [mine / peers for mine, peers in zip(ours, theirs)]


def without_rdma(build: Path) -> list[Figure]:
    env = {"VALGRIND_LIB": str(build / "libexec/uverbscheck")}
    figures: list[Figure] = []
    with tempfile.NamedTemporaryFile("w") as text:
        numbers = random.Random(1)
        text.writelines(f"{numbers.randrange(10**9)}\n" for _ in range(300_000))
        text.flush()
        programs = {
            "CPU-bound (gzip)": ["gzip", "-c", text.name],
            "write-heavy (dd bs=64)": ["dd", "if=/dev/zero", "of=/dev/null", "bs=64",
                                       "count=500000"],
        }
        for label, program in programs.items():
            seconds, peak = ratios_to_memcheck(
                lambda tool: seconds_and_peak([*valgrind(tool), *program], env))
            figures += [(f"No RDMA, {label}: time / Memcheck's", seconds, "<=", 1.03),
                        (f"No RDMA, {label}: peak memory / Memcheck's", peak, "<=", 1.05)]
    return figures


def verbs_loop(build: Path, prefix: list[str], kind: str, count: int,
               abi: str = "ioctl") -> list[float]:
    done = subprocess.run([build / "bin/uverbs-run", f"--abi={abi}", *prefix, "--error-exitcode=9",
                           build / "bench/verbs_loop", kind, str(count)],
                          stdout=subprocess.PIPE, text=True, check=True)
    return [float(word) for word in done.stdout.split()]


def loop_times(build: Path) -> list[Figure]:
    def ratio(kind: str, count: int, abi: str = "ioctl") -> float:
        return ratios_to_memcheck(
            lambda tool: verbs_loop(build, valgrind(tool), kind, count, abi))[0]

    return [("ibv_modify_qp loop by ioctl: time / Memcheck's", ratio("modify", 40_000), "<=", 1.15),
            ("ibv_modify_qp loop by write(): time / Memcheck's", ratio("modify", 40_000, "write"),
             "<=", 1.15),
            ("Post and poll loop: time / Memcheck's", ratio("post", 400_000), "<=", 1.25)]


def memory_growth(build: Path) -> list[Figure]:
    # Memcheck's queue of freed blocks would otherwise still be filling after a tenth of the loop.
    prefix = [*valgrind("uverbscheck"), "--freelist-vol=1000000"]

    def growth(kind: str, count: int) -> float:
        _, early, late = verbs_loop(build, prefix, kind, count)
        return late / early

    return [("Memory after 1,000,000 requests / after 100,000", growth("post", 1_000_000),
             "<=", 1.01),
            ("Memory after 100,000 objects / after 10,000", growth("objects", 100_000), "<=", 1.01)]


def time_to_verdict(build: Path) -> list[Figure]:
    def rping(tool: str, side: str, address: str) -> list[str]:
        return [*valgrind(tool), "rping", side, "-a", address, "-C", "5", "-V"]

    server, client = (" ".join(rping("uverbscheck", side, "127.0.0.1")) for side in ("-s", "-c"))
    runner = str(build / "bin/uverbs-run")
    script = f'{server} & "$0" --wait-listen 7174 && {client} && wait $!'
    ours = statistics.median(seconds_and_peak([runner, "sh", "-c", script, runner], {})[0]
                             for _ in range(3))
    in_guest = [sys.executable, "-B", "-m", "kernel.vm", str(SOURCE / "tests/kernel/vm/pair"),
                *rping("memcheck", "-s", "192.0.2.1"), "--", *rping("memcheck", "-c", "192.0.2.1")]
    theirs = seconds_and_peak(in_guest, {"PYTHONPATH": str(SOURCE / "tests"),
                                         "UVERBSCHECK_BUILD": str(build)})[0]
    return [(f"Verdict on an rping pair ({ours:.1f} s) / test VM and Memcheck ({theirs:.0f} s)",
             ours / theirs, "<=", 1 / 15)]
