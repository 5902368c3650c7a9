"""Every command of the ABI, sent for real under the tool."""

import pytest

from support.cases import Case, Run, cases, cases_by_either_abi, list_cases

RAW = "tests/commands/raw"
PUBLIC_API = "tests/commands/public_api"
GARBAGE_NATIVELY = Run(RAW, list_cases(RAW, "garbage.*"), tool=None)


@pytest.mark.parametrize("case", cases(RAW, exclude=["all.*", "inventory"]))
def test_raw(case):
    case.check()
    if case.name in GARBAGE_NATIVELY.names:
        native = Case(GARBAGE_NATIVELY, case.name)
        native.check()
        assert case.result.output == native.result.output != ""


@pytest.mark.parametrize("case", cases(RAW, "all.*", options=("--uverbs-check=all",)))
def test_check_all(case):
    case.check()


@pytest.mark.parametrize("case", cases_by_either_abi(PUBLIC_API))
def test_public_api(case):
    case.check()
