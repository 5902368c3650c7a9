"""Unmodified programs, with Debian's libraries and with ones that have no annotations."""

import re
import shutil

import pytest

from support.fabric import ABIS, rdma_cm_listener, run, run_on_device, run_pair, valgrind
from support.paths import BUILD

RPING = ["rping", "-a", "127.0.0.1", "-C", "5", "-V"]


@pytest.mark.parametrize("abi", ABIS)
def test_rping_as_an_unprivileged_user(abi):
    server, client = run_pair([*valgrind(), *RPING, "-s"], [*valgrind(), *RPING, "-c", "-v"],
                              ready=rdma_cm_listener(), abi=abi, unprivileged=True)
    for side in server, client:
        assert side.returncode == 0, side
        assert "Syscall param" not in side.stderr, side
        assert " decoded, 0 not decoded" in side.stderr and ": 0 decoded" not in side.stderr, side
    assert client.stdout.count("ping data: rdma-ping-") == 5


@pytest.fixture(scope="module")
def unannotated_rdma_core():
    """conda-forge's build, which "make check-rdma-core-newest" shares."""
    prefix = BUILD / "downloads/rdma-core-newest"
    if not (prefix / "bin/ibv_devinfo").exists():
        if not shutil.which("micromamba"):
            pytest.skip("conda-forge's rdma-core needs micromamba")
        made = run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "rdma-core"])
        assert made.returncode == 0, made
    return prefix


@pytest.mark.xdist_group("unannotated")
@pytest.mark.parametrize("abi", ABIS)
def test_responses_need_no_annotations(unannotated_rdma_core, abi):
    def errors_under(tool):
        command = [*valgrind(tool=tool), unannotated_rdma_core / "bin/ibv_devinfo", "-v"]
        done = run_on_device(command, abi=abi)
        assert done.returncode == 0 and "PORT_ACTIVE" in done.stdout, done
        return int(re.search(r"ERROR SUMMARY: (\d+)", done.stderr)[1]), done

    assert errors_under("memcheck")[0] > 100
    count, done = errors_under("uverbscheck")
    assert count == 0, done
