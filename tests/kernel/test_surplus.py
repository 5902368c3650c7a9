"""Driver data that is longer than the driver's structs, which kernels treat differently."""

import pytest

from kernel.findings import Findings, rows
from kernel.guest_cases import IN_THE_GUEST, only_in_the_full_run, run_cases
from kernel.scenarios import JUDGE, NEWER, cases_for
from kernel.vm.guest import DRIVERS
from support.cases import judge

pytestmark = [*IN_THE_GUEST, only_in_the_full_run]

CASES = {driver: cases_for(driver, "surplus") for driver in DRIVERS}

# Those that answer by ib_respond_udata. Linux 6.12 writes a struct and leaves the rest.
FILLED_BY_NEWER_KERNELS = {
    "rxe": "QUERY_DEVICE",
    "siw": "GET_CONTEXT QUERY_DEVICE REG_MR CREATE_CQ CQ_CREATE CREATE_QP QP_CREATE CREATE_SRQ "
           "CREATE_XSRQ SRQ_CREATE",
}

# Linux 6.12 refuses QUERY_DEVICE's tail whatever it holds, and does not read the others.
CHECKED_BY_NEWER_KERNELS = {"rxe": "QUERY_DEVICE MODIFY_SRQ", "siw": "QUERY_DEVICE REG_MR"}

# rxe keeps the verdicts of Linux 6.12 (docs/drivers.md), so the model misses these on newer ones.
MISSED = {"uverbs(QUERY_DEVICE.rxe.tail)", "uverbs(MODIFY_SRQ.rxe.tail)"} if NEWER else set()


@pytest.fixture(scope="module")
def results(guest):
    return {driver: run_cases(guest, JUDGE, CASES[driver], tool=None, driver=driver)
            for driver in DRIVERS}


@pytest.mark.parametrize("driver, case",
                         [(driver, case) for driver in DRIVERS for case in CASES[driver]])
def test_kernel_agrees_with_the_model(results, driver, case):
    judge(results[driver][case], native=True)
    assert [row for row in rows(results[driver][case], "disagreement")
            if row[0] not in MISSED] == []
    assert len(rows(results[driver][case], "command")) == 2, "once with room, once with a tail"


@pytest.mark.parametrize("driver", DRIVERS)
def test_only_newer_kernels_fill_spare_room(results, driver):
    filled = {command for result in results[driver].values()
              for command, _ in rows(result, "filled")}
    expected = {f"uverbs({name})" for name in FILLED_BY_NEWER_KERNELS[driver].split()}
    assert filled == (expected if NEWER else set())


@pytest.mark.parametrize("driver", DRIVERS)
def test_only_newer_kernels_check_a_tail(results, driver):
    findings = Findings(results[driver])
    witnessed, unconfirmed = ({field for field in fields if f".{driver}." in field}
                              for fields in (findings.used, findings.unconfirmed))
    checked = {f"uverbs({name}.{driver}.tail)" for name in CHECKED_BY_NEWER_KERNELS[driver].split()}
    missed = {field for result in results[driver].values()
              for field, _ in rows(result, "disagreement")}
    assert witnessed | missed == (checked if NEWER else set())
    assert missed == checked & MISSED
    assert unconfirmed <= checked - witnessed
