"""Finds each file's compile flags in a dry run of the Makefile in the current directory."""

import re
import shlex
import subprocess
from pathlib import Path

Flags = tuple[str, ...]

# Only the flags that change what the code means: Clang does not know all of GCC's others.
MEANINGFUL = re.compile(r"-[IDU].|-std=|-nostdinc|-ffreestanding|-fno-(exceptions|rtti)")
WITH_OPERAND = {"-I", "-D", "-U", "-include", "-isystem", "-iquote", "-idirafter"}
# Automake names a source either plainly or as `test -f 'x.cpp' || echo 'srcdir/'`x.cpp.
VPATH_LOOKUP = re.compile(r"`test -f '[^']*' \|\| echo '([^']*)'`")


def dry_run() -> str:
    # make updates included files even under -n, and -B would have it empty the dependency files.
    makefile = re.sub(r"(?m)^.*# am--include-marker$", "", Path("Makefile").read_text())
    command = ["env", "-u", "MAKEFLAGS", "make", "-f", "-", "-n", "-B", "-k", "-o", "Makefile"]
    command += ["V=1", "MAKE=:", "PCH_FLAGS=", "every-binary"]
    result = subprocess.run(command, input=makefile, stdout=subprocess.PIPE, text=True, check=True)
    return VPATH_LOOKUP.sub(r"\1", result.stdout.replace("\\\n", " "))


def meaningful_flags(words: list[str]) -> Flags:
    """Without repeats, so that more files turn out to have the same."""
    options: list[Flags] = []
    for word, following in zip(words, words[1:] + [""]):
        if word in WITH_OPERAND:
            options.append((word, following))
        elif MEANINGFUL.match(word):
            options.append((word,))
    return tuple(word for option in dict.fromkeys(options) for word in option)


def compile_flags(root: Path, sources: list[Path]) -> dict[Path, Flags]:
    """Files that make does not compile, such as the examples, get the project's defaults."""
    found: dict[Path, Flags] = {}
    for line in dry_run().splitlines():
        if " -o " not in line or not re.search(r"\.(c|cpp)\b", line):
            continue
        words = shlex.split(line)
        for word in words:
            if word.endswith((".c", ".cpp")):
                found.setdefault(Path(word).resolve(), meaningful_flags(words))
    default = {".c": (f"-I{root}",), ".cpp": (f"-I{root}", "-std=c++20")}
    return {source: found.get(root / source, default[source.suffix]) for source in sources}
