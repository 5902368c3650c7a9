"""Which calls are trapped, and that what is not about the device goes on as without uverbs-run."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.cases import cases
from support.fabric import rdma_cm_listener, run, run_on_device, run_pair, valgrind
from support.paths import BUILD, UVERBS_RUN

DENYING = BUILD / "tests/launcher/denying"
OF_NODES = {"open-as-a-node", "write-to-a-node"}
LOOKUPS = {"stat", "access", "open-to-read"}
THE_REST = {"write", "fstat", "open-to-write", "open-as-fopen-w+"}


def skip_without_mounts(**arguments):
    done = run_on_device(["true"], device_options=["--trap=device"], **arguments)
    if "this machine gives none" in done.stderr:
        pytest.skip(done.stderr)


def trapped_calls(*launcher):
    probe = Path(__file__).with_name("probe_traps.py")
    with subprocess.Popen([*launcher, sys.executable, probe], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        return set(process.communicate("\n")[0].split())


def test_by_default_only_what_may_be_about_a_node_is_trapped():
    skip_without_mounts()
    assert trapped_calls(UVERBS_RUN) == OF_NODES


@pytest.mark.parametrize("trap, calls", [("paths", OF_NODES | LOOKUPS),
                                         ("all", OF_NODES | LOOKUPS | THE_REST)])
def test_more_is_trapped_on_request(trap, calls):
    assert trapped_calls(UVERBS_RUN, f"--trap={trap}") == calls


@pytest.mark.parametrize("denied", ["unshare", "mount"])
def test_without_a_namespace_lookups_are_trapped_too(denied):
    assert trapped_calls(DENYING, denied, UVERBS_RUN) == OF_NODES | LOOKUPS
    done = run([DENYING, denied, UVERBS_RUN, "--trap=device", "true"])
    assert done.returncode == 125 and "--trap=paths" in done.stderr, done


@pytest.mark.parametrize("case", [
    pytest.param(*case.values, id=f"{case.id}-{trap}", marks=case.marks)
    for trap in ("auto", "paths", "all")
    for case in cases("tests/launcher/cases", "copy_*", "nodes_*", tool=None,
                      device_options=(f"--trap={trap}",))])
def test_descriptor(case):
    case.check()


def test_a_copy_that_cannot_be_followed_is_warned_of():
    script = "exec 9<>/dev/infiniband/rdma_cm"
    assert run_on_device(["sh", "-c", script]).stderr == ""
    done = run([DENYING, "ptrace", UVERBS_RUN, "sh", "-c", script])
    assert "cannot be followed" in done.stderr and "--trap=all" in done.stderr, done


@pytest.mark.parametrize("trap", ["paths", "all"])
def test_the_tool_knows_the_device_however_it_is_trapped(trap):
    rping = ["rping", "-a", "127.0.0.1", "-C", "1"]
    sides = run_pair([*rping, "-s"], [*valgrind(), *rping, "-c", "-V"], ready=rdma_cm_listener(),
                     abi="write", device_options=[f"--trap={trap}"])
    assert [(side.returncode, side.errors) for side in sides] == [(0, [])] * 2, sides


@pytest.mark.parametrize("unprivileged", [False, True])
def test_the_rest_of_the_machine_looks_as_before(unprivileged):
    skip_without_mounts(unprivileged=unprivileged)
    script = """id -u; id -g; umask; pwd; grep ^CapEff /proc/self/status
        stat -Lc '%n %F %t:%T %a' /dev/null /dev/shm /dev/pts /dev/ptmx /dev/fd /dev/urandom
        ls /sys/class/net /sys/class/misc/ /dev | grep -v -e infiniband -e rdma_cm
        cat /sys/class/net/lo/mtu; realpath /sys/class/net/lo; script -qec 'test -t 0' /dev/null
        file=$(mktemp -p /dev/shm); rm "$file"; echo end"""
    results = [run_on_device(["sh", "-ec", script], device_options=[f"--trap={trap}"],
                             unprivileged=unprivileged, env={"SHELL": "/bin/sh"})
               for trap in ("device", "all")]
    assert results[0] == results[1] and results[0].stdout.endswith("end\n"), results


def test_the_namespace_lets_a_shell_walk_in():
    skip_without_mounts()
    script = "cd /sys/class/infiniband/mlx4_0/ports; cat 1/state; ls /sys/class | grep _verbs"
    assert run_on_device(["sh", "-ec", script]).stdout == "4: ACTIVE\ninfiniband_verbs\n"
