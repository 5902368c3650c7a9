"""Runs the walker's GoogleTest suites."""

import re

from support.fabric import run
from support.paths import BUILD


def test_unit_tests_and_properties():
    result = run([BUILD / "tests/abi-model/unit", "--gtest_brief=1"])
    assert result.returncode == 0, str(result)
    assert re.search(r"PASSED  \] [1-9]\d+ tests", result.stdout)
