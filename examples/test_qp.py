"""The recipe for pytest:  cc -g -o qp_test qp_test.c -libverbs && pytest"""

import subprocess
import tempfile
from pathlib import Path

import pytest


def run_checked(*command: str) -> str:
    """Runs a program under the tool and returns its output. A finding fails the calling test."""
    with tempfile.TemporaryDirectory() as logs:
        # On a machine with an RDMA device, leave out uverbs-run.
        checker = ["uverbs-run", "valgrind", "--tool=uverbscheck", "--trace-children=yes"]
        checker += ["--xml=yes", f"--xml-file={logs}/%p.xml"]
        program = subprocess.run([*checker, *command], stdout=subprocess.PIPE, text=True)
        report = ["uverbs-report", "--require-commands", "--stacks", logs]
        gate = subprocess.run(report, stdout=subprocess.PIPE, text=True)
    if gate.returncode != 0:
        pytest.fail(gate.stdout, pytrace=False)
    program.check_returncode()
    return program.stdout


def test_qp_reaches_init() -> None:
    assert run_checked(str(Path(__file__).with_name("qp_test"))) == ""
