"""What was found before an exec reaches the verdict."""

import pytest

from gate.logs import outcome
from support.fabric import run, run_on_device, valgrind

TRUE = "/bin/true"
FOLLOWING = ("--trace-children=yes", "--error-exitcode=9")


def check(work, *command, name="%p.xml", options=FOLLOWING):
    (work.path / "below").mkdir()
    return run([*valgrind("--xml=yes", f"--xml-file={name}", *options), *command], cwd=work.path)


@pytest.mark.parametrize("name, words, logs", [
    ("%p.xml", [], 1), ("run.xml", [], 1), ("%p.xml", ["fail"], 1), ("%p.xml", ["cd"], 2),
], ids=["by pid", "one name", "after a failed exec", "another name"])
@pytest.mark.parametrize("bug", [[], ["bug"]], ids=["correct", "bug"])
def test_verdict(work, execs, name, words, logs, bug):
    done = check(work, execs, *bug, *words, TRUE, name=name)
    result = work.report(".")
    assert done.returncode == 9 * len(bug)
    assert outcome(result) == ((1, "FAILED: 1 finding") if bug else (0, "PASSED: 0 findings"))
    assert f"Logs: {logs}\n" in result.stdout


def test_each_of_many_programs_counts_once(work, execs):
    check(work, *[execs, "bug", "bug"] * 4)
    assert "8 times in" in work.report(".").stdout


def test_child_carries_its_own_findings_and_not_its_parents(work, execs):
    check(work, execs, "bug", "fork", execs, "fork", "bug", TRUE)
    result = work.report(".")
    assert outcome(result) == (1, "FAILED: 1 finding") and "2 times in 2 logs" in result.stdout


def test_commands_before_it_count(work):
    script = "import ctypes, os; v = ctypes.CDLL('libibverbs.so.1'); " \
        "v.ibv_get_device_list.restype = ctypes.POINTER(ctypes.c_void_p); " \
        "v.ibv_open_device(ctypes.c_void_p(v.ibv_get_device_list(None)[0])); " \
        f"os.execv('{TRUE}', ['true'])"
    options = ("--xml=yes", "--xml-file=%p.xml", "--undef-value-errors=no", *FOLLOWING)
    run_on_device([*valgrind(*options), "/usr/bin/python3", "-Ic", script], cwd=work.path)
    assert outcome(work.report("--require-commands", ".")) == (0, "PASSED: 0 findings")


def test_program_that_is_skipped_on_purpose_leaves_a_whole_log(work, execs):
    check(work, execs, "bug", TRUE, options=(*FOLLOWING, f"--trace-children-skip={TRUE}"))
    assert outcome(work.report(".")) == (1, "FAILED: 1 finding")


def test_program_that_goes_unchecked_fails(work, execs):
    check(work, execs, TRUE, options=())
    assert outcome(work.report(".")) == (1, "FAILED: 0 findings, 1 problem")


def test_text_log_keeps_its_errors(work, execs):
    run([*valgrind("--log-file=run.log", *FOLLOWING), execs, "bug", TRUE], cwd=work.path)
    assert "test_unset_byte" in work.read("run.log")
    assert "Errors before this process's exec: 1" in work.read("run.log")


def test_next_program_gets_no_descriptor_of_the_handover(work, execs):
    listing = check(work, execs, "bug", "/bin/ls", "-l", "/proc/self/fd").stdout
    assert " 1 -> " in listing and "memfd" not in listing
