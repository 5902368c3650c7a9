"""Uses an installed uverbscheck as its users do, without changing this machine."""

import os
import re
import shlex
from pathlib import Path

import pytest

from support.fabric import rdma_cm_listener, run
from support.paths import BUILD, SOURCE, configured

RPING = "valgrind --tool=uverbscheck --error-exitcode=9 rping -a 127.0.0.1 -C 5 -V"
README_REPORT = "uverbs(MODIFY_QP.dest.static_rate) points to uninitialised byte(s)"
# For what builds everything anew.
SECONDS = 3000


def succeed(command, **arguments):
    result = run(command, **arguments)
    assert result.returncode == 0, result
    return result


def make(*arguments, **more):
    return run(["make", "-C", BUILD, *arguments], env={"MAKEFLAGS": ""}, **more)


def make_deb():
    result = make("deb")
    assert result.returncode == 0, result
    architecture = succeed(["dpkg", "--print-architecture"]).stdout.strip()
    return BUILD / f"uverbscheck_{configured('VERSION')}_{architecture}.deb"


def listing(root):
    return sorted(str(path.relative_to(root)) for path in root.rglob("*"))


def shell(script):
    """A command for a shell that has none of the build's settings."""
    return ["env", "-u", "VALGRIND_LIB", "-u", "MAKEFLAGS", "-u", "UVERBSCHECK_BUILD",
            "bash", "-ec", script]


def with_private_mounts(script):
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    probe = run([*unshare, "mount", "-t", "overlay", "-o", "lowerdir=/etc:/usr", "none", "/usr"])
    if probe.returncode != 0:
        pytest.skip(f"no overlay mounts in a private namespace: {probe.stderr.strip()}")
    return [*unshare, *shell(script)]


def hide_checkout():
    """A script for with_private_mounts."""
    return "\n".join(f"[ ! -d {tree} ] || mount -t tmpfs none {tree}"
                     for tree in map(shlex.quote, [str(BUILD), str(SOURCE)]))


class RpingPair:
    """`script` runs a server and a client under the tool, with the uverbs-run on PATH."""

    def __init__(self, directory):
        self.directory = Path(directory)
        pair = (SOURCE / "tests/support/pair.sh").read_text()
        self.script = shlex.join(["uverbs-run", "env", "UVERBS_RUN=uverbs-run",
                                  "bash", "-c", pair, "pair.sh", str(directory),
                                  rdma_cm_listener(), f"{RPING} -s", f"{RPING} -c -v"])

    def check(self):
        for side in "server", "client":
            log = (self.directory / f"{side}.err").read_text()
            assert (self.directory / f"{side}.status").read_text().strip() == "0", log
            assert re.search(r"RDMA commands: [1-9]\d* decoded", log), log
        assert "rdma-ping-4" in (self.directory / "client.out").read_text()


def on_throwaway_system(scratch, install, uninstall, path="/usr/bin"):
    """Installs, runs rping, uninstalls, and compares /usr with what it was."""
    pair = RpingPair(scratch)
    result = succeed(with_private_mounts(f"""
        mkdir layers && mount -t tmpfs none layers
        for top in usr var etc; do
          upper=layers/$top && mkdir $upper $upper.work
          mount -t overlay -o lowerdir=/$top,upperdir=$upper,workdir=$upper.work none /$top
        done
        {install}
        {hide_checkout()}
        env -i PATH={path} valgrind --tool=uverbscheck true
        {pair.script}
        {uninstall}
        echo "left behind: [$(find layers/usr ! -type d)]"
        """), cwd=scratch, timeout=SECONDS)
    pair.check()
    assert "left behind: []" in result.stdout
