"""Unmodified programs and libraries."""

import pytest

from support.fabric import ABIS, rdma_cm_listener, run_on_device, run_pair, valgrind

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


@pytest.mark.parametrize("abi", ABIS)
def test_ibv_devinfo_is_silent(abi):
    """Under "make check-rdma-core-newest" this is a build that does not annotate responses."""
    done = run_on_device([*valgrind("--error-exitcode=9"), "ibv_devinfo", "-v"], abi=abi)
    assert done.returncode == 0 and "PORT_ACTIVE" in done.stdout, done
