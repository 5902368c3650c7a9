"""rdma-core's own tests get no report on rxe that they do not get on the device."""

import re
import tempfile
from pathlib import Path

import pytest

from kernel.guest_cases import environment, slow
from kernel.vm.guest import GID_INDEX
from support.stock import (RULES_THAT_THE_SUITE_BREAKS, copy_rdma_core_suite,
                           rules_broken_by_the_suite, suite_command)

SECONDS = 5400


# In no group, so that it gets a guest of its own beside the other stock programs.
@slow
@pytest.mark.timeout(SECONDS + 600)
def test_only_its_own_breaches_are_reported(guest):
    logs = Path(tempfile.mkdtemp(dir=guest.shared))
    command = suite_command(copy_rdma_core_suite(logs), logs)
    done = guest.run([*command, "--gid", str(GID_INDEX)], env=environment(guest), timeout=SECONDS)
    assert done.returncode == 0, done
    ran, skipped = map(int, re.search(r"Ran (\d+) (?s:.*)skipped=(\d+)", done.stderr).groups())
    assert ran - skipped >= 80, done
    # Some are in tests of features that rxe lacks.
    assert set() < rules_broken_by_the_suite(logs) <= RULES_THAT_THE_SUITE_BREAKS
