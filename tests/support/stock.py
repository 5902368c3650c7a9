"""What stock programs are run with, and what they may report, on the device and on rxe alike."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.fabric import valgrind
from support.paths import BUILD
from support.verdict import errors_in, first_line

PINGPONG_TRANSPORTS = ("rc", "uc", "ud", "srq")
PERFTESTS = ("ib_send_bw", "ib_write_bw", "ib_read_bw", "ib_atomic_bw", "ib_write_lat")
CONNECTED_QPERF_TESTS = ("rc_bi_bw", "rc_rdma_read_bw", "rc_rdma_write_poll_lat",
                         "ver_rc_fetch_add")
LIBFABRIC_ENDPOINTS = (("verbs", "msg"), ("verbs", "dgram"), ("verbs;ofi_rxm", "rdm"))
UCX_TESTS = ("tag_bw", "ucp_put_lat", "ucp_get")
UCX_OVER_VERBS = {"UCX_TLS": "rc_verbs,ud_verbs,self"}

# For those that send memory which they never set.
UNSET_PAYLOAD = valgrind("--uverbs-payload=no", "--read-inline-info=no")

# Stock Memcheck reports these too.
OWN_BUGS = re.compile(r"""
      Syscall\ param\ (write\(buf\)|socketcall)       # unset bytes go to a TCP socket
    | Conditional.*\n.*\n.*create_srq                 # libibverbs reads an SRQ's padding
    | Invalid\ read.*\n.*ibv_destroy_qp.*\n.*rdma_destroy_qp(?s:.*)Address\ 0x0\b  # qperf -cm1
    """, re.VERBOSE)

RDMA_CORE_SUITE = Path("/usr/share/doc/rdma-core/tests")
FOR_OTHER_DEVICES = ("test_mlx5", "test_efa", "test_cuda")

# The suite's own doing: see docs/rdma-core-bugs.md.
RULES_THAT_THE_SUITE_BREAKS = {
    "Syscall param ibv_post_send(sg_list.lkey) is not the key of any MR",
    "Syscall param ibv_post_recv(sg_list.lkey) is the key of an MR on another PD",
    "Release of an MR that a request in flight names",
    "Release of an AH that a request in flight names",
}
WHOLE_COMPLETION = re.compile(r"(Conditional jump|Use of uninit)(?s:.*)/pyverbs/(cq|cmid)\.")


def beyond_their_own_bugs(side):
    return [error for error in side.errors if not OWN_BUGS.match(error)]


def without_empty_allocation(errors, caller="ibv_create_qp_ex"):
    """The errors after that for mlx5's XRC target, which Memcheck has from 3.22 on."""
    version = subprocess.check_output(["valgrind", "--version"], text=True)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < (3, 22):
        return errors
    wordings = r"posix_memalign\(\) invalid size value: 0|Unsafe allocation with size of zero"
    assert re.match(rf"(?s)({wordings}).*libmlx5.*{caller}", errors[0])
    return errors[1:]


def closing_together(endpoint, directory):
    """fi_pingpong's environment. rxm can drop its last message when the peer closes first."""
    if endpoint != "rdm":
        return {}
    return {"LD_PRELOAD": str(BUILD / "tests/device/close_together.so"),
            "MEETING_PLACE": f"{directory}/meeting"}


def suite_command(copy, logs):
    """Runs a copy of rdma-core's suite under the tool."""
    return ["env", "-C", copy, "PYTHONMALLOC=malloc",
            *valgrind("--read-inline-info=no", f"--log-file={logs}/%p.log"),
            "/usr/bin/python3", "run_tests.py"]


def rules_broken_by_the_suite(logs):
    """The headings of all its errors, but for those of pyverbs' completions."""
    errors = [error for log in logs.glob("*.log") for error in errors_in(log.read_text())]
    return {first_line(error) for error in errors if not WHOLE_COMPLETION.match(error)}


def copy_rdma_core_suite(directory, left_out=FOR_OTHER_DEVICES):
    """rdma-core's own tests, which python3-pyverbs ships partly compressed."""
    if not (RDMA_CORE_SUITE / "run_tests.py").exists():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"no {RDMA_CORE_SUITE}: python3-pyverbs")
    copy = directory / "tests"
    copy.mkdir()
    for file in RDMA_CORE_SUITE.glob("*.py*"):
        if file.is_file() and not file.name.startswith(left_out):
            text = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
            (copy / file.name.removesuffix(".gz")).write_bytes(text)
    return copy
