"""Runs programs on the software device, natively or under a Valgrind tool."""

import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support import vendors
from support.paths import BUILD, UVERBS_RUN, VALGRIND_LIB
from support.verdict import ERROR_MARKERS, errors_in

ABIS = ("ioctl", "write")
NOBODY = 65534
RPING_PORT = 7174
# Multiplies every time limit, for an emulated machine.
SLOWDOWN = int(os.environ.get("UVERBSCHECK_SLOWDOWN", 1))


@dataclass
class Finished:
    returncode: int
    stdout: str
    stderr: str

    @property
    def errors(self):
        """The errors of a command that was prefixed with valgrind()."""
        return errors_in(self.stderr)

    def __str__(self):
        return f"exit status {self.returncode}\n{self.stdout}\n{self.stderr}"


def valgrind(*options, tool="uverbscheck"):
    """A prefix for a command; empty if tool is None."""
    return ["valgrind", f"--tool={tool}", "--vgdb=no", ERROR_MARKERS, *options] if tool else []


def run(command, *, timeout=120, env=None, **popen_arguments):
    """Runs a command with no device. One that overstays gets SIGTERM, then SIGKILL."""
    bounded = ["timeout", "--verbose", "--kill-after=5", str(timeout * SLOWDOWN),
               *map(str, command)]
    tools = {"VALGRIND_LIB": str(VALGRIND_LIB)} if VALGRIND_LIB.is_dir() else {}
    environment = {**os.environ, **tools, **(env or {})}
    done = subprocess.run(bounded, env=environment, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, errors="replace", check=False, **popen_arguments)
    return Finished(done.returncode, done.stdout, done.stderr)


@contextmanager
def _copy_for_nobody():
    """The build tree may lie where only root can read."""
    with tempfile.TemporaryDirectory() as prefix:
        os.chmod(prefix, 0o755)
        launcher = Path(prefix, UVERBS_RUN.relative_to(BUILD))
        tools = Path(prefix, VALGRIND_LIB.relative_to(BUILD))
        launcher.parent.mkdir()
        shutil.copy(UVERBS_RUN, launcher)
        shutil.copytree(VALGRIND_LIB, tools, symlinks=True)
        yield launcher, tools


def run_on_device(command, *, abi="ioctl", device_options=(), unprivileged=False, env=None,
                  **arguments):
    """Runs a command inside its own uverbs-run, on the current test's vendor."""
    tail = [f"--abi={abi}", *vendors.current.options, *device_options, "--", *command]
    if not unprivileged or os.geteuid() != 0:
        env = {"UVERBS_RUN": str(UVERBS_RUN), **(env or {})}
        return run([UVERBS_RUN, *tail], env=env, **arguments)
    with _copy_for_nobody() as (launcher, tools):
        env = {"UVERBS_RUN": str(launcher), "VALGRIND_LIB": str(tools), "HOME": "/",
               "TMPDIR": "/tmp", **(env or {})}
        return run([launcher, *tail], env=env, user=NOBODY, group=NOBODY, extra_groups=[], cwd="/",
                   **arguments)


def free_tcp_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def tcp_listener(port):
    """A shell condition for run_pair."""
    return f"grep -qsE ':{port:04X} [0-9A-F:]+ 0A ' /proc/net/tcp /proc/net/tcp6"


def rdma_cm_listener(port=RPING_PORT):
    """A shell condition for run_pair."""
    return f'"$UVERBS_RUN" --wait-listen {port} --timeout 1 2>/dev/null'


def pair_command(directory, server, client, ready):
    """Runs a server and, once the shell condition `ready` holds, a client."""
    script = Path(__file__).with_name("pair.sh").read_text()
    commands = [shlex.join(map(str, command)) for command in (server, client)]
    return ["bash", "-c", script, "pair.sh", directory, ready, *commands]


def read_pair(directory, whole):
    """The server's and the client's Finished, given that of their pair_command()."""
    def read(name):
        path = Path(directory, name)
        return path.read_text(errors="replace") if path.exists() else ""

    return tuple(Finished(int(read(f"{side}.status") or -1), read(f"{side}.out"),
                          read(f"{side}.err") + whole.stderr) for side in ("server", "client"))


def run_pair(server, client, *, ready, **arguments):
    """Runs pair_command() in one uverbs-run, with run_on_device's keywords."""
    with tempfile.TemporaryDirectory() as directory:
        if arguments.get("unprivileged") and os.geteuid() == 0:
            os.chown(directory, NOBODY, NOBODY)
        whole = run_on_device(pair_command(directory, server, client, ready), **arguments)
        return read_pair(directory, whole)
