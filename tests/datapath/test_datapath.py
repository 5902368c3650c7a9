"""Posting, completing, remote writes and lifetimes, on the software device."""

import pytest

from datapath.groups import NOT_ON_MLX4, OPTIONS_BY_PATTERN, PROGRAM
from support.cases import cases, cases_by_either_abi

CASES = cases_by_either_abi(PROGRAM, exclude=[*NOT_ON_MLX4, *OPTIONS_BY_PATTERN])
for pattern, option in OPTIONS_BY_PATTERN.items():
    CASES += cases(PROGRAM, pattern, options=(option,))


@pytest.mark.parametrize("case", CASES + cases("tests/datapath/loads_libibverbs"))
def test_data_path(case):
    case.check()
