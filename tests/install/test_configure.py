"""configure says what is missing, and takes only the installed Valgrind's source."""

import shutil
from pathlib import Path

import pytest

from support.fabric import run
from support.paths import BUILD, SOURCE

from .installed import succeed

VERSION = "9.8.7"


@pytest.fixture(scope="module")
def compiler_cache(tmp_path_factory):
    """The build's findings about the compiler, which are most of configure's time."""
    cache = tmp_path_factory.mktemp("cache") / "config.cache"
    lines = (BUILD / "config.log").read_text(errors="replace").splitlines(keepends=True)
    cache.write_text("".join(line for line in lines
                             if line.startswith(("ac_cv_prog_c", "ac_cv_c", "am_cv_"))))
    return cache


@pytest.fixture
def configure(tmp_path, compiler_cache):
    """Runs configure on a machine that claims to have Valgrind VERSION."""
    real = Path(succeed(["pkg-config", "--variable=pcfiledir", "valgrind"]).stdout.strip())
    text = (real / "valgrind.pc").read_text()
    (tmp_path / "valgrind.pc").write_text(text.replace(
        "Version: " + succeed(["pkg-config", "--modversion", "valgrind"]).stdout.strip(),
        f"Version: {VERSION}"))
    # A tree that is configured in place refuses other builds, so stand beside it.
    source = tmp_path / "source"
    source.mkdir()
    for entry in SOURCE.iterdir():
        if entry.name != "config.status":
            (source / entry.name).symlink_to(entry)
    shutil.copy(compiler_cache, tmp_path)

    def call(*options, **env):
        env = {"PKG_CONFIG_PATH": str(tmp_path), "VALGRIND_SOURCE": "", **env}
        return run(["source/configure", "-C", *options], cwd=tmp_path, env=env)

    return call


def valgrind_source(parent, version):
    tree = parent / f"valgrind-{version}"
    for name in "memcheck/mc_main.c", "memcheck/mc_include.h", "shared/vg_replace_strmem.c":
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(name)
    parts = zip(["major", "minor", "micro"], version.split("."))
    (tree / "configure.ac").write_text(
        "".join(f"m4_define([v_{name}_ver], [{number}])\n" for name, number in parts))
    return tree


def assert_refused(result, *phrases):
    assert result.returncode != 0 and all(phrase in result.stderr for phrase in phrases), result


def test_names_every_missing_library_with_its_package(configure, tmp_path):
    assert_refused(configure(PKG_CONFIG_LIBDIR=str(tmp_path)),
                   "apt-get install", "libseccomp-dev", "libexpat1-dev", "dnf install",
                   "libseccomp-devel", "./bootstrap build")


def test_says_how_to_get_the_source(configure):
    assert_refused(configure(), f"source of Valgrind {VERSION} is missing", "apt-get source")


def test_refuses_another_version(configure, tmp_path):
    result = configure(f"--with-valgrind-source={valgrind_source(tmp_path, '9.8.0')}")
    assert_refused(result, "source of Valgrind 9.8.0", f"{VERSION} is installed")


def test_refuses_what_is_not_valgrind(configure):
    assert_refused(configure("--with-valgrind-source=valgrind.pc"), "nor a readable tarball")


def test_refuses_a_valgrind_that_is_too_old(configure, tmp_path):
    old = tmp_path / "old.pc"
    old.write_text((tmp_path / "valgrind.pc").read_text().replace(VERSION, "3.17.0"))
    assert_refused(configure(f"VALGRIND_PC={old}"), "3.17.0 is too old", "private")


def test_old_headers_leave_out_only_the_device(configure, tmp_path):
    (tmp_path / "old/linux").mkdir(parents=True)
    (tmp_path / "old/linux/seccomp.h").touch()
    options = [f"--with-valgrind-source={valgrind_source(tmp_path, VERSION)}", "CPPFLAGS=-Iold"]
    result = configure(*options)
    assert result.returncode == 0 and "Linux 5.14 and glibc 2.34, and is left out" in result.stderr
    programs = succeed(["make", "-s", "--eval=show:; @echo $(bin_PROGRAMS)", "show"], cwd=tmp_path,
                       env={"MAKEFLAGS": ""}).stdout.split()
    assert sorted(programs) == ["bin/uverbs-abi", "bin/uverbs-report"]
    assert_refused(configure(*options, "--enable-device"), "needs the headers of Linux 5.14")


def test_takes_a_tarball(configure, tmp_path):
    tree = valgrind_source(tmp_path, VERSION)
    succeed(["tar", "-cjf", "valgrind.tar.bz2", "--remove-files", tree.name], cwd=tmp_path)
    result = configure("--with-valgrind-source=valgrind.tar.bz2")
    assert result.returncode == 0, result
    assert (tmp_path / "valgrind-source/memcheck/mc_main.c").read_text() == "memcheck/mc_main.c"
