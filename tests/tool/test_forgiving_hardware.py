"""Rules that do not hold for on-demand MRs, or for CQs that ignore an overrun."""

import pytest

from support.cases import cases


@pytest.mark.parametrize("case", cases("tests/tool/forgiving_hardware"))
def test_case(case):
    case.check()
