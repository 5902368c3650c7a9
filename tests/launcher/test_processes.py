"""uverbs-run as a parent: its command line, statuses, signals and what it leaves behind."""

import os
import signal
import subprocess

import pytest

from support.cases import cases_by_either_abi
from support.fabric import run, run_on_device
from support.paths import BUILD, UVERBS_RUN, VALGRIND_LIB


def started(script, **arguments):
    """A running uverbs-run, and the first line that its script printed."""
    process = subprocess.Popen([UVERBS_RUN, "sh", "-c", script], stdin=subprocess.PIPE,
                               stdout=subprocess.PIPE, text=True, **arguments)
    return process, process.stdout.readline().strip()


@pytest.mark.parametrize("case", cases_by_either_abi("tests/launcher/cases", tool=None,
                                                     exclude=["copy_*", "nodes_*"]))
def test_process(case):
    case.check()


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 37", 37), ("kill -9 $$", 137)])
def test_the_status_is_the_commands(script, status):
    assert run_on_device(["sh", "-c", script]).returncode == status


@pytest.mark.parametrize("separator", [[], ["--"]])
def test_the_commands_words_are_its_own(separator):
    words = ["[a,b]", "--abi=write", "", "--", "--help", "++", "-x"]
    done = run([UVERBS_RUN, "--link", "ib", *separator, "printf", "%s\n", *words])
    assert done.stdout.split("\n")[:-1] == words, done


@pytest.mark.parametrize("arguments, status, cause", [
    ([], 2, "COMMAND is missing"),
    (["--"], 2, "COMMAND is missing"),
    (["--abi=old", "true"], 2, "old"),
    (["--link=wifi", "true"], 2, "wifi"),
    (["--colour", "true"], 2, "no option --colour"),
    (["--pcap", "", "true"], 2, "the name is empty"),
    (["--timeout", "1", "true"], 2, "--wait-listen"),
    (["--wait-listen", "70000"], 2, "70000"),
    (["--wait-listen", "1", "true"], 2, "takes no COMMAND"),
    (["--trap=some", "true"], 2, "some"),
    (["--fabric", "", "true"], 2, "the name is empty"),
    (["--fabric", "x" * 65, "true"], 2, "longer than 64"),
    (["--fabric", "--explain", "true"], 2, "needs a name"),
    (["--fabric", "lab"], 2, "COMMAND is missing"),
    (["--inject", "port-down", "--ports=2"], 2, "which --ports needs"),
    (["--inject", "port-down"], 125, "only inside"),
    (["--fabric", "not started", "--inject", "port-down"], 125, "no fabric of yours named not"),
    (["--wait-listen", "1"], 125, "only inside"),
    (["--pcap", "/no/such/file", "true"], 125, "/no/such/file"),
    (["no-such-program"], 127, "no-such-program"),
    (["/dev/null"], 126, "Permission denied"),
    ([UVERBS_RUN, "true"], 125, "outer uverbs-run"),
    ([UVERBS_RUN, "--wait-listen", "1", "--timeout", "0.01"], 1, "nothing listened on port 1"),
])
def test_a_failure_names_its_cause(arguments, status, cause):
    done = run([UVERBS_RUN, *arguments])
    assert done.returncode == status and cause in done.stderr, done


@pytest.mark.parametrize("call, cause, advice", [
    ("seccomp", "seccomp user notification is not available", "seccomp=unconfined"),
    ("process_vm_readv", "cannot reach the command's memory", "SYS_PTRACE"),
    ("process_vm_writev", "cannot reach the command's memory", "ptrace_scope"),
])
def test_a_denied_facility_comes_with_advice(call, cause, advice, tmp_path):
    done = run([BUILD / "tests/launcher/denying", call, UVERBS_RUN, "echo", "ran"],
               env={"TMPDIR": str(tmp_path)})
    assert (done.returncode, done.stdout) == (125, ""), done
    assert cause in done.stderr and advice in done.stderr, done
    assert not os.listdir(tmp_path)


def test_an_unusable_temporary_directory_is_named():
    done = run_on_device(["true"], env={"TMPDIR": "/no/such/place"})
    assert done.returncode == 125 and "/no/such/place" in done.stderr and "TMPDIR" in done.stderr


@pytest.mark.parametrize("name", ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2"])
def test_a_signal_is_forwarded(name, tmp_path):
    number = signal.Signals[f"SIG{name}"]
    process, _ = started(f"trap 'exit 7' {name}; echo ready; read -r line",
                         env={**os.environ, "TMPDIR": str(tmp_path)},
                         preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    with process:
        assert os.listdir(tmp_path)
        process.send_signal(number)
        assert process.wait() == 7
    assert not os.listdir(tmp_path)


def test_the_command_inherits_nothing_of_ours():
    script = "grep -E '^Sig(Blk|Ign)' /proc/self/status; ulimit -n; ls /proc/self/fd"
    assert run_on_device(["sh", "-c", script]).stdout == run(["sh", "-c", script]).stdout


def test_valgrind_lib_is_set():
    done = run_on_device(["printenv", "VALGRIND_LIB"], env={"VALGRIND_LIB": "/elsewhere"})
    assert done.stdout.strip() == str(VALGRIND_LIB)


def test_an_orphan_keeps_the_device_while_it_finishes():
    orphan = "tail --pid=$0 --sleep-interval=0.01 -f /dev/null; ibv_devices"
    done = run_on_device(["sh", "-c", f"sh -c '{orphan}' $$ & exit 3"])
    assert done.returncode == 3 and "mlx4_0" in done.stdout and not done.stderr, done


def test_descendants_that_stay_are_ended():
    process, stubborn = started("setsid sh -c 'trap \"\" TERM; sleep 600 & echo $!; wait' &",
                                stderr=subprocess.PIPE)
    assert "outlived the command" in process.communicate()[1]
    assert process.returncode == 0
    assert not os.path.exists(f"/proc/{stubborn}")


def test_the_command_does_not_outlive_a_killed_fabric(tmp_path):
    process, _ = started("echo ready; read -r line", env={**os.environ, "TMPDIR": str(tmp_path)})
    with process:
        process.kill()
        assert process.stdout.read() == ""
