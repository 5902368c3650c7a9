"""Every command of the ABI, sent for real under the tool."""

import re

import pytest

from support.cases import Case, Run, cases, cases_by_either_abi, list_cases
from support.fabric import run_on_device, valgrind
from support.paths import BUILD

RAW = "tests/commands/raw"
PUBLIC_API = "tests/commands/public_api"
GARBAGE_NATIVELY = Run(RAW, list_cases(RAW, "garbage.*"), tool=None)
UNKNOWN_DRIVER = "an_unknown_driver_is_warned_of_and_counted"


@pytest.mark.parametrize("case", cases(RAW, exclude=["all.*", "inventory"]))
def test_raw(case):
    case.check()
    if case.name in GARBAGE_NATIVELY.names:
        native = Case(GARBAGE_NATIVELY, case.name)
        native.check()
        assert case.result.output == native.result.output != ""
    if case.name == UNKNOWN_DRIVER:
        assert case.result.log.count("is unknown, so its driver data is not decoded") == 1


def test_an_unknown_driver_is_counted_in_the_xml(tmp_path):
    """The case's process and its parent, which sends nothing, share the file."""
    log = tmp_path / "log.xml"
    run_on_device([*valgrind("--xml=yes", f"--xml-file={log}"), BUILD / RAW, UNKNOWN_DRIVER])
    counts = re.findall(r"<undecoded_driver_data>(\d+)<", log.read_text())
    assert sorted(counts) == ["0", "2"]


@pytest.mark.parametrize("case", cases(RAW, "all.*", options=("--uverbs-check=all",)))
def test_check_all(case):
    case.check()


@pytest.mark.parametrize("case", cases_by_either_abi(PUBLIC_API))
def test_public_api(case):
    case.check()
