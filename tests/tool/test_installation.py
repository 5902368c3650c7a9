"""The tool and the Valgrind around it."""

import pytest

from support import fabric
from support.paths import VALGRIND_LIB, configured

PLATFORM = configured("VALGRIND_PLATFORM")


@pytest.fixture
def tool_directory(tmp_path):
    """Like the system's: links to the tool, and no suppressions of ours."""
    for file in VALGRIND_LIB.iterdir():
        if file.suffix != ".supp" or file.is_symlink():
            (tmp_path / file.name).symlink_to(file)
    return tmp_path


def run_from(directory, *options):
    return fabric.run([*fabric.valgrind(*options), "true"], env={"VALGRIND_LIB": str(directory)})


@pytest.mark.parametrize("padding", [0, 65530])
def test_upgraded_valgrind_gets_a_message(tool_directory, padding):
    stock = tool_directory / f"memcheck-{PLATFORM}"
    stock.unlink()
    stock.write_bytes(bytes(padding) + b"valgrind-3.99.1\n" + bytes(100))
    done = run_from(tool_directory)
    assert done.returncode == 1
    assert "but Valgrind 3.99.1 is installed" in done.stderr
    assert "Rebuild" in done.stderr


def test_moved_valgrind_gets_a_message(tool_directory):
    (tool_directory / f"vgpreload_core-{PLATFORM}.so").unlink()
    done = run_from(tool_directory)
    assert done.returncode == 1
    assert f"Valgrind's files are gone from {tool_directory}" in done.stderr


@pytest.mark.parametrize("options, loaded", [([], True), (["--uverbs-suppressions=no"], False),
                                             (["--default-suppressions=no"], False)])
def test_default_suppressions_are_found_beside_the_tool(tool_directory, options, loaded):
    done = run_from(tool_directory, "-v", *options)
    assert done.returncode == 0
    assert (f"{VALGRIND_LIB}/uverbscheck.supp" in done.stderr) == loaded
