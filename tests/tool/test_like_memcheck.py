"""Everything that Memcheck does works unchanged."""

import re
import subprocess
from xml.etree import ElementTree

import pytest

from support import fabric
from support.paths import BUILD
from support.verdict import strip_pids

ORDINARY_BUGS = BUILD / "tests/tool/ordinary_bugs"
RDMA_BUGS = BUILD / "tests/tool/rdma_bugs"
TOOLS = ("uverbscheck", "memcheck")


def without_what_must_differ(log):
    """The preload's name, and with its size the addresses after it."""
    log = re.sub(r"\S*vgpreload_\w+", "vgpreload", strip_pids(log))
    return re.sub(r"0x[0-9A-Fa-f]+", "0x", log)


@pytest.mark.parametrize("options", [
    ["--leak-check=full", "--track-origins=yes", "--gen-suppressions=all"],
    ["--undef-value-errors=no"],
    ["--memcheck:leak-check=full", "--read-inline-info=no"],
], ids=" ".join)
def test_same_reports(options):
    ours, theirs = (fabric.run([*fabric.valgrind("-q", "--error-exitcode=9", *options, tool=tool),
                                ORDINARY_BUGS]) for tool in TOOLS)
    assert ours.returncode == theirs.returncode == 9
    assert "Invalid write of size 1" in theirs.stderr
    assert without_what_must_differ(ours.stderr) == without_what_must_differ(theirs.stderr)


def test_same_xml_errors(tmp_path):
    def errors(tool):
        log = tmp_path / f"{tool}.xml"
        fabric.run([*fabric.valgrind("--xml=yes", f"--xml-file={log}", tool=tool), ORDINARY_BUGS])
        return [(error.findtext("kind"), [frame.findtext("fn") for frame in error.iter("frame")])
                for error in ElementTree.parse(log).iter("error")]

    ours, theirs = map(errors, TOOLS)
    assert len(theirs) == 6
    assert ours == theirs


@pytest.mark.parametrize("program", [ORDINARY_BUGS, RDMA_BUGS], ids=lambda path: path.name)
def test_suppressions_written_for_memcheck_match(program, tmp_path):
    """Blocks allocated under ibv_open_device have the preload's wrapper on the real stack."""
    options = ["--leak-check=full", "--show-leak-kinds=all", "--num-callers=7"]
    found = fabric.run_on_device(
        [*fabric.valgrind(*options, "--gen-suppressions=all", tool="memcheck"), program])
    suppressions = tmp_path / "memcheck.supp"
    suppressions.write_text("\n".join(re.findall(r"(?ms)^\{$.*?^\}$", found.stderr)) + "\n")
    assert "Memcheck:Leak" in suppressions.read_text()

    ours = fabric.run_on_device([*fabric.valgrind(*options, f"--suppressions={suppressions}",
                                                  "--uverbs-suppressions=no"), program])
    assert [e for e in ours.errors if not re.match(r"Syscall param (uverbs\(|ibv_)", e)] == []
    usage = re.compile("total heap usage: .*")
    assert usage.findall(ours.stderr) == usage.findall(found.stderr) != []


def test_vgdb_reaches_both_sets_of_commands(tmp_path):
    prefix = f"--vgdb-prefix={tmp_path}/pipe"
    with subprocess.Popen(["env", f"VALGRIND_LIB={fabric.VALGRIND_LIB}",
                           *fabric.valgrind("--vgdb=yes", prefix),
                           "sh", "-c", "echo started; while :; do :; done"],
                          stdout=subprocess.PIPE) as program:
        try:
            program.stdout.readline()
            asked = fabric.run(["vgdb", prefix, "--max-invoke-ms=0", "-c", "uverbs", "-c", "help",
                                "-c", "leak_check", "summary"])
        finally:
            program.terminate()
    for answer in ("RDMA OBJECTS: 0 alive now.", "QP HISTORY: 0", "uverbscheck monitor commands",
                   "who_points_at", "LEAK SUMMARY"):
        assert answer in asked.stdout, str(asked)
