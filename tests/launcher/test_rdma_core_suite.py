"""rdma-core's own tests, as python3-pyverbs ships them, run inside uverbs-run."""

import re

import pytest

from support.fabric import run_on_device
from support.stock import (RULES_THAT_THE_SUITE_BREAKS, copy_rdma_core_suite,
                           rules_broken_by_the_suite, suite_command)

# Why a test may be skipped: a feature that a ConnectX-3 or this device does not claim.
UNCLAIMED = re.compile(
    "XRCD|Device memory|dmabuf|ODP|huge pages|Parent Domain|Extended QP|Ipv4ExtSpec|Ipv6Spec"
    "|UDP with RoCEv2|Indirection Table|Extended CQ is not supported")


@pytest.fixture
def copy(tmp_path):
    return copy_rdma_core_suite(tmp_path)


def test_no_failure_and_at_least_80_passes(copy):
    done = run_on_device(["/usr/bin/python3", "run_tests.py", "-v"], cwd=copy, timeout=400)
    assert done.returncode == 0, done
    skips = re.findall(r"\.\.\. skipped (.*)", done.stderr)
    assert [reason for reason in skips if not UNCLAIMED.search(reason)] == []
    assert int(re.search(r"Ran (\d+) tests", done.stderr)[1]) - len(skips) >= 80, done


def test_under_the_tool_only_its_own_breaches_are_reported(copy, tmp_path):
    done = run_on_device(suite_command(copy, tmp_path), timeout=500)
    assert done.returncode == 0, done
    assert rules_broken_by_the_suite(tmp_path) == RULES_THAT_THE_SUITE_BREAKS
