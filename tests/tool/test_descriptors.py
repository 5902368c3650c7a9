"""Descriptors however obtained, and hostile arguments."""

import pytest

from support import fabric
from support.cases import case_command, cases, judge
from support.paths import BUILD
from support.verdict import read_result

PROGRAM = "tests/tool/cases"


@pytest.mark.parametrize("case", cases(PROGRAM, exclude=["exec_*", "path_*", "*warned_*"]))
def test_case(case):
    case.check()


def test_descriptor_inherited_across_exec(tmp_path):
    command = case_command(BUILD / PROGRAM, tmp_path, ["exec_inherited"])
    fabric.run_on_device(["sh", "-c", 'exec "$@" 9<>/dev/infiniband/rdma_cm', "sh", *command])
    judge(read_result(tmp_path, "exec_inherited"))
