"""--uverbs-explain on a real kernel, which tells the tool nothing but an errno or a status."""

import pytest

from explain import invalid_scenarios
from explain.runs import AS_ERRORS, PROGRAM
from kernel.scenarios import JUDGE
from kernel.guest_cases import IN_THE_GUEST, only_in_the_full_run, run_cases
from support.cases import judge, list_cases

pytestmark = [*IN_THE_GUEST, only_in_the_full_run]

CASES = list_cases(PROGRAM)
INVALID = list_cases(JUDGE, invalid_scenarios.PATTERN)


@pytest.fixture(scope="module")
def by_the_libraries(guest):
    return run_cases(guest, PROGRAM, CASES, options=(AS_ERRORS,))


@pytest.fixture(scope="module")
def by_raw_commands(guest):
    return run_cases(guest, JUDGE, INVALID, options=(AS_ERRORS,))


@pytest.mark.parametrize("name", CASES)
def test_cause(by_the_libraries, name):
    judge(by_the_libraries[name])


@pytest.mark.parametrize("name", INVALID)
def test_no_explanation_is_wrong(by_raw_commands, name):
    invalid_scenarios.check(name, by_raw_commands[name])


def test_nine_refusals_in_ten_get_a_cause(by_raw_commands):
    refused = [name for name in INVALID if invalid_scenarios.errno_of(by_raw_commands[name]) != "0"]
    explained = sum(invalid_scenarios.check(name, by_raw_commands[name]) for name in refused)
    print(f"{explained} of {len(refused)} refusals get a cause, in {len(INVALID)} scenarios")
    assert explained >= 0.9 * len(refused) > 0
