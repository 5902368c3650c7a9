"""Installs this build into scratch trees. release_checks.py does it from scratch, on a system."""

import re
import shutil

import pytest

from support.fabric import run
from support.paths import SOURCE, configured

from .installed import RpingPair, listing, make, make_deb, shell, succeed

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
    (tools / f"memcheck-{configured('VALGRIND_PLATFORM')}").touch()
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


def test_the_launcher_needs_no_setting(prefix):
    result = succeed(shell(f"{prefix}/libexec/uverbscheck/bin/valgrind --tool=uverbscheck true"))
    assert "uverbscheck" in result.stderr and "ERROR SUMMARY: 0 errors" in result.stderr


@pytest.mark.parametrize("has_valgrind", [False, True])
def test_a_prefix_gets_a_valgrind_unless_it_has_one(tmp_path, has_valgrind):
    prefix = tmp_path / configured("prefix").lstrip("/")
    (prefix / "bin").mkdir(parents=True)
    if has_valgrind:
        (prefix / "bin/valgrind").write_text("theirs")
    before = listing(tmp_path)
    (prefix / "bin/uverbs-run").write_text("left by make install")
    for _ in range(2):
        result = make("install-in-prefix", f"DESTDIR={tmp_path}")
        assert result.returncode == 0, result
    assert ((prefix / "bin/valgrind").read_text() == "theirs") == has_valgrind
    succeed([prefix / "bin/uverbs-run", "--version"])
    assert system_install(tmp_path, "remove", configured("prefix")).returncode == 0
    assert listing(tmp_path) == before


def test_uninstall_spares_a_valgrind_that_replaced_the_link(tmp_path):
    assert make("install-in-prefix", f"DESTDIR={tmp_path}").returncode == 0
    theirs = tmp_path / configured("prefix").lstrip("/") / "bin/valgrind"
    theirs.unlink()
    theirs.write_text("theirs")
    assert system_install(tmp_path, "remove", configured("prefix")).returncode == 0
    assert listing(theirs.parent) == ["valgrind"]


def test_the_record_of_a_copied_prefix_removes_nothing(stage, tmp_path):
    assert system_install(tmp_path, "add", stage, configured("prefix")).returncode == 0
    shutil.copytree(tmp_path / configured("prefix").lstrip("/"), tmp_path / "copy", symlinks=True)
    before = listing(tmp_path)
    result = system_install(tmp_path, "remove", "/copy")
    assert result.returncode == 1 and "moved" in result.stderr and listing(tmp_path) == before


def test_the_tarball_would_hold_every_committed_file(tmp_path):
    if not (SOURCE / ".git").exists() or not shutil.which("git"):
        pytest.skip("not a checkout")
    result = make("distdir", f"distdir={tmp_path}/dist", f"top_distdir={tmp_path}/dist")
    assert result.returncode == 0, result
    committed = succeed(["git", "-C", SOURCE, "ls-files"]).stdout.splitlines()
    assert sorted(set(committed) - set(listing(tmp_path / "dist"))) == []
