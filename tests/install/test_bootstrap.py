"""What bootstrap chooses on each kind of machine. anywhere_checks.py does the real builds."""

import re
import shutil

import pytest

from support.fabric import run
from support.paths import SOURCE, configured

from .installed import succeed
from .machine import NEVER_REAL, PACKAGE_MANAGERS, Machine, link_commands, valgrind_source

DEPENDENCIES = SOURCE / "packaging/dependencies.sh"


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    return link_commands(tmp_path_factory.mktemp("commands"), NEVER_REAL)


@pytest.fixture
def machine(tmp_path, commands):
    return Machine(tmp_path, commands)


@pytest.fixture
def source(machine):
    """The option for the source of the Valgrind that the machine now has."""
    machine.install_valgrind("3.20.0")
    return f"--with-valgrind-source={valgrind_source(machine.root, '3.20.0')}"


def assert_installed(machine, result):
    assert result.returncode == 0, result
    assert machine.lines("made")[-1] == "install-in-prefix"


def assert_refused(machine, result, *phrases):
    assert result.returncode == 1 and all(phrase in result.stderr for phrase in phrases), result
    assert machine.lines("made") == []


def test_present_dependencies_ask_no_package_manager(machine, source):
    for name in *PACKAGE_MANAGERS, "micromamba", "curl":
        machine.recorded(name)
    assert_installed(machine, machine.install(source, "--disable-silent-rules", "CXXFLAGS=-O1 -g"))
    assert machine.lines("calls") == []
    assert machine.lines("configured")[1:] == [
        f"--prefix={machine.prefix}", "--disable-silent-rules", "CXXFLAGS=-O1 -g",
        f"VALGRIND_PC={machine.root}/system/lib/pkgconfig/valgrind.pc", source]


@pytest.mark.parametrize("uid", ["0", "1000"])
@pytest.mark.parametrize("manager, packages", [("apt-get", "libpcap-dev zlib1g-dev"),
                                               ("dnf", "libpcap-devel zlib-devel")])
def test_the_systems_manager_installs_only_what_is_missing(machine, source, manager, packages, uid):
    machine.lack("libpcap")
    machine.recorded(manager, machine.supply)
    machine.recorded("sudo", '[ $1 = -n ] || "$@"')
    machine.recorded("micromamba")
    assert_installed(machine, machine.install(source, UID_HERE=uid))
    calls = machine.lines("calls")
    assert re.fullmatch(rf"{manager} .*(install|recommends) {packages}", calls[-1])
    assert any(call.startswith("sudo") for call in calls) == (uid != "0")


def offer_conda(machine, name):
    machine.recorded(name, f"""
        while [ $1 != --prefix ]; do shift; done
        mkdir -p $2/bin $2/conda-meta
        ln -s {machine.bin}/gcc {machine.bin}/g++ $2/bin/
        sed 's|/lacking|/nothing-lacking|' {machine.bin}/pkg-config >$2/bin/pkgconf
        touch {machine.root}/nothing-lacking
        chmod +x $2/bin/pkgconf""")


@pytest.mark.parametrize("conda", ["micromamba", "mamba", "conda"])
def test_without_root_an_environment_is_made_in_the_prefix_once(machine, source, conda):
    machine.lack("libpcap")
    machine.recorded("sudo")
    machine.recorded("apt-get")
    offer_conda(machine, conda)
    for _ in range(2):
        assert_installed(machine, machine.install(source))
    environment = machine.prefix / "libexec/uverbscheck-conda"
    # sudo was not let ask for a password.
    (made,) = [call for call in machine.lines("calls") if call != "sudo -n true"]
    assert f"--prefix {environment} --override-channels --channel conda-forge" in made
    assert {f"CXX={environment}/bin/g++", source} <= set(machine.lines("configured"))


def test_conda_follows_a_manager_that_fails(machine, source):
    machine.lack("libpcap")
    machine.recorded("dnf")
    offer_conda(machine, "micromamba")
    assert_installed(machine, machine.install(source, UID_HERE="0"))
    assert [call.split()[0] for call in machine.lines("calls")] == ["dnf", "micromamba"]


@pytest.mark.parametrize("conda, advice", [(False, "put micromamba"), (True, "did not provide")])
def test_with_no_way_at_all_it_names_what_is_missing(machine, source, conda, advice):
    machine.lack("libseccomp\nlibdw")
    if conda:
        machine.recorded("micromamba")
    result = machine.install(source)
    assert_refused(machine, result, "missing:\n  libseccomp >= 2.5\n  libdw\nOn", advice,
                   "apt-get install libseccomp-dev libdw-dev\n",
                   "dnf install libseccomp-devel elfutils-devel\n")


def test_an_old_compiler_counts_as_missing(machine, source):
    machine.command("old++", 'case "$*" in *c++20*-fsyntax-only*) exit 1;; esac; exec g++ "$@"')
    result = machine.install(source, "CXX=old++")
    assert_refused(machine, result, "missing:\n  a C++20 compiler\nOn")


def test_the_demo_makes_no_environment(machine, source):
    machine.lack("libpcap")
    offer_conda(machine, "micromamba")
    assert_refused(machine, machine.bootstrap("demo"), "libpcap-dev", "install --prefix=DIR")


def is_private(machine):
    private = machine.checkout / "build/for-prefix/private-valgrind"
    if f"--with-private-valgrind={private}" not in machine.lines("configured"):
        return False
    assert f"prefix={private}\n" in (private / "lib/pkgconfig/valgrind.pc").read_text()
    return True


@pytest.mark.parametrize("version, libraries, reason", [
    (None, True, "is not installed"), ("3.20.0", False, "lacks its libraries"),
    ("3.17.0", True, "older than 3.18"), ("3.21.0", True, "3.21.0 has no source here")])
def test_an_unfit_valgrind_gives_way_to_a_private_one(machine, version, libraries, reason):
    if version:
        machine.install_valgrind(version, libraries)
    machine.release("3.27.1")
    result = machine.install()
    assert_installed(machine, result)
    assert reason in result.stderr and is_private(machine)


def test_the_source_of_the_machines_valgrind_is_downloaded_once(machine):
    machine.install_valgrind("3.20.0")
    machine.release("3.20.0")
    assert_installed(machine, machine.install())
    shutil.rmtree(machine.root / "releases")
    assert_installed(machine, machine.install())
    assert not is_private(machine)


def test_the_source_comes_by_dnf(machine):
    machine.install_valgrind("3.20.0")
    succeed(["tar", "-cf", "valgrind-3.20.0-1.src.rpm", "--remove-files", "-C", "releases",
             machine.release("3.20.0").rsplit("/", 1)[1]], cwd=machine.root)
    machine.recorded("dnf", f"cp {machine.root}/*.src.rpm .")
    machine.command("rpm2archive", "cat")
    assert_installed(machine, machine.install())
    assert machine.lines("calls") == ["dnf --quiet download --source valgrind-3.20.0"]
    assert not is_private(machine)


@pytest.mark.parametrize("options", [["3.22.0"], ["3.20.0", "--with-private-valgrind"]])
def test_a_tarball_makes_a_private_valgrind_offline(machine, options):
    machine.install_valgrind("3.20.0")
    machine.recorded("curl")
    result = machine.install(f"--with-valgrind-source={machine.release(options[0])}", *options[1:])
    assert_installed(machine, result)
    assert is_private(machine) and machine.lines("calls") == []


def test_a_build_goes_private_when_apt_fails_to_bring_valgrind(machine):
    machine.recorded("apt-get")
    result = machine.bootstrap("build", f"--with-valgrind-source={machine.release('3.22.0')}",
                               UID_HERE="0")
    assert result.returncode == 0 and " valgrind " in machine.lines("calls")[-1], result
    assert f"--with-private-valgrind={machine.checkout}/build/private-valgrind" in (
        machine.lines("configured"))


def test_a_private_valgrind_can_be_refused(machine):
    assert_refused(machine, machine.install("--without-private-valgrind"), "is not installed")


def test_without_any_source_it_says_what_to_pass(machine):
    assert_refused(machine, machine.install(), "valgrind-3.27.1.tar.bz2", "--with-valgrind-source")


def test_a_loader_without_symbols_is_named(machine):
    tree = valgrind_source(machine.root, "3.20.0")
    (tree / "files/bin/valgrind").write_text("#!/bin/sh\necho redirection which is mandatory\n")
    assert_refused(machine, machine.install(f"--with-valgrind-source={tree}"), "libc6-dbg")


def test_a_failed_build_of_valgrind_shows_its_log(machine):
    tree = valgrind_source(machine.root, "3.20.0")
    (tree / "configure").write_text("#!/bin/sh\necho no such libc; exit 1\n")
    assert_refused(machine, machine.install(f"--with-valgrind-source={tree}"),
                   "3.20.0 did not build", "no such libc")


@pytest.mark.parametrize("typed", [["--prefix=prefix"], ["--prefix=~/prefix/"],
                                   ["--prefix", "./checkout/../prefix"]])
def test_paths_are_taken_as_users_type_them(machine, source, typed):
    result = machine.bootstrap("install", *typed, "--with-valgrind-source", "valgrind-3.20.0/")
    assert_installed(machine, result)
    assert {f"--prefix={machine.prefix}", source} <= set(machine.lines("configured"))


@pytest.mark.parametrize("option, complaint", [
    ("--prefix=my prefix", "cannot have a space"), ("--prefix=", "needs a path"),
    ("--prefix=lacking/x", "cannot write to"), ("--with-valgrind-source=gone", "does not exist"),
    ("--with-valgrind-source=lacking", "is not Valgrind's source"),
    ("--with-valgrind-source=valgrind-3.16.1", "needs 3.18 or later")])
def test_a_bad_path_is_named(machine, option, complaint):
    valgrind_source(machine.root, "3.16.1")
    assert_refused(machine, machine.install(option), complaint)


def test_later_commands_keep_the_options_of_build(machine, source):
    assert machine.bootstrap("build", source, "--prefix=/opt/x", "CXXFLAGS=-O1 -g").returncode == 0
    first = machine.lines("configured")
    assert machine.bootstrap("install").returncode == 0
    assert machine.lines("configured") == first
    assert machine.lines("made") == ["all", "all", "install-system"]


def test_an_upgrade_of_valgrind_rebuilds_everything(machine):
    for version in "3.20.0", "3.22.0":
        (machine.bin / "valgrind").unlink(missing_ok=True)
        machine.install_valgrind(version)
        machine.release(version)
        assert machine.bootstrap("build").returncode == 0
    assert machine.lines("made") == ["all", "clean", "all"]


@pytest.mark.parametrize("arguments", [[], ["dmeo"], ["demo", "--prefix=/x"]])
def test_bad_usage(arguments):
    result = run([SOURCE / "bootstrap", *arguments])
    assert result.returncode != 0 and "build" in result.stderr and result.stdout == ""


def test_the_real_probes_find_what_this_build_used_and_miss_what_is_hidden():
    build = {name: configured(name) for name in ("CC", "CXX", "CPPFLAGS", "PKG_CONFIG")}
    assert succeed([DEPENDENCIES, "missing", "build"], env=build).stdout == ""
    hidden = {"PKG_CONFIG_LIBDIR": "/nonexistent", "PKG_CONFIG_PATH": "", "CPPFLAGS": "-nostdinc",
              "EXPAT_LIBS": "-lexpat"}
    missing = succeed([DEPENDENCIES, "missing", "build"], env={**build, **hidden}).stdout
    assert {"a C++20 compiler", "libdw", "CLI/CLI.hpp"} <= set(missing.splitlines())
    assert "expat" not in missing


def test_all_that_configure_can_miss_has_packages():
    tested = re.findall(r"UV_(?:MISSING\(|HEADER\(|LIBRARY\(\[\w+\], )\[([^]$]+)\]",
                        (SOURCE / "m4/dependencies.m4").read_text())
    assert len(tested) > 10
    assert set(tested) <= set(succeed([DEPENDENCIES, "all"]).stdout.splitlines())


@pytest.mark.parametrize("file, manager, elsewhere", [
    ("uverbscheck.spec", "dnf", "valgrind|librdmacm-utils"),
    ("conda/recipe.yaml", "conda", "gcc|gxx|sysroot|perl|bzip2|xz")])
def test_the_packages_ask_for_every_dependency(file, manager, elsewhere):
    packages = succeed(["sh", "-c", f"{DEPENDENCIES} all | {DEPENDENCIES} packages {manager}"])
    words = (SOURCE / "packaging" / file).read_text().replace('"', "").split()
    assert [package for package in packages.stdout.split()
            if package not in words and not re.match(elsewhere, package)] == []
    assert configured("VERSION") in words
