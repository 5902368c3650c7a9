"""What uverbs-run costs a program that does not use the device."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from rounds import Figure, medians, output_of

DIRECTORIES, FILES_IN_EACH = 200, 100


def timer(*command: str | Path) -> Callable[[], float]:
    def seconds() -> float:
        start = time.perf_counter()
        output_of(*command)
        return time.perf_counter() - start

    return seconds


def slowdown(build: Path, command: list[str], *options: str) -> float:
    under, plain = medians(timer(build / "bin/uverbs-run", *options, *command), timer(*command),
                           rounds=3 if options else 11)
    return under / plain


def by_default(build: Path, label: str, target: float, command: list[str]) -> Figure:
    return (f"{label}: time under uverbs-run / without", slowdown(build, command), "<=", target)


def with_traps(build: Path, command: list[str]) -> list[Figure]:
    return [(f"The same with {option}", slowdown(build, command, option), "<=", None)
            for option in ("--trap=paths", "--trap=all")]


def dd(output: str) -> list[str]:
    return ["dd", "if=/dev/zero", f"of={output}", "bs=64", "count=1000000", "status=none"]


def figures(build: Path) -> list[Figure]:
    with tempfile.TemporaryDirectory() as top, tempfile.NamedTemporaryFile() as output:
        for number in range(DIRECTORIES):
            directory = Path(top, str(number))
            directory.mkdir()
            for name in range(FILES_IN_EACH):
                (directory / str(name)).write_text("a short line\n" * 8)
        find = ["find", top, "-type", "f", "-exec", "wc", "{}", "+"]
        return [by_default(build, "dd bs=64 to a file", 1.15, dd(output.name)),
                by_default(build, "dd bs=64 to /dev/null", 1.15, dd("/dev/null")),
                *with_traps(build, dd("/dev/null")),
                by_default(build, f"find with wc over {DIRECTORIES * FILES_IN_EACH:,} small files",
                           1.3, find),
                *with_traps(build, find)]
