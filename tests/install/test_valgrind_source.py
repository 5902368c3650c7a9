"""Valgrind's source comes by apt, from a repository of the test's own."""

import os
import shutil

import pytest

from support.fabric import run
from support.paths import SOURCE

from .installed import listing, succeed

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="there is no apt")


def stand_ins(directory, **scripts):
    """An environment whose PATH starts with these commands."""
    for name, script in scripts.items():
        command = directory / name.replace("_", "-")
        command.write_text(f"#!/bin/sh\n{script}\n")
        command.chmod(0o755)
    return {"PATH": f"{directory}:{os.environ['PATH']}"}


@pytest.fixture
def machine(tmp_path):
    """An apt configuration in which main/ has Valgrind's source, and vendor/ has no sources."""
    tree = tmp_path / "main/valgrind-9.8.7"
    (tree / "debian/source").mkdir(parents=True)
    (tree / "debian/source/format").write_text("1.0\n")
    (tree / "debian/control").write_text(
        "Source: valgrind\nMaintainer: Test <test@localhost>\n\n"
        "Package: valgrind\nArchitecture: any\nDescription: stand-in\n")
    (tree / "debian/changelog").write_text(
        "valgrind (1:9.8.7-2) unstable; urgency=low\n\n  * Stand-in.\n\n"
        " -- Test <test@localhost>  Mon, 01 Jan 2024 00:00:00 +0000\n")
    succeed(["sh", "-ec", f"dpkg-source -b {tree.name}; dpkg-scansources . >Sources"],
            cwd=tree.parent)
    for directory in "vendor", "bin", "root/etc/apt/sources.list.d", "root/var/lib/apt/lists":
        (tmp_path / directory).mkdir(parents=True)
    (tmp_path / "apt.conf").write_text(f'Dir "{tmp_path}/root";\n')
    return tmp_path


ONE_LINE = "# comment\ndeb [trusted=yes] file:{0}/vendor ./\n deb [trusted=yes] file:{0}/main ./\n"
DEB822 = "Types: deb\nURIs: file:{0}/vendor file:{0}/main\nSuites: ./\nTrusted: yes\n"


def fetch(machine, name, entries, installed="9.8.7"):
    (machine / "root/etc/apt" / name).write_text(entries.format(machine))
    before = listing(machine / "root")
    env = stand_ins(machine / "bin", pkg_config=f"echo {installed}", dnf="exit 1")
    result = run([SOURCE / "packaging/fetch-valgrind-source.sh", machine / "downloads"],
                 env={**env, "APT_CONFIG": str(machine / "apt.conf"),
                      "VALGRIND_MIRROR": f"file://{machine}/releases"})
    assert listing(machine / "root") == before
    return result


@pytest.mark.parametrize("name, entries", [
    ("sources.list", ONE_LINE), ("sources.list.d/a.list", ONE_LINE),
    ("sources.list.d/a.sources", DEB822)], ids=["main file", "one-line", "deb822"])
def test_source_comes_from_the_machines_own_repositories(machine, name, entries):
    result = fetch(machine, name, entries)
    assert result.returncode == 0, result
    assert os.listdir(machine / "downloads") == ["valgrind-9.8.7"]
    assert (machine / "downloads/valgrind-9.8.7/debian/control").exists()


@pytest.mark.parametrize("entries, installed, complaint", [
    (ONE_LINE, "9.8.6", "source of Valgrind 9.8.7, which is not the one needed"),
    (ONE_LINE.replace("main", "vendor"), "9.8.7", "apt has no source"),
], ids=["other version", "no source"])
def test_unusable_source_leaves_nothing_and_says_what_to_do(machine, entries, installed, complaint):
    result = fetch(machine, "sources.list", entries, installed)
    assert result.returncode == 1 and complaint in result.stderr, result
    assert "--with-valgrind-source" in result.stderr and os.listdir(machine / "downloads") == []
