"""Joining files for clang-tidy loses no file and no position."""

import shutil
import sys

import pytest

from support.fabric import run
from support.paths import SOURCE

pytestmark = pytest.mark.skipif(not shutil.which("clang-tidy"), reason="clang-tidy is missing")

PROGRAM = "static int* helper() { return %s; }\nint main() { return helper() != nullptr; }\n"


def lint(project, files):
    shutil.copytree(SOURCE / "lint", project / "lint")
    shutil.copy(SOURCE / ".clang-tidy", project)
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    commands = "".join(f"\tc++ -DFROM_MAKE=nullptr -c -o x.o {name}\n" for name in files)
    (project / "Makefile").write_text(f"every-binary:\n{commands}")
    return run([sys.executable, "-B", "lint/run_linters.py", "--linters=clang-tidy"], cwd=project)


def faulty_lines(result):
    places = [line.split(": ")[0] for line in result.stdout.splitlines() if "error:" in line]
    return sorted(place.rsplit(":", 1)[0] for place in places)


def test_clashing_files_pass_with_their_own_flags(tmp_path):
    result = lint(tmp_path, {f"{name}.cpp": PROGRAM % "FROM_MAKE" for name in "abc"})
    assert result.returncode == 0 and "clang-tidy, 3 files" in result.stdout, result


def test_every_fault_is_reported_where_it_is(tmp_path):
    result = lint(tmp_path, {
        "a.cpp": PROGRAM % "0", "b.cpp": "\n" + PROGRAM % "0", "c.cpp": "\n\nint* c = 0;\n",
        "d.cpp": "int main() { throw 1; }\n", "e.cpp": "int e = undeclared;\n"})
    assert result.returncode == 1
    assert faulty_lines(result) == ["a.cpp:1", "b.cpp:2", "c.cpp:3", "d.cpp:1", "e.cpp:1"], result


def test_a_neighbours_use_of_a_name_hides_no_idle_using(tmp_path):
    using = '#include "../library.h"\nusing library::call;\n'
    result = lint(tmp_path, {"part/library.h": "namespace library { void call(); }\n",
                             "part/a/idle.cpp": using + "void idle() { library::call(); }\n",
                             "part/b/user.cpp": using + "void user() { call(); }\n"})
    assert faulty_lines(result) == ["part/a/idle.cpp:2"], result


def test_files_whose_headers_clash_are_still_checked(tmp_path):
    files = {}
    for name in "abc":
        files[f"part/{name}/{name}.h"] = "struct Same {};\n"
        files[f"part/{name}/{name}.cpp"] = f'#include "{name}.h"\nint* {name} = 0;\n'
    assert faulty_lines(lint(tmp_path, files)) == [f"part/{x}/{x}.cpp:2" for x in "abc"]
