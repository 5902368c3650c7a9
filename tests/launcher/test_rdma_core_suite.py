"""rdma-core's own tests, as python3-pyverbs ships them, run inside uverbs-run."""

import gzip
import os
import re
from pathlib import Path

import pytest

from support.fabric import run_on_device

SUITE = Path("/usr/share/doc/rdma-core/tests")
FOR_OTHER_DEVICES = ("test_mlx5", "test_efa", "test_cuda")

# Why a test may be skipped: a feature that a ConnectX-3 or this device does not claim.
UNCLAIMED = re.compile(
    "XRCD|Device memory|dmabuf|ODP|huge pages|Parent Domain|Extended QP|Ipv4ExtSpec|Ipv6Spec"
    "|UDP with RoCEv2|Indirection Table|Extended CQ is not supported")


def test_no_failure_and_at_least_80_passes(tmp_path):
    if not (SUITE / "run_tests.py").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {SUITE}: python3-pyverbs")
    copy = tmp_path / "tests"
    copy.mkdir()
    for file in SUITE.glob("*.py*"):
        if file.is_file() and not file.name.startswith(FOR_OTHER_DEVICES):
            text = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
            (copy / file.name.removesuffix(".gz")).write_bytes(text)

    done = run_on_device(["/usr/bin/python3", "run_tests.py", "-v"], cwd=copy, timeout=400)
    assert done.returncode == 0, done
    skips = re.findall(r"\.\.\. skipped (.*)", done.stderr)
    assert [reason for reason in skips if not UNCLAIMED.search(reason)] == []
    assert int(re.search(r"Ran (\d+) tests", done.stderr)[1]) - len(skips) >= 80, done
