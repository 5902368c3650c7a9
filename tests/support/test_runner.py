"""The runner and the judge must be able to fail."""

import pytest

from support.cases import cases

PROGRAM = "tests/support/selftest"
PROBLEMS = {
    "bad_unexpected": "unexpected: Syscall param write(buf)",
    "bad_missing": "missing: Syscall param write(buf)",
    "bad_fault": "missing: Syscall param write(buf) points to unaddressable",
    "bad_text": "[with 'inside a block']",
    "bad_log": "not in the log: no such line",
    "bad_check": "2 != 3",
    "bad_crash": "killed by signal 6",
}


@pytest.mark.parametrize("case", cases(PROGRAM, "good_*", "bad_*", abi=None, tool="memcheck"))
def test_verdict(case):
    if case.name.startswith("good_"):
        case.check()
    else:
        assert PROBLEMS[case.name] in "\n".join(case.result.problems())


@pytest.mark.parametrize("case", cases(PROGRAM, "hang", abi=None, tool=None, timeout=1))
def test_a_hanging_case_is_ended(case):
    assert case.result.failures() == ["timed out after 1 s"]
