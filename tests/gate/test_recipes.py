"""Each recipe in examples/ fails on a planted bug, and passes in the same tree once it is fixed."""

import os
import re
import shlex
import shutil
import sys

import pytest
import yaml

from support.fabric import run
from support.paths import SOURCE, UVERBS_RUN

EXAMPLES = SOURCE / "examples"
FINDING = "uverbs(MODIFY_QP)\n  qkey points to uninitialised byte(s)\n"
CMAKE = "cmake -B build -DCMAKE_BUILD_TYPE=Debug"


class Project:
    def __init__(self, path):
        self.path = shutil.copytree(EXAMPLES, path, copy_function=shutil.copyfile)
        self.path.chmod(0o755)

    def plant_bug(self):
        source, removed = re.subn(r"  attr\.qkey = .*\n", "", (EXAMPLES / "qp_test.c").read_text())
        assert removed == 1
        (self.path / "qp_test.c").write_text(source)

    def fix_bug(self):
        shutil.copyfile(EXAMPLES / "qp_test.c", self.path / "qp_test.c")

    def shell(self, script):
        path = f"{UVERBS_RUN.parent}:{os.environ['PATH']}"
        # A compiler cache could supply an object with another copy's paths in it.
        return run(["env", "-u", "MAKEFLAGS", "bash", "-ec", script], cwd=self.path,
                   env={"PATH": path, "CCACHE_DISABLE": "1"})


def workflow_steps():
    job, = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())["jobs"].values()
    return {step["name"]: step["run"] for step in job["steps"] if "run" in step}


RECIPES = {
    "ctest": (CMAKE, "cmake --build build --target check-rdma"),
    "automake": ("autoreconf -i && ./configure", "make check-rdma"),
    "pytest": ("true",
               f"cc -g -o qp_test qp_test.c -libverbs && {shlex.quote(sys.executable)} -m pytest"),
}


@pytest.mark.parametrize("recipe", RECIPES)
def test_recipe(tmp_path, recipe):
    set_up, gate = RECIPES[recipe]
    # automake refuses a source directory with a space in its name.
    project = Project(tmp_path / ("project" if recipe == "automake" else "my project"))
    project.plant_bug()
    assert project.shell(set_up).returncode == 0

    failed = project.shell(gate)
    assert failed.returncode != 0 and FINDING in failed.stdout, failed
    assert "move_to_init (" in failed.stdout and "FAILED: 1 finding\n" in failed.stdout, failed

    project.fix_bug()
    passed = project.shell(gate)
    assert passed.returncode == 0, passed


def test_workflow_and_ctests_own_count_of_defects(tmp_path):
    steps = workflow_steps()
    project = Project(tmp_path / "project")
    project.plant_bug()
    assert project.shell(steps["Build"] + steps["Test"]).returncode == 0
    assert FINDING in project.shell(steps["Gate"]).stdout
    assert '"uri": "qp_test.c"' in (project.path / "findings.sarif").read_text()

    counted = project.shell("uverbs-run ctest --test-dir build -T memcheck --overwrite "
                            "MemoryCheckCommandOptions='--tool=uverbscheck --error-exitcode=1'")
    assert counted.returncode != 0 and "Uninitialized Memory Read - 1" in counted.stdout, counted
