"""Runs programs on the mock kernel (kernel/main.cpp), with the machine's own stock providers.

LD_LIBRARY_PATH chooses the rdma-core, as `make check-rdma-core-newest` sets it.
"""

import re
import shlex
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from support import fabric
from support.cases import cases
from support.paths import BUILD

MOCK_KERNEL = BUILD / "tests/providers/mock-kernel"
RELEASES = ("6.12", "7.3")


@dataclass(frozen=True)
class Mock:
    """A machine with one device, called DRIVER_0, for each of these drivers."""

    drivers: tuple
    linux: str = "7.3"
    reuse_keys: bool = False  # a registration gets the key that was released last

    @property
    def prefix(self):
        return [str(MOCK_KERNEL), f"--linux={self.linux}", *["--reuse-keys"] * self.reuse_keys,
                *(f"--device={driver}" for driver in self.drivers), "--"]

    def run(self, command, **arguments):
        """As fabric.run. Start the command with fabric.valgrind() to run it under the tool."""
        return fabric.run([*self.prefix, *command], **arguments)

    def cases(self, program, *patterns, suffix="", **configuration):
        """As support.cases.cases, with `suffix` added to each id. tool=None runs them bare."""
        inside = f'set -- {shlex.join(self.prefix)} "$@"'
        return [pytest.param(*case.values, id=case.id + suffix, marks=case.marks)
                for case in cases(program, *patterns, abi=None, preparation=inside,
                                  **configuration)]


@cache
def libibverbs():
    """The file that programs load."""
    listing = subprocess.run(["ldd", BUILD / "tests/providers/cases"], stdout=subprocess.PIPE,
                             text=True, check=True).stdout
    return Path(re.search(r"libibverbs\.so\.1 => (\S+)", listing)[1]).resolve()


def rdma_core_version():
    """44 for libibverbs.so.1.14.44.0."""
    return int(libibverbs().name.split(".")[-2])


def needs_rdma_core(version):
    """A mark for tests of what older libraries lack."""
    return pytest.mark.skipif(rdma_core_version() < version,
                              reason=f"needs rdma-core {version}: make check-rdma-core-newest")
