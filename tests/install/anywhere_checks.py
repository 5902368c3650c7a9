"""Real installations by a user without root, on whose machine apt, dpkg and sudo fail.

Each builds everything, so only "make check-install" names this file. It runs as root in order to
hide parts of the machine in a mount namespace; the installation itself is nobody's.
"""

import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest

from support.fabric import NOBODY
from support.paths import BUILD, SOURCE, configured

from .installed import (README_REPORT, SECONDS, RpingPair, hide_checkout, listing, make, succeed,
                        with_private_mounts)
from .machine import PACKAGE_MANAGERS, script

pytestmark = pytest.mark.timeout(SECONDS + 60)

VALGRIND = [configured("VALGRIND_TOOLDIR"), configured("VALGRIND_ARCHIVEDIR"),
            configured("VALGRIND_INCLUDEDIR"), *Path("/usr/bin").glob("valgrind*")]
TOOLCHAIN = ["/usr/include", "/usr/lib/gcc", "/usr/share/aclocal", "/usr/bin/make",
             "/usr/bin/pkg-config", "/usr/bin/autoreconf", "/usr/bin/automake"]


class Account:
    def __init__(self, home):
        self.home = home
        self.prefix = home / "prefix"
        for name in PACKAGE_MANAGERS:
            script(home / "failing" / name, f'echo "{name} $*" >>{home}/calls; exit 100')
        shutil.copy(BUILD / "demo/unset-static-rate", home)
        source = Path(configured("VALGRIND_SOURCE"))
        if source.is_dir():
            succeed(["tar", "-czf", home / "valgrind.tar", "-C", source.parent, source.name])
        else:
            shutil.copy(source, home / "valgrind.tar")

    def clone(self):
        succeed(["git", "clone", "--quiet", f"file://{SOURCE}", self.home / "checkout"])

    def unpack_release(self):
        assert make("dist").returncode == 0
        (self.home / "checkout").mkdir()
        succeed(["tar", "-xf", BUILD / f"uverbscheck-{configured('VERSION')}.tar.xz",
                 "-C", self.home / "checkout", "--strip-components=1"])

    def run(self, commands, hidden=(), offline=False, path="/usr/bin"):
        succeed(["chown", "-R", "-h", f"{NOBODY}:{NOBODY}", self.home])
        hiding = "\n".join(f"mount -t tmpfs none {part}" if Path(part).is_dir() else
                           f"mount --bind /dev/null {part}" for part in hidden)
        # What a site sets for reaching its mirrors stays.
        kept = [f"{name}={value}" for name, value in os.environ.items()
                if name.upper().endswith(("_PROXY", "_CA_BUNDLE", "CERT_FILE", "SSL_VERIFY"))]
        command = [*["unshare", "--net"] * offline, "setpriv", f"--reuid={NOBODY}",
                   f"--regid={NOBODY}", "--clear-groups", "env", "-i", *kept, f"HOME={self.home}",
                   f"PATH={self.home}/failing:{path}", "bash", "-ec", commands]
        return succeed(with_private_mounts(f"{hiding}\n{hide_checkout()}\n{shlex.join(command)}"),
                       cwd=self.home, timeout=SECONDS)

    def install(self, *options, **machine):
        result = self.run(shlex.join(["checkout/bootstrap", "install", "--prefix=~/prefix",
                                      "--with-valgrind-source=valgrind.tar", *options]), **machine)
        shutil.rmtree(self.home / "checkout")
        (self.home / "valgrind.tar").unlink()
        return result

    def check_the_tool(self, **machine):
        """The README's bug is reported, on the machine's libraries, and rping is clean."""
        result = self.run(f"{self.prefix}/bin/uverbs-run env LD_DEBUG=files "
                          "valgrind --tool=uverbscheck ./unset-static-rate", **machine)
        assert README_REPORT in result.stderr
        loaded = re.findall(r"calling init: (.+)", result.stderr)
        rdma = [file for file in loaded if Path(file).name.startswith(("libibverbs", "libmlx4"))]
        assert len(rdma) == 2, loaded
        assert all(file.startswith(("/usr/lib", "/lib")) for file in rdma), loaded
        assert not [file for file in loaded if "uverbscheck-conda" in file]

        pair = RpingPair(self.home)
        self.run(f"PATH={self.prefix}/bin:$PATH; {pair.script}", **machine)
        pair.check()
        self.run(f"PATH={self.prefix}/bin:$PATH; valgrind --tool=uverbscheck true; valgrind true",
                 **machine)

    def check_uninstall(self):
        self.clone()
        self.run("checkout/bootstrap uninstall --prefix=prefix")
        assert not self.prefix.exists() or listing(self.prefix) == []


@pytest.fixture
def account():
    assert os.geteuid() == 0, "run this as root: it hides parts of the machine from an account"
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o755)
        yield Account(Path(home))


def test_a_clone_with_the_machines_dependencies(account):
    account.clone()
    account.install()
    assert not (account.home / "calls").exists()
    assert not (account.prefix / "libexec/uverbscheck/valgrind").exists()
    account.check_the_tool()
    account.check_uninstall()


def test_a_clone_with_only_conda_forge(account):
    conda = shutil.which("micromamba")
    assert conda, "this needs micromamba on PATH"
    shutil.copy(conda, account.home / "failing")
    account.clone()
    result = account.install(hidden=VALGRIND + TOOLCHAIN)
    assert "conda-forge environment" in result.stderr and "private Valgrind" in result.stderr
    for cache in ".local", ".cache", ".mamba", "micromamba":
        shutil.rmtree(account.home / cache, ignore_errors=True)
    account.check_the_tool(hidden=VALGRIND + TOOLCHAIN)
    account.check_uninstall()


def test_two_tarballs_offline_with_no_valgrind_and_no_libc6_dbg(account):
    account.unpack_release()
    downloads = account.home / "checkout/build/downloads"
    downloads.mkdir(parents=True)
    succeed(["sh", "-ec", "tar -cf data.tar -C / ./usr/lib/debug/.build-id; "
             "ar rc libc6-dbg.deb data.tar"], cwd=downloads)
    hidden = [*VALGRIND, "/usr/lib/debug"]
    account.install(hidden=hidden, offline=True)
    assert (account.home / "calls").read_text() == "sudo -n true\n"
    account.check_the_tool(hidden=hidden)
    # The machine's own Valgrind is back but broken, and the prefix is moved.
    account.prefix = account.prefix.rename(account.home / "moved")
    result = account.run("moved/bin/uverbs-run valgrind --tool=uverbscheck ./unset-static-rate",
                         hidden=[configured("VALGRIND_TOOLDIR")])
    assert README_REPORT in result.stderr
