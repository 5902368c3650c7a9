"""The mock kernel itself, without the tool."""

import pytest

from providers.mock import Mock

PROGRAM = "tests/providers/cases"
IRDMA = ("irdma",)


@pytest.mark.parametrize("case", [
    *Mock(IRDMA, "6.12").cases(PROGRAM, "mock_answers_as_6_12", tool=None),
    *Mock(IRDMA).cases(PROGRAM, "mock_answers_as_7_3", "mock_gives_fresh_keys", tool=None),
    *Mock(IRDMA, reuse_keys=True).cases(PROGRAM, "mock_reuses_keys", tool=None)])
def test_answers(case):
    case.check()


@pytest.mark.parametrize("command, status", [
    (["sh", "-c", "exit 7"], 7), (["sh", "-c", "kill -9 $$"], 137), (["no-such-program"], 127)])
def test_gives_the_commands_exit_status(command, status):
    assert Mock(IRDMA).run(command).returncode == status


@pytest.mark.parametrize("mock", [Mock(("no_such_driver",)), Mock(()), Mock(IRDMA, "5.4")])
def test_refuses_bad_usage(mock):
    done = mock.run(["true"])
    assert done.returncode == 2 and "Usage" in done.stderr, done
