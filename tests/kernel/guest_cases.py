"""Runs programs of cases (tests/support/cases.h) in the guest."""

import os
import shutil
import tempfile

import pytest

from kernel.vm.guest import ADDRESS, GID_INDEX, IPV6_ADDRESS
from support.cases import case_command
from support.paths import BUILD, VALGRIND_LIB
from support.verdict import read_result

# One worker gets every test of this directory, and so boots the only guest.
IN_THE_GUEST = [pytest.mark.xdist_group("kernel"), pytest.mark.timeout(1800)]

CASE_SECONDS = 300
RUN_SECONDS = 1500


def environment():
    """The guest's addresses, and the same Valgrind and rdma-core as outside it."""
    inherited = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH")
                 if name in os.environ}
    inherited["PATH"] += ":/usr/sbin:/sbin"
    return {**inherited, "VALGRIND_LIB": VALGRIND_LIB, "RDMA_IP": ADDRESS,
            "RDMA_IPV6": IPV6_ADDRESS, "RDMA_GID_INDEX": str(GID_INDEX)}


def route(abi):
    """A prefix for a command: the guest's counterpart of uverbs-run's --abi."""
    return [BUILD / "tests/kernel/without-ioctl"] if abi == "write" else []


def run_cases(guest, program, names, *, abi="ioctl", options=(), tool="uverbscheck", env=None,
              prefix=()):
    """The Result of each named case. `tool` None runs them natively."""
    directory = tempfile.mkdtemp(dir=guest.shared)
    scratch = f"/run/{os.path.basename(directory)}"  # in memory, as small writes to 9p are slow
    command = case_command(BUILD / program, scratch, names, options=options, tool=tool,
                           timeout=CASE_SECONDS)
    script = 'mkdir "$1" && "${@:3}"; tar -C "$1" -cf "$2/results.tar" .'
    whole = guest.run(["bash", "-c", script, "bash", scratch, directory, *prefix, *route(abi),
                       *command], env={**environment(), **(env or {})}, timeout=RUN_SECONDS)
    assert whole.returncode == 0, whole.stderr
    shutil.unpack_archive(f"{directory}/results.tar", directory)
    results = {name: read_result(directory, name) for name in names}
    for result in results.values():
        if not result.entries("outcome"):
            result.output += whole.stderr + guest.console()
    return results
