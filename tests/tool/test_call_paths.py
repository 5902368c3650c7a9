"""Which errors count as one, and how many of their frames are recorded."""

import re
from xml.etree import ElementTree

import pytest

from support import fabric
from support.cases import cases
from support.paths import BUILD

PROGRAM = "tests/tool/cases"


def run_both_callers(*options):
    return fabric.run_on_device([*fabric.valgrind(*options), BUILD / PROGRAM, "path_to_a_command"])


@pytest.mark.parametrize("case", cases(PROGRAM, "path_*"))
def test_case(case):
    case.check()


def test_num_callers_shortens_the_text_but_merges_nothing():
    errors = run_both_callers("--num-callers=3").errors
    assert [len(re.findall(r"(?m)^   (at|by) 0x", error)) for error in errors] == [3, 3]


def test_xml_has_the_programs_frames_whatever_num_callers_says(tmp_path):
    run_both_callers("--num-callers=3", "--xml=yes", f"--xml-file={tmp_path}/%p.xml")
    functions = [name.text for log in tmp_path.iterdir()
                 for name in ElementTree.parse(log).iterfind("error/stack/frame/fn")]
    assert re.findall(r"(old|new)_caller", " ".join(functions)) == ["old", "new"]


@pytest.mark.parametrize("callers", [4, 12, 30])
def test_suppression_of_a_shorter_stack_still_matches(tmp_path, callers):
    found = run_both_callers("--gen-suppressions=all", f"--num-callers={callers}")
    stored = tmp_path / "stored.supp"
    stored.write_text(re.search(r"(?ms)^\{$.*?^\}$", found.stderr)[0] + "\n")
    assert run_both_callers(f"--suppressions={stored}").errors == []


def test_suppression_for_one_caller_leaves_the_other(tmp_path):
    stored = tmp_path / "stored.supp"
    stored.write_text("{\nold\nMemcheck:Param\nuverbs(MODIFY_QP.qkey)\n...\nfun:*old_caller*\n}\n")
    left, = run_both_callers(f"--suppressions={stored}").errors
    assert "new_caller" in left
