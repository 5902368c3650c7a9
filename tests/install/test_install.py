"""Installs this build into scratch trees. release_checks.py does it from scratch, on a system."""

import re
import shutil

import pytest

from support.fabric import run
from support.paths import SOURCE

from .installed import RpingPair, configured, listing, make, make_deb, shell, succeed

pytestmark = pytest.mark.xdist_group("install")

COMMANDS = ["uverbs-abi", "uverbs-report", "uverbs-run"]
SYSTEM_INSTALL = SOURCE / "packaging/system-install.sh"


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stage")
    result = make("install-with-links", f"DESTDIR={directory}")
    assert result.returncode == 0, result
    return directory


@pytest.fixture(scope="module")
def prefix(stage):
    """Not where configure was told that it would be."""
    return stage / configured("prefix").lstrip("/")


def test_rping_runs_under_the_tool_from_a_moved_prefix(prefix, tmp_path):
    pair = RpingPair(tmp_path)
    succeed(shell(f"PATH={prefix}/bin:$PATH {pair.script}"))
    pair.check()


def test_every_command_is_checked_below(prefix):
    assert listing(prefix / "bin") == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_version_and_man_page_agree(prefix, command):
    assert succeed([prefix / "bin" / command, "--version"]).stdout == (
        f"{command} {configured('VERSION')}\n")
    options = re.findall(r"--[a-z][-a-z]+", succeed([prefix / "bin" / command, "--help"]).stdout)
    page = succeed(["man", "--warnings", "--no-hyphenation", "-M", prefix / "share/man", command],
                   env={"LC_ALL": "C"})
    assert page.stderr == "" and "--version" in options
    assert [option for option in options if option not in page.stdout] == []


def test_the_tools_options_are_in_its_man_page(prefix):
    usage = succeed(["valgrind", "--tool=uverbscheck", "--help"]).stdout
    options = re.findall(r"--uverbs-[-a-z]+", usage)
    page = succeed(["man", "--warnings", "-M", prefix / "share/man", "uverbscheck"],
                   env={"LC_ALL": "C"})
    assert page.stderr == "" and "--uverbs-check" in options
    assert [option for option in options if option not in page.stdout] == []


def test_deb_needs_this_valgrind_and_links_into_its_directory():
    valgrind = run(["dpkg-query", "--show", "--showformat=${Version}", "valgrind"])
    if valgrind.returncode != 0:
        pytest.skip("Valgrind is not Debian's")
    package = make_deb()
    depends = succeed(["dpkg-deb", "--field", package, "Depends"]).stdout
    assert f"valgrind (= {valgrind.stdout})" in depends and "libseccomp2" in depends
    tool = f"uverbscheck-{configured('VALGRIND_PLATFORM')}"
    assert f".{configured('VALGRIND_TOOLDIR')}/{tool} -> /usr/libexec/uverbscheck/{tool}\n" in (
        succeed(["dpkg-deb", "--contents", package]).stdout)


def system_install(root, *arguments):
    return run([SYSTEM_INSTALL, *arguments], env={"DESTDIR": str(root)})


@pytest.fixture
def system(tmp_path):
    """A system with a tool of Valgrind's, and an empty directory that we would also make."""
    tools = tmp_path / configured("VALGRIND_TOOLDIR").lstrip("/")
    tools.mkdir(parents=True)
    (tools / "memcheck-amd64-linux").touch()
    (tmp_path / configured("prefix").lstrip("/") / "bin").mkdir(parents=True)
    return tmp_path


def test_uninstall_removes_exactly_what_two_installs_added(stage, system):
    before = listing(system)
    for _ in range(2):
        assert system_install(system, "add", stage).returncode == 0
    assert set(listing(stage)) <= set(listing(system))
    assert system_install(system, "remove").returncode == 0
    assert listing(system) == before


def test_install_changes_nothing_if_a_file_is_in_the_way(stage, system):
    theirs = system / configured("prefix").lstrip("/") / "bin/uverbs-run"
    theirs.write_text("theirs")
    before = listing(system)
    result = system_install(system, "add", stage)
    assert result.returncode == 1 and f"{theirs} exists" in result.stderr
    assert listing(system) == before and theirs.read_text() == "theirs"


def test_the_tarball_would_hold_every_committed_file(tmp_path):
    if not (SOURCE / ".git").exists() or not shutil.which("git"):
        pytest.skip("not a checkout")
    result = make("distdir", f"distdir={tmp_path}/dist", f"top_distdir={tmp_path}/dist")
    assert result.returncode == 0, result
    committed = succeed(["git", "-C", SOURCE, "ls-files"]).stdout.splitlines()
    assert sorted(set(committed) - set(listing(tmp_path / "dist"))) == []
