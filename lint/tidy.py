"""Runs clang-tidy over batches of files.

Nearly all of clang-tidy's time goes into system headers, so the files of a directory that share
their flags are joined into one translation unit. A file that does not compile after its
neighbours (two private helpers of one name, say) moves to another batch, at worst its own.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from compile_flags import Flags, compile_flags

PARSE_ONLY = "--checks=-*,misc-unused-alias-decls"  # clang-tidy insists on one check
COMPILE_ERROR = re.compile(r"(?m)^(?=.*\[clang-diagnostic-error\]$)")


@dataclass
class Batch:
    files: list[Path]
    flags: Flags


@dataclass
class Outcome:
    complaints: str = ""
    retry: list[Batch] = field(default_factory=list)


class Unit:
    """A batch's files joined in a scratch directory, with each line traced to its origin."""

    def __init__(self, root: Path, scratch: Path, batch: Batch) -> None:
        first = batch.files[0]
        self.path = scratch / first.parent / f"joined{first.suffix}"
        self.flags = [*batch.flags, "-iquote", str(root / first.parent), "-ferror-limit=0"]
        self.position = re.compile(re.escape(str(self.path)) + r":(\d+)")
        self.mains = [f"main_{index}" for index in range(len(batch.files))]
        self.origins: list[tuple[Path, int]] = []
        text = []
        for file, main in zip(batch.files, self.mains):
            lines = [f"#define main {main}".encode(), *(root / file).read_bytes().splitlines()]
            lines.append(b"#undef main")
            self.origins += [(file, number) for number in range(len(lines))]
            text += lines
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(b"\n".join(text) + b"\n")
        for directory in first.parents:
            if (root / directory / ".clang-tidy").exists():
                shutil.copy(root / directory / ".clang-tidy", scratch / directory)

    def tidy(self, *options: str) -> str:
        """What clang-tidy objects to; empty if nothing."""
        renamed_mains = {
            "key": "bugprone-exception-escape.FunctionsThatShouldNotThrow",
            "value": ",".join(self.mains),
        }
        config = json.dumps({"InheritParentConfig": True, "CheckOptions": [renamed_mains]})
        command = ["clang-tidy", "--quiet", f"--config={config}", *options, str(self.path), "--"]
        result = subprocess.run(
            command + self.flags, capture_output=True, text=True, errors="replace"
        )
        if result.returncode == 0:
            return ""
        return result.stdout or f"{self.path}:1: clang-tidy failed\n{result.stderr}"

    def origin(self, position: re.Match[str]) -> tuple[Path, int]:
        return self.origins[min(int(position[1]), len(self.origins)) - 1]

    def files_with_errors(self, output: str) -> set[Path]:
        positions = map(self.position.search, COMPILE_ERROR.split(output))
        return {self.origin(position)[0] for position in positions if position}

    def with_real_positions(self, output: str) -> str:
        return self.position.sub(lambda position: "%s:%d" % self.origin(position), output)


def check_batch(root: Path, batch: Batch) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        unit = Unit(root, Path(scratch), batch)
        errors = unit.tidy(PARSE_ONLY) if len(batch.files) > 1 else ""
        if not COMPILE_ERROR.search(errors):
            return Outcome(complaints=unit.with_real_positions(unit.tidy()))
    moved = unit.files_with_errors(errors)
    if len(moved) in (0, len(batch.files)):
        moved = set(batch.files[::2])
    kept = [file for file in batch.files if file not in moved]
    return Outcome(retry=[Batch(kept, batch.flags), Batch(sorted(moved), batch.flags)])


def clang_tidy(root: Path, sources: list[Path]) -> bool:
    groups = defaultdict(list)
    for source, flags in compile_flags(root, sources).items():
        groups[source.parent, source.suffix, flags].append(source)
    batches = [Batch(files, flags) for (_, _, flags), files in groups.items()]
    batches.sort(key=lambda batch: -len(batch.files))

    clean = True
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        running = {pool.submit(check_batch, root, batch) for batch in batches}
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for outcome in (future.result() for future in finished):
                print(outcome.complaints, end="", flush=True)
                clean = clean and not outcome.complaints
                running |= {pool.submit(check_batch, root, batch) for batch in outcome.retry}
    return clean
