"""Each way of getting uverbscheck, from scratch and with the checkout gone.

These rebuild everything and need root, so only "make release-check" names this file.
"""

import os
import shutil
import tempfile

import pytest

from support.fabric import NOBODY
from support.paths import BUILD, SOURCE

from .installed import (RpingPair, configured, hide_checkout, make, make_deb, shell, succeed,
                        with_private_mounts)

RELEASE = f"uverbscheck-{configured('VERSION')}"
SECONDS = 3000
pytestmark = pytest.mark.timeout(SECONDS + 60)


@pytest.fixture(autouse=True)
def as_root():
    assert os.geteuid() == 0, "run this as root: it installs, in a private mount namespace"


def on_throwaway_system(scratch, install, uninstall):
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
        env -i PATH=/usr/bin valgrind --tool=uverbscheck true
        {pair.script}
        {uninstall}
        echo "left behind: [$(find layers/usr ! -type d)]"
        """), cwd=scratch, timeout=SECONDS)
    pair.check()
    assert "left behind: []" in result.stdout


def test_deb(tmp_path):
    on_throwaway_system(tmp_path, f"dpkg --install {make_deb()}", "dpkg --purge uverbscheck")


def test_clone_with_bootstrap_install(tmp_path):
    on_throwaway_system(tmp_path, f"""
        git clone --quiet file://{SOURCE} first && git clone --quiet first second
        env -u VALGRIND_SOURCE first/bootstrap install
        rm -rf first""", "second/bootstrap uninstall")


def test_tarball_built_in_tree_for_an_unprivileged_prefix():
    assert make("dist").returncode == 0
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, NOBODY, NOBODY)
        shutil.copy(BUILD / f"{RELEASE}.tar.xz", home)
        pair = RpingPair(home)
        succeed(shell(f"""
            tar -xf {RELEASE}.tar.xz && cd {RELEASE}
            packaging/fetch-valgrind-source.sh ~/downloads
            ./configure --prefix=$HOME/prefix --with-valgrind-source=$(echo ~/downloads/*)
            make -j$(nproc) install
            cd && rm -rf {RELEASE} downloads
            PATH=~/prefix/bin:$PATH {pair.script}"""),
                env={"HOME": home, "PATH": "/usr/bin"}, cwd=home, user=NOBODY, group=NOBODY,
                extra_groups=[], timeout=SECONDS)
        pair.check()
