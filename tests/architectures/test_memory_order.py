"""The order of the device's accesses, as a weakly ordered processor needs it."""

import pytest

from support.cases import cases


@pytest.mark.parametrize("case", cases("tests/architectures/memory_order", abi=None, tool=None))
def test_memory_order(case):
    case.check()
