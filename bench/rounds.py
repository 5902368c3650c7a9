"""What the groups of figures share."""

import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

# Its label, its value, and the relation that it should have to its target, if it has one.
Figure = tuple[str, float, str, float | None]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                          check=True).stdout


def medians(*measures: Callable[[], float], rounds: int = 5) -> list[float]:
    """The measures take turns, so that a machine whose speed drifts slows them alike."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results)]
