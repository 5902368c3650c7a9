"""Each way of getting uverbscheck, from scratch and with the checkout gone.

These rebuild everything and need root, so only "make release-check" names this file.
"""

import os
import shutil
import tempfile

import pytest

from support.fabric import NOBODY
from support.paths import BUILD, SOURCE, configured

from .installed import SECONDS, RpingPair, make, make_deb, on_throwaway_system, shell, succeed

RELEASE = f"uverbscheck-{configured('VERSION')}"
pytestmark = pytest.mark.timeout(SECONDS + 60)


@pytest.fixture(autouse=True)
def as_root():
    assert os.geteuid() == 0, "run this as root: it installs, in a private mount namespace"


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
