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


def slowdowns(build: Path, label: str, target: float, *command: str) -> list[Figure]:
    def slowdown(rounds: int, *options: str) -> float:
        under, plain = medians(timer(build / "bin/uverbs-run", *options, *command), timer(*command),
                               rounds=rounds)
        return under / plain

    return [(f"{label}: time under uverbs-run / without", slowdown(11), "<=", target),
            *((f"The same with {option}", slowdown(3, option), "<=", None)
              for option in ("--trap=paths", "--trap=all"))]


def figures(build: Path) -> list[Figure]:
    with tempfile.TemporaryDirectory() as top:
        for number in range(DIRECTORIES):
            directory = Path(top, str(number))
            directory.mkdir()
            for name in range(FILES_IN_EACH):
                (directory / str(name)).write_text("a short line\n" * 8)
        return [*slowdowns(build, "dd bs=64", 1.15, "dd", "if=/dev/zero", "of=/dev/null", "bs=64",
                           "count=1000000", "status=none"),
                *slowdowns(build, f"find with wc over {DIRECTORIES * FILES_IN_EACH:,} small files",
                           1.3, "find", top, "-type", "f", "-exec", "wc", "{}", "+")]
