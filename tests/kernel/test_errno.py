"""The software device answers valid and invalid requests with the kernel's errno."""

import pytest

from kernel.differences import DIFFERENCES
from kernel.scenarios import JUDGE
from kernel.guest_cases import IN_THE_GUEST, run_cases
from support.cases import Run, judge, list_cases

pytestmark = IN_THE_GUEST

CASES = list_cases(JUDGE, "errno.*")

# The device refuses controlled Q_Keys and source QPNs, as the kernel does to ordinary users.
WITHOUT_PRIVILEGE = ("setpriv", "--bounding-set=-net_raw")


def answers(result):
    return dict(line.split("\t")[:2] for line in result.output.splitlines() if "\t" in line)


def disagreements(case, on_kernel, on_device):
    """(request, the kernel's errno, the device's) for what both were asked."""
    kernel, device = answers(on_kernel[case]), answers(on_device[case])
    return [(f"{case.removeprefix('errno.')} {request}", kernel[request], device[request])
            for request in kernel if request in device and kernel[request] != device[request]]


@pytest.fixture(scope="module")
def on_kernel(guest):
    return run_cases(guest, JUDGE, CASES, tool=None, prefix=WITHOUT_PRIVILEGE)


@pytest.fixture(scope="module")
def on_device(on_kernel):
    return Run(JUDGE, CASES, tool=None, timeout=120).results


@pytest.mark.parametrize("case", CASES)
def test_same_errno(on_kernel, on_device, case):
    judge(on_kernel[case], native=True)
    judge(on_device[case], native=True)
    assert answers(on_kernel[case]).keys() & answers(on_device[case]).keys()
    assert [found for found in disagreements(case, on_kernel, on_device)
            if not any(listed.covers(*found) for listed in DIFFERENCES)] == []


def test_no_listed_difference_is_stale(on_kernel, on_device):
    found = [one for case in CASES for one in disagreements(case, on_kernel, on_device)]
    assert [listed for listed in DIFFERENCES
            if not any(listed.covers(*one) for one in found)] == []
