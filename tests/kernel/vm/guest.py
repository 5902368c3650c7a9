"""Debian's Linux with software RDMA drivers, in QEMU: emulation, one CPU, no network device.

    with Guest() as guest:
        result = guest.run(["ibv_devinfo"])

The guest sees this machine's files read-only. It may write to $TMPDIR, and to `guest.shared`,
which has the same path on both sides. Its one device is rxe0, and ADDRESS is the port's GID 1.
Inside `with guest.using("siw")` the device is siw0 instead, at the same address.
"""

import os
import platform
import select
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from support.paths import BUILD, SOURCE

ADDRESS = "192.0.2.1"
IPV6_ADDRESS = "2001:db8::1"
GID_INDEX = 1
MODULES = {"rxe": "rdma_rxe", "siw": "siw"}
DRIVERS = tuple(MODULES)
KERNEL = Path(os.environ.get("UVERBSCHECK_KERNEL", BUILD / "downloads/kernel")).resolve()
PROVISION = SOURCE / "tests/kernel/vm/provision"

QEMU = "qemu-system-x86_64"
BOOT_SECONDS = 300
GRACE_SECONDS = 60


class GuestError(Exception):
    """The guest stopped or went silent. The message ends with its console."""


def why_unavailable() -> str | None:
    """What keeps the guest from running here, if anything."""
    if not (KERNEL / "version").exists():
        return f"no kernel for the guest: run {PROVISION} {KERNEL}"
    if platform.machine() != "x86_64":
        return "the guest runs this machine's programs, and this machine is not x86-64"
    for program, package in (QEMU, "qemu-system-x86"), ("rdma", "iproute2"):
        if not shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin"):
            return f"{program} is missing: apt-get install {package}"
    probe = subprocess.run(
        [QEMU, "-nodefaults", "-display", "none", "-accel", "tcg", "-S", "-monitor", "stdio"],
        input="quit\n", capture_output=True, text=True, timeout=BOOT_SECONDS)
    if probe.returncode != 0:
        return f"QEMU cannot run here: {probe.stderr.strip()}"
    return None


def release() -> str:
    return (KERNEL / "version").read_text().strip()


def is_newer_than_6_12() -> bool:
    return (KERNEL / "version").exists() and not release().startswith("6.12.")


def _export(tag: str, path: Path, *options: str) -> list[str]:
    escaped = str(path).replace(",", ",,")
    return ["-virtfs", ",".join([f"local,mount_tag={tag},path={escaped}",
                                 "security_model=none,multidevs=remap", *options])]


class Guest:
    """One boot. Commands run as root, one at a time."""

    def __init__(self) -> None:
        self.shared = Path(tempfile.mkdtemp(prefix="uverbscheck-guest-")).resolve()
        self.driver = "rxe"
        self._jobs = 0
        self._console = self.shared / "console"
        shutil.copy(Path(__file__).with_name("serve"), self.shared)
        self._qemu = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", QEMU, "-nodefaults", "-nic", "none",
             "-display", "none", "-no-reboot", "-accel", "tcg", "-cpu", "Nehalem", "-m", "2G",
             "-kernel", str(KERNEL / "vmlinuz"), "-initrd", str(KERNEL / "initrd.cpio"),
             "-append", "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests",
             "-serial", f"file:{self._console}", "-serial", "stdio",
             *_export("root", Path("/"), "readonly=on"), *_export("share", self.shared)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        try:
            self._receive(BOOT_SECONDS)
            self._send(f"{ADDRESS} {IPV6_ADDRESS} {self.shared}")
            self._receive(BOOT_SECONDS)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Guest":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._qemu.kill()
        self._qemu.communicate()
        shutil.rmtree(self.shared)

    def run(self, command: Sequence[str | Path], env: Mapping[str, str | Path] | None = None,
            timeout: int = 600) -> "subprocess.CompletedProcess[str]":
        """Runs `command` with `env` added. Its status is 124 if it ran out of time."""
        self._jobs += 1
        job = self.shared / f"job-{self._jobs}"
        job.mkdir()
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        words = ["timeout", "-k", "10", str(timeout), "env", *settings, *map(str, command)]
        (job / "script").write_text(f'cd "$TMPDIR" && exec {shlex.join(words)}\n')
        self._send(job.name)
        status = int(self._receive(timeout + GRACE_SECONDS))
        stdout, stderr = ((job / name).read_text(errors="replace") for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(list(command), status, stdout, stderr)

    @property
    def gid_index(self) -> int:
        return GID_INDEX if self.driver == "rxe" else 0

    @contextmanager
    def using(self, driver: str) -> Iterator["Guest"]:
        """Puts a device of one of DRIVERS in place of the present one, for a while."""
        before = self.driver
        try:
            self._change_driver(driver)
            yield self
        finally:
            self._change_driver(before)

    def _change_driver(self, driver: str) -> None:
        if driver == self.driver:
            return
        if self.run(["test", "-d", f"/sys/module/{MODULES[driver]}"]).returncode != 0:
            raise GuestError(f"this kernel has no {driver}: run {PROVISION} {KERNEL}")
        changed = self.run(["sh", "-c", f"rdma link delete {self.driver}0 && "
                                        f"rdma link add {driver}0 type {driver} netdev rdma0"])
        if changed.returncode != 0:
            raise GuestError(f"no {driver} device: {changed.stderr}{self.console()[-4000:]}")
        self.driver = driver

    def console(self) -> str:
        """The kernel's warnings and errors so far."""
        return self._console.read_text(errors="replace") if self._console.exists() else ""

    def _send(self, line: str) -> None:
        assert self._qemu.stdin
        try:
            self._qemu.stdin.write(f"{line}\n".encode())
        except BrokenPipeError:
            raise GuestError(f"the guest has stopped:\n{self.console()[-4000:]}") from None

    def _receive(self, seconds: int) -> str:
        assert self._qemu.stdout
        if not select.select([self._qemu.stdout], [], [], seconds)[0]:
            self._qemu.kill()
            raise GuestError(f"the guest was silent for {seconds} s:\n{self.console()[-4000:]}")
        line: bytes = self._qemu.stdout.readline()
        if not line:
            raise GuestError(f"the guest has stopped:\n{self.console()[-4000:]}")
        return line.decode().strip()
