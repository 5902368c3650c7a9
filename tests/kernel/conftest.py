"""The one guest that all tests here share."""

import os

import pytest

from kernel.vm.guest import Guest, why_unavailable


def pytest_collection_modifyitems(items):
    """The guest's tests all go to one worker. Started late, they would leave the others idle."""
    items.sort(key=lambda item: "guest" not in item.fixturenames)


@pytest.fixture(scope="session")
def guest():
    problem = why_unavailable()
    if problem and os.environ.get("CI") == "true":
        pytest.fail(f"the kernel tests must run under CI, but {problem}", pytrace=False)
    if problem:
        pytest.skip(problem)
    with Guest() as booted:
        yield booted
