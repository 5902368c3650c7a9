import pytest

from gate.logs import DATA, Workspace
from support.fabric import run


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def execs(tmp_path_factory):
    program = tmp_path_factory.mktemp("execs") / "execs"
    assert run(["cc", "-g", "-o", program, DATA / "execs.c"]).returncode == 0
    return program
