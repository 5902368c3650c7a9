"""The tool beside Memcheck. Each figure is the median of several rounds' ratios."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from rounds import Figure

SOURCE = Path(__file__).resolve().parents[1]
TOOLS = ("uverbscheck", "memcheck")
SHARED_ROUNDS = 3
ALTERNATING_ROUNDS = 21


def valgrind(tool: str) -> list[str]:
    return ["valgrind", "-q", f"--tool={tool}"]


def seconds(command: Sequence[str], env: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env={**os.environ, **env}, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def usage_on_one_core(command: Callable[[str], list[str]],
                      env: dict[str, str]) -> list[tuple[float, float]]:
    """Each tool's processor time and peak memory, descendants included.

    Both run at once and take turns on one core, so a machine whose speed drifts slows both alike.
    """
    pinned = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
    children = [subprocess.Popen([*pinned, *command(tool)], env={**os.environ, **env},
                                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                for tool in TOOLS]
    usages = []
    for child in children:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        usages.append((usage.ru_utime + usage.ru_stime, float(usage.ru_maxrss)))
    for child in children:
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, child.args)
    return usages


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
            rounds = [usage_on_one_core(lambda tool: [*valgrind(tool), *program], env)
                      for _ in range(SHARED_ROUNDS)]
            cost, peak = (statistics.median(ours[part] / theirs[part] for ours, theirs in rounds)
                          for part in range(2))
            figures += [(f"No RDMA, {label}: time / Memcheck's", cost, "<=", 1.03),
                        (f"No RDMA, {label}: peak memory / Memcheck's", peak, "<=", 1.05)]
    return figures


def loop_command(build: Path, prefix: list[str], kind: str, count: int,
                 abi: str = "ioctl") -> list[str]:
    return [str(build / "bin/uverbs-run"), f"--abi={abi}", *prefix, "--error-exitcode=9",
            "--leak-check=no", str(build / "bench/verbs_loop"), kind, str(count)]


def verbs_loop(build: Path, prefix: list[str], kind: str, count: int) -> list[float]:
    printed = subprocess.check_output(loop_command(build, prefix, kind, count), text=True)
    return [float(word) for word in printed.split()]


def shared_core_ratio(build: Path, kind: str, count: int, abi: str = "ioctl") -> float:
    def loop_cost_ratio() -> float:
        whole, start_up = (
            usage_on_one_core(lambda tool: loop_command(build, valgrind(tool), kind, turns, abi),
                              {}) for turns in (count, 0))
        return (whole[0][0] - start_up[0][0]) / (whole[1][0] - start_up[1][0])

    return statistics.median(loop_cost_ratio() for _ in range(SHARED_ROUNDS))


def alternating_ratio(build: Path, kind: str, count: int) -> float:
    """For loops that run beside the device and need both cores. The tools go one after another."""
    ratios = []
    for turn in range(ALTERNATING_ROUNDS):
        taken = {tool: verbs_loop(build, valgrind(tool), kind, count)[0]
                 for tool in sorted(TOOLS, reverse=bool(turn % 2))}
        ratios.append(taken["uverbscheck"] / taken["memcheck"])
    return statistics.median(ratios)


def access_costs(build: Path) -> list[Figure]:
    def taken(tool: str, kind: str) -> float:
        return verbs_loop(build, valgrind(tool), kind, 100_000)[0]

    rounds = [(taken("uverbscheck", "beside-many"), taken("uverbscheck", "beside-few"),
               taken("memcheck", "beside-few")) for _ in range(ALTERNATING_ROUNDS // 3)]
    return [("An access between 100,000 posted receives / between 100",
             statistics.median(many / few for many, few, _ in rounds), "<=", 1.2),
            ("An access between posted receives: time / Memcheck's",
             statistics.median(few / theirs for _, few, theirs in rounds), "<=", 6)]


def loop_times(build: Path) -> list[Figure]:
    loops = [
        ("CPU-bound with an MR registered", shared_core_ratio(build, "compute", 100), 1.10),
        ("ibv_modify_qp loop by ioctl", shared_core_ratio(build, "modify", 100_000), 1.15),
        ("ibv_modify_qp loop by write()", shared_core_ratio(build, "modify", 100_000, "write"),
         1.15),
        ("Post and poll loop", alternating_ratio(build, "post", 200_000), 1.3),
        ("Short messages into a 100 MiB receive", alternating_ratio(build, "big-recv", 10_000), 2),
        ("Registering 4,000 MiB over and over", alternating_ratio(build, "huge-rereg", 100), 2),
    ]
    return [*((f"{label}: time / Memcheck's", ratio, "<=", target)
              for label, ratio, target in loops), *access_costs(build)]


def growth_under_remote_writes(build: Path, target: str) -> Figure:
    printed = subprocess.check_output(
        [build / "bin/uverbs-run", *valgrind("uverbscheck"), "--uverbs-payload=no",
         build / "bench/remote_writes", target, "1000000"], text=True)
    early_target, late_target, early_device, late_device = map(int, printed.split())
    return (f"Memory after 1,000,000 remote writes / after 100,000, target {target}",
            max(late_target / early_target, late_device / early_device), "<=", 1.01)


def memory_growth(build: Path) -> list[Figure]:
    # Memcheck's queue of freed blocks would otherwise still be filling after a tenth of the loop.
    prefix = [*valgrind("uverbscheck"), "--freelist-vol=1000000"]

    def growth(kind: str, count: int) -> float:
        _, early, late = verbs_loop(build, prefix, kind, count)
        return late / early

    return [("Memory after 1,000,000 requests / after 100,000", growth("post", 1_000_000),
             "<=", 1.01),
            ("Memory after 100,000 objects / after 10,000", growth("objects", 100_000), "<=", 1.01),
            ("Memory after 4,000 QPs destroyed with 512 receives each / after 400",
             growth("abandon", 4000), "<=", 1.05),
            *(growth_under_remote_writes(build, target) for target in ("asleep", "awake"))]


def time_to_verdict(build: Path) -> list[Figure]:
    def rping(tool: str, side: str, address: str) -> list[str]:
        return [*valgrind(tool), "rping", side, "-a", address, "-C", "5", "-V"]

    server, client = (" ".join(rping("uverbscheck", side, "127.0.0.1")) for side in ("-s", "-c"))
    runner = str(build / "bin/uverbs-run")
    script = f'{server} & "$0" --wait-listen 7174 && {client} && wait $!'
    ours = statistics.median(seconds([runner, "sh", "-c", script, runner], {}) for _ in range(3))
    in_guest = [sys.executable, "-B", "-m", "kernel.vm", str(SOURCE / "bench/guest-pair"),
                *rping("memcheck", "-s", "192.0.2.1"), "--", *rping("memcheck", "-c", "192.0.2.1")]
    theirs = seconds(in_guest, {"PYTHONPATH": str(SOURCE / "tests"),
                                "UVERBSCHECK_BUILD": str(build)})
    return [(f"Verdict on an rping pair ({ours:.1f} s) / test VM and Memcheck ({theirs:.0f} s)",
             ours / theirs, "<=", 1 / 15)]
