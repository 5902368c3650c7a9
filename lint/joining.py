"""Guesses from their text which files can share a translation unit.

A wrong guess costs time only. clang-format starts every declaration of a namespace in column 0.
"""

import re
from pathlib import Path

NAMESPACE = re.compile(r"(?m)^namespace ([\w:]+) \{")
DECLARED = re.compile(
    r"""(?mx) ^ (?: (?:struct|class|union|enum(?:\ class)?) \ (\w+) \b [^;\n]* \{
                  | using \ (\w+) \ =
                  | [A-Z_]+ \( (\w+) \) \ \{  # a test case
                  | (?!namespace|template|using) \w [^(=\n]*? [ *&] (\w+) (?: [(\[{;] | \ = ) )"""
)
USING = re.compile(r"(?m)^\s*using [\w:]*::(\w+);")
COMMENT = re.compile(r"//.*")


def declared_names(text: str) -> set[str]:
    namespace = NAMESPACE.search(text)
    names = {"".join(groups) for groups in DECLARED.findall(text)} - {"main", "decltype"}
    return {f"{namespace[1] if namespace else ''}::{name}" for name in names}


def has_idle_using(text: str) -> bool:
    """Another file's use of the name would hide that from misc-unused-using-decls."""
    code = COMMENT.sub("", text)
    return not all(re.search(rf"(?<!::)\b{name}\b", code) for name in USING.findall(code))


def joinable(root: Path, files: list[Path]) -> list[Path]:
    """Some of the files, at least one, of which no two seem to declare the same name."""
    chosen = []
    taken: set[str] = set()
    for file in files:
        text = (root / file).read_text(errors="replace")
        if has_idle_using(text):
            return [file]
        names = declared_names(text)
        if taken.isdisjoint(names):
            chosen.append(file)
            taken |= names
    return chosen
