"""Open MPI over UCX, run as docs/mpi.md says: the line between written and unwritten is exact."""

import os
import shutil

import pytest

from support import fabric
from support.paths import BUILD, SOURCE, UVERBS_RUN
from support.verdict import ERROR_MARKERS, errors_in

PROGRAM = BUILD / "tests/mpi/boundary"
CALLS = ("send", "issend", "bcast", "gatherv", "allreduce", "put", "get", "accumulate")

SIZES = [64 << shift for shift in range(17)]
# Enough for malloc to hand out memory whose registration is still cached.
ROUNDS = 8


@pytest.fixture(autouse=True)
def open_mpi():
    if not PROGRAM.exists() or not shutil.which("mpirun"):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("Open MPI is missing: apt-get install libopenmpi-dev openmpi-bin")


@pytest.mark.parametrize("sent, options", [("whole", []), ("written", ["--uverbs-payload=yes"])])
def test_only_the_unwritten_byte_is_reported(tmp_path, sent, options):
    done = fabric.run(
        [SOURCE / "examples/mpi-check", "2", "--vgdb=no", ERROR_MARKERS,
         f"--log-file={tmp_path}/%p.log", *options, PROGRAM, sent, ROUNDS, *SIZES], timeout=550,
        env={"PATH": f"{UVERBS_RUN.parent}:{os.environ['PATH']}", "OMPI_ALLOW_RUN_AS_ROOT": "1",
             "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"})
    assert done.returncode == 0, done
    assert done.stdout.splitlines() == [f"{call} {size}: arrived 7, last 0, next 1"
                                        for size in SIZES for call in CALLS for _ in range(ROUNDS)]
    logs = [log.read_text() for log in tmp_path.iterdir()]
    assert len(logs) == 2 and all("RDMA remote writes: exact" in log for log in logs)
    assert [error for log in logs for error in errors_in(log)
            if "errors_from_using" not in error] == []
