"""Warnings of what the tool does not follow, and what the gate makes of them."""

from xml.etree import ElementTree

import pytest

from support import fabric
from support.cases import cases
from support.paths import BUILD, UVERBS_REPORT

PROGRAM = "tests/tool/cases"


@pytest.mark.parametrize("case", cases(PROGRAM, "warned_*", "unwarned_*"))
def test_case(case):
    case.check()
    assert case.result.log.count("Warning:") == case.name.startswith("warned_")


def test_the_gate_shows_it_and_fails_only_if_asked_to(tmp_path):
    fabric.run_on_device([*fabric.valgrind("--xml=yes", f"--xml-file={tmp_path}/%p.xml"),
                          BUILD / PROGRAM, "warned_of_mlx4_rings"])
    warning, = (found for log in tmp_path.iterdir()
                for found in ElementTree.parse(log).findall("uverbs_unfollowed"))
    assert warning.findtext("kind") == "DirectQueues"
    for options, status in [([], 0), (["--require-commands"], 1),
                            (["--require-commands", "--allow-unfollowed"], 0)]:
        result = fabric.run([UVERBS_REPORT, *options, tmp_path])
        assert result.returncode == status, result
        assert f"Warning: {warning.findtext('what')}\n    at " in result.stdout
        assert "case_warned_of_mlx4_rings" in result.stdout
