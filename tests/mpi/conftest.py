import os
import shutil

import pytest

from support.paths import BUILD


@pytest.fixture(autouse=True)
def open_mpi():
    if not (BUILD / "tests/mpi/boundary").exists() or not shutil.which("mpirun"):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("Open MPI is missing: apt-get install libopenmpi-dev openmpi-bin")


@pytest.fixture
def mpi_environment():
    return {"PATH": f"{BUILD}/bin:{os.environ['PATH']}", "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
