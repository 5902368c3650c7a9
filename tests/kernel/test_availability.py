"""Where the guest cannot run, its tests say why; under CI they fail."""

import sys

import pytest

from support.fabric import run
from support.paths import SOURCE

ONE_TEST = f"{SOURCE}/tests/kernel/test_judge.py::test_no_reason_is_stale[rxe]"


@pytest.mark.parametrize("ci, status, outcome", [("", 0, "1 skipped"), ("true", 1, "1 error")])
def test_without_a_guest(tmp_path, ci, status, outcome):
    finished = run([sys.executable, "-m", "pytest", "-p", "no:cacheprovider", ONE_TEST],
                   env={"CI": ci, "UVERBSCHECK_KERNEL": str(tmp_path), "COLUMNS": "500"})
    assert finished.returncode == status, finished
    assert outcome in finished.stdout
    assert f"provision {tmp_path}" in finished.stdout
