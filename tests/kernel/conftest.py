"""The one guest that all tests here share."""

import os

import pytest

from kernel.vm.guest import Guest, why_unavailable


@pytest.fixture(scope="session")
def guest():
    problem = why_unavailable()
    if problem and os.environ.get("CI") == "true":
        pytest.fail(f"the kernel tests must run under CI, but {problem}", pytrace=False)
    if problem:
        pytest.skip(problem)
    with Guest() as booted:
        yield booted
