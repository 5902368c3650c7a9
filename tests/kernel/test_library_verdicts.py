"""The checks of the libraries' calls on rxe, whose provider sends an AH to the kernel."""

import pytest

from kernel.guest_cases import IN_THE_GUEST, only_in_the_full_run, run_cases
from support.cases import judge, list_cases

pytestmark = [*IN_THE_GUEST, only_in_the_full_run]

PROGRAM = "tests/library/cases"
CASES = sorted(set(list_cases(PROGRAM)) - set(list_cases(PROGRAM, "origins_*")))


@pytest.fixture(scope="module")
def on_rxe(guest):
    return run_cases(guest, PROGRAM, CASES)


@pytest.mark.parametrize("name", CASES)
def test_call(on_rxe, name):
    judge(on_rxe[name])
