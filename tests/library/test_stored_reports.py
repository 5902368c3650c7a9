"""Suppressions and baselines that were written before the calls were checked."""

import re
from pathlib import Path

from support import fabric
from support.paths import BUILD
from support.verdict import first_line

PROGRAM = BUILD / "tests/library/cases"
BRANCH = "report_in_place_of_a_branch"
BRANCH_AND_COPY = "report_of_a_branch_and_of_a_copy"
COMMAND = "report_of_a_command"


def run(case, *options, tool="uverbscheck"):
    return fabric.run_on_device([*fabric.valgrind(*options, tool=tool), PROGRAM, case])


def suppressing(tmp_path, text):
    Path(tmp_path, "stored.supp").write_text(text)
    return f"--suppressions={tmp_path}/stored.supp"


def generated(finished, kind):
    entries = re.findall(r"(?ms)^\{$.*?^\}\n", finished.stderr)
    return "".join(entry for entry in entries if f"Memcheck:{kind}\n" in entry)


def test_memchecks_suppression_covers_the_branch_and_not_the_copy(tmp_path):
    stored = generated(run(BRANCH_AND_COPY, "--gen-suppressions=all", tool="memcheck"), "Cond")
    assert "ibv_create_ah" in stored
    finished = run(BRANCH_AND_COPY, "-s", suppressing(tmp_path, stored))
    assert {first_line(error) for error in finished.errors} == {
        "Syscall param ibv_create_ah(attr.grh.hop_limit) points to uninitialised byte(s)"}
    assert "used_suppression" in finished.stderr


def test_suppression_by_the_new_name_lets_no_branch_through(tmp_path):
    stored = generated(run(BRANCH, "--gen-suppressions=all"), "Param")
    assert re.search(r"ibv_create_ah\(attr.static_rate\)\n +fun:\w*create_ah", stored)
    assert run(BRANCH, suppressing(tmp_path, stored)).errors == []


def test_suppressed_command_does_not_come_back(tmp_path):
    stored = ("{\nold\nMemcheck:Param\nuverbs(MODIFY_QP.port_num)\n...\n"
              "fun:ibv_modify_qp*\nfun:*case_report_of_a_command*\n}\n")
    assert run(COMMAND, suppressing(tmp_path, stored)).errors == []


def test_valgrind_names_the_users_variable_in_the_frame_that_it_shows():
    error, = run(COMMAND, "--read-var-info=yes", "--read-inline-info=no").errors
    frames = re.findall(r"(?m)^   (?:at|by) 0x\w+: (.*)", error)
    number = int(re.search(r"inside unfinished_step.attr.port_num,\n.*in frame #(\d+)", error)[1])
    assert "case_report_of_a_command" in frames[number]


def test_baseline_with_memchecks_error_covers_the_branch_and_not_the_copy(tmp_path):
    def judge(directory, *options, tool):
        logs = tmp_path / directory
        logs.mkdir()
        run(BRANCH_AND_COPY, "--xml=yes", f"--xml-file={logs}/%p.xml", tool=tool)
        return fabric.run([BUILD / "bin/uverbs-report", *options, tmp_path / "baseline", logs])

    assert judge("before", "--write-baseline", tool="memcheck").returncode == 0
    verdict = judge("after", "--baseline", tool="uverbscheck")
    assert "FAILED: 1 new finding" in verdict.stdout
    assert "hop_limit" in verdict.stdout and "static_rate" not in verdict.stdout
