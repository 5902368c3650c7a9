"""The tool on Soft-iWARP: correct programs are silent, and planted bugs are named."""

import pytest

from kernel.guest_cases import IN_THE_GUEST, only_in_the_full_run, run_cases
from kernel.scenarios import NEWER
from support.cases import judge, list_cases

pytestmark = [*IN_THE_GUEST, only_in_the_full_run]

PROGRAM = "tests/kernel/iwarp-cases"
CASES = list_cases(PROGRAM)


@pytest.fixture(scope="module")
def on_siw(guest):
    return run_cases(guest, PROGRAM, CASES, driver="siw")


@pytest.mark.parametrize("name", CASES)
def test_case(on_siw, name):
    judge(on_siw[name])


def test_only_newer_kernels_fill_spare_room(on_siw):
    result = on_siw["spare_room_is_defined_only_if_the_kernel_fills_it"]
    assert result.output.split() == ["filled" if NEWER else "left"]
