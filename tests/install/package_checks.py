"""The RPM and the conda package, built and installed. Only "make check-packages" names this file.

VALGRIND_TARBALL in the environment stands for the download of Valgrind's release.
"""

import shutil

import pytest

from support.paths import BUILD, configured

from .installed import README_REPORT, SECONDS, RpingPair, make, on_throwaway_system, shell, succeed

pytestmark = pytest.mark.timeout(2 * SECONDS)

PLANTED_BUG = "uverbs-run valgrind --tool=uverbscheck ./unset-static-rate 2>report"


@pytest.fixture(autouse=True)
def planted_bug(tmp_path):
    shutil.copy(BUILD / "demo/unset-static-rate", tmp_path)


def test_rpm(tmp_path):
    # Where dpkg keeps the packages, rpm knows none of them.
    flags = "--nodeps" if shutil.which("dpkg") else ""
    result = make("rpm", f"RPMBUILD_FLAGS={flags}", timeout=SECONDS)
    assert result.returncode == 0, result
    (package,) = BUILD.glob(f"uverbscheck-{configured('VERSION')}-*.rpm")
    needs = succeed(["rpm", "--query", "--requires", "--package", package]).stdout
    assert "libseccomp.so" in needs and "valgrind" not in needs
    rpm = f"rpm {flags}" + f" --dbpath {tmp_path}/database" * bool(flags)
    on_throwaway_system(tmp_path, f"{rpm} --install {package}; {PLANTED_BUG}",
                        f"{rpm} --erase uverbscheck", path="/usr/libexec/uverbscheck/bin:/usr/bin")
    assert README_REPORT in (tmp_path / "report").read_text()


def test_conda(tmp_path):
    result = make("conda", timeout=SECONDS)
    assert result.returncode == 0, result
    environment = tmp_path / "environment"
    succeed(["micromamba", "create", "--yes", "--prefix", environment, "--override-channels",
             "--channel", BUILD / "conda-packages", "--channel", "conda-forge", "uverbscheck"],
            timeout=SECONDS)
    assert not list(environment.glob("lib/libibverbs*"))
    pair = RpingPair(tmp_path)
    succeed(shell(f"""
        PATH={environment}/bin:$PATH
        valgrind --tool=uverbscheck true
        {PLANTED_BUG}
        {pair.script}"""), cwd=tmp_path)
    pair.check()
    assert README_REPORT in (tmp_path / "report").read_text()
