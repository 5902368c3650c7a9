"""Runs programs of cases (tests/support/cases.h), and servers with their clients, in the guest."""

import os
import shutil
import tempfile

import pytest

from kernel.vm.guest import ADDRESS, IPV6_ADDRESS
from support.cases import case_command
from support.fabric import pair_command, read_pair
from support.paths import BUILD, VALGRIND_LIB
from support.verdict import read_result

# One worker gets every test of this directory, and so boots the only guest.
IN_THE_GUEST = [pytest.mark.xdist_group("kernel"), pytest.mark.timeout(1800)]

CASE_SECONDS = 300
RUN_SECONDS = 1500

# Under emulation a start of Valgrind takes 20 s and a case 2 s, so "make check" runs a sample.
# "make check-kernel" runs everything.
EVERYTHING = os.environ.get("UVERBSCHECK_KERNEL_TESTS") == "all"
only_in_the_full_run = pytest.mark.skipif(not EVERYTHING,
                                          reason='takes minutes: run "make check-kernel"')
slow = pytest.mark.skipif(os.environ.get("UVERBSCHECK_KERNEL_TESTS") != "stock",
                          reason='takes minutes: run "make check-kernel-stock"')

RDMA_CM_LISTENER = "rdma resource show cm_id | grep -q 'state LISTEN'"


def environment(guest):
    """The guest's addresses, and the same Valgrind and rdma-core as outside it."""
    inherited = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH")
                 if name in os.environ}
    inherited["PATH"] += ":/usr/sbin:/sbin"
    return {**inherited, "VALGRIND_LIB": VALGRIND_LIB, "RDMA_IP": ADDRESS,
            "RDMA_IPV6": IPV6_ADDRESS, "RDMA_GID_INDEX": str(guest.gid_index)}


def route(abi):
    """A prefix for a command: the guest's counterpart of uverbs-run's --abi."""
    return [BUILD / "tests/kernel/without-ioctl"] if abi == "write" else []


def run_cases(guest, program, names, *, abi="ioctl", options=(), tool="uverbscheck", env=None,
              prefix=(), driver="rxe"):
    """The Result of each named case. `tool` None runs them natively."""
    directory = tempfile.mkdtemp(dir=guest.shared)
    scratch = f"/run/{os.path.basename(directory)}"  # in memory, as small writes to 9p are slow
    command = case_command(BUILD / program, scratch, names, options=options, tool=tool,
                           timeout=CASE_SECONDS)
    script = 'mkdir "$1" && "${@:3}"; tar -C "$1" -cf "$2/results.tar" .'
    with guest.using(driver):
        whole = guest.run(
            ["bash", "-c", script, "bash", scratch, directory, *prefix, *route(abi), *command],
            env={**environment(guest), **(env or {})}, timeout=RUN_SECONDS)
    assert whole.returncode == 0, whole.stderr
    shutil.unpack_archive(f"{directory}/results.tar", directory)
    results = {name: read_result(directory, name) for name in names}
    for result in results.values():
        if not result.entries("outcome"):
            result.output += whole.stderr + guest.console()
    return results


def run_pair(guest, server, client, *, ready, abi="ioctl", env=None, driver="rxe"):
    """As support.fabric's."""
    directory = tempfile.mkdtemp(dir=guest.shared)
    # Frequent looks would take the only processor from the server.
    command = pair_command(directory, server, client, f"sleep 1 && {ready}")
    with guest.using(driver):
        whole = guest.run([*route(abi), *command], env={**environment(guest), **(env or {})})
    return read_pair(directory, whole)
