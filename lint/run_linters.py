"""Runs every linter on the project's own files. "make lint" starts it in the build directory."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Callable

from include_order import check_include_order
from tidy import clang_tidy

ROOT = Path(__file__).resolve().parents[1]
LANGUAGES = {".c": "source", ".cpp": "source", ".h": "header", ".py": "python", ".sh": "shell"}


def project_files() -> list[Path]:
    """All that .gitignore lets through. An empty repository makes this work in a tarball too."""
    with tempfile.TemporaryDirectory() as empty:
        subprocess.run(["git", "init", "--quiet", "--bare", empty], check=True)
        git = ["git", f"--git-dir={empty}", "--work-tree=."]
        listing = subprocess.check_output(
            [*git, "ls-files", "-z", "--others", "--exclude-standard"], cwd=ROOT, text=True
        )
    files = [Path(name) for name in listing.split("\0") if (ROOT / name).is_file()]
    builds = {path.parent for path in ROOT.glob("*/config.status")}
    return [file for file in files if builds.isdisjoint((ROOT / file).parents)]


def language(file: Path) -> str:
    if file.suffix in LANGUAGES:
        return LANGUAGES[file.suffix]
    with open(ROOT / file, "rb") as stream:
        first_line = stream.readline(200)
    if re.match(rb"#!.*\b(ba|da)?sh\b", first_line):
        return "shell"
    return "python" if re.match(rb"#!.*\bpython", first_line) else "other"


def command(*words: str) -> Callable[[list[Path]], bool]:
    return lambda files: subprocess.run([*words, *files], cwd=ROOT).returncode == 0


def mypy(files: list[Path]) -> bool:
    """Each top directory holds scripts that import one another, and is checked by itself."""
    options = ["--strict", "--scripts-are-modules", "--no-error-summary"]
    run = command("mypy", *options, f"--cache-dir={Path('.mypy_cache').resolve()}")
    tops = sorted({file.parts[0] for file in files})
    return all([run([file for file in files if file.parts[0] == top]) for top in tops])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--linters", default="", help="run only these (space-separated)")
    parser.add_argument("paths", nargs="*", type=Path, help="relative to the top of the source")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    everything = project_files()
    files = defaultdict(list)
    for path in arguments.paths or [Path()]:
        chosen = [file for file in everything if file.is_relative_to(path)]
        if not chosen:
            sys.exit(f"lint: {path} holds none of the project's files")
        for file in chosen:
            files[language(file)].append(file)

    typed = [file for file in files["python"] if file.parts[0] != "tests"]
    linters: dict[str, tuple[Callable[[list[Path]], bool], list[Path]]] = {
        "clang-format": (
            command("clang-format", "--dry-run", "--Werror"),
            files["source"] + files["header"],
        ),
        "include-order": (
            lambda sources: check_include_order(ROOT, sources),
            files["source"] + files["header"],
        ),
        "shellcheck": (command("shellcheck", "--external-sources"), files["shell"]),
        "flake8": (command("flake8"), files["python"]),
        "mypy": (mypy, typed),
        "clang-tidy": (lambda sources: clang_tidy(ROOT, sources), files["source"]),
    }
    failed = []
    for name in arguments.linters.split() or linters:
        if name not in linters:
            sys.exit(f"lint: no linter {name}; there are {', '.join(linters)}")
        if name != "include-order" and not shutil.which(name):
            sys.exit(f"lint: {name} is missing: apt-get install {name}")
        run, inputs = linters[name]
        start = time.monotonic()
        if inputs and not run(inputs):
            failed.append(name)
        print(f"lint: {name}, {len(inputs)} files, {time.monotonic() - start:.0f} s", flush=True)
    print(f"lint: FAILED: {', '.join(failed)}" if failed else "lint: clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
