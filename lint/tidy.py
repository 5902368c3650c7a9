"""Runs clang-tidy over batches of files.

Nearly all of clang-tidy's time goes into system headers, so the files of a component that share
their flags are joined into one translation unit. A file that does not compile after the others
(two private helpers of one name, say) moves to another batch, at worst its own.

bugprone-exception-escape follows calls through the unit, so it finds more in a whole component
than in a few of its files.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compile_flags import Flags, compile_flags
from joining import joinable

PARSE_ONLY = "--checks=-*,misc-unused-alias-decls"  # clang-tidy insists on one check
COMPILE_ERROR = re.compile(r"(?m)^(?=.*\[clang-diagnostic-error\]$)")


def configurations(root: Path, file: Path) -> tuple[Path, ...]:
    candidates = (directory / ".clang-tidy" for directory in file.parents)
    return tuple(path for path in candidates if (root / path).exists())


class Unit:
    """A batch's files joined in a scratch directory, with each line traced to its origin."""

    def __init__(self, root: Path, scratch: Path, files: list[Path], flags: Flags) -> None:
        first = files[0]
        self.path = scratch / first.parent / f"joined{first.suffix}"
        folders = dict.fromkeys(root / file.parent for file in files)
        self.flags = [*flags, *(f"-iquote{folder}" for folder in folders), "-ferror-limit=0"]
        self.position = re.compile(re.escape(str(self.path)) + r":(\d+)")
        self.mains = [f"main_{index}" for index in range(len(files))]
        self.origins: list[tuple[Path, int]] = []
        text = []
        for file, main in zip(files, self.mains):
            lines = [f"#define main {main}".encode(), *(root / file).read_bytes().splitlines()]
            lines.append(b"#undef main")
            self.origins += [(file, number) for number in range(len(lines))]
            text += lines
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(b"\n".join(text) + b"\n")
        for configuration in configurations(root, first):
            shutil.copy(root / configuration, scratch / configuration)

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


def compile_errors(root: Path, files: list[Path], flags: Flags) -> tuple[bool, set[Path]]:
    """Whether the files fail to compile together, and which of them the errors name."""
    with tempfile.TemporaryDirectory() as scratch:
        unit = Unit(root, Path(scratch), files, flags)
        output = unit.tidy(PARSE_ONLY)
    return bool(COMPILE_ERROR.search(output)), unit.files_with_errors(output)


def complaints_about(root: Path, files: list[Path], flags: Flags) -> str:
    if not files:
        return ""
    kept = joinable(root, files)
    while len(kept) > 1:  # A parse costs a quarter of the checks, which an error would waste.
        failed, misfits = compile_errors(root, kept, flags)
        if not failed:
            break
        if len(misfits) in (0, len(kept)):
            halves = files[: len(files) // 2], files[len(files) // 2:]
            return "".join(complaints_about(root, half, flags) for half in halves)
        kept = [file for file in kept if file not in misfits]
    with tempfile.TemporaryDirectory() as scratch:
        unit = Unit(root, Path(scratch), kept, flags)
        complaints = unit.with_real_positions(unit.tidy())
    return complaints + complaints_about(root, [file for file in files if file not in kept], flags)


def component(file: Path) -> tuple[str, ...]:
    """Across these, names and system headers clash too often for joining to pay."""
    return file.parent.parts[: 2 if file.is_relative_to("tests") else 1]


def clang_tidy(root: Path, sources: list[Path]) -> bool:
    groups = defaultdict(list)
    for source, flags in compile_flags(root, sources).items():
        groups[component(source), configurations(root, source), source.suffix, flags].append(source)
    batches = [(files, flags) for (*_, flags), files in groups.items()]
    batches.sort(key=lambda batch: -len(batch[0]))

    clean = True
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for complaints in pool.map(lambda batch: complaints_about(root, *batch), batches):
            print(complaints, end="", flush=True)
            clean = clean and not complaints
    return clean
