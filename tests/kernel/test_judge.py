"""The kernel as the judge of the model's verdicts."""

import pytest

from kernel.findings import Findings, judge_fields, needing_a_reason, rows
from kernel.guest_cases import IN_THE_GUEST, run_cases
from kernel.scenarios import BROKEN_IN_NEWER_KERNELS, JUDGE, NEVER_ACCEPTED, NEWER, cases_for
from kernel.unconfirmed import NOT_FOR_IWARP, own_reasons, why_unconfirmed
from kernel.vm.guest import DRIVERS
from support.cases import judge

pytestmark = IN_THE_GUEST

# What a request with no arguments gets if the kernel lacks the command.
ABSENT = {"legacy": {"EOPNOTSUPP"}, "extended": {"EOPNOTSUPP"}, "method": {"EPROTONOSUPPORT"},
          "rdma_cm": {"ENOSYS"}}
RDMA_CM_OPCODES_IN_6_12 = 23


@pytest.fixture(scope="module")
def results(guest):
    return {driver: judge_fields(guest, driver) for driver in DRIVERS}


@pytest.fixture(scope="module")
def findings(results):
    return {driver: Findings(results[driver]) for driver in DRIVERS}


@pytest.mark.parametrize("driver, case", [(driver, case) for driver in DRIVERS
                                          for case in cases_for(driver, "fields")])
def test_kernel_agrees_with_the_model(results, driver, case):
    result = results[driver][case]
    judge(result, native=True)
    assert rows(result, "disagreement") == []
    assert rows(result, "filled") == [], "the model leaves out part of the driver's struct"
    assert rows(result, "used"), "the model saw no field"


@pytest.mark.parametrize("driver, case, field, evidence", [
    ("rxe", "reg_mr.write", "uverbs(REG_MR.access_flags)", "errno"),
    ("rxe", "method_qp_create_on_srq", "uverbs(QP_CREATE.cap.max_recv_wr)", "response"),
    ("rxe", "modify_qp_ud_to_init.invoke", "uverbs(MODIFY_QP.qkey)", "state"),
    ("rxe", "cm_accept_rc", "rdma_cm(ACCEPT.conn_param.rnr_retry_count)", "state"),
    ("siw", "reg_mr.invoke", "uverbs(REG_MR.siw.stag_key)", "state"),
    ("siw", "iwarp_connect", "rdma_cm(CONNECT.conn_param.private_data)", "state"),
])
def test_a_used_field_passed_off_as_ignored_is_caught(guest, driver, case, field, evidence):
    [result] = run_cases(guest, JUDGE, [f"fields.{case}"], tool=None, driver=driver,
                         env={"PASS_OFF_AS_IGNORED": field}).values()
    [(subject, why)] = rows(result, "disagreement")
    assert subject == field and evidence in why


@pytest.mark.parametrize("driver", DRIVERS)
def test_every_use_has_a_witness_or_a_reason(findings, driver):
    assert sorted(use for use in needing_a_reason(findings[driver], driver)
                  if not why_unconfirmed(use.field, driver)) == []


@pytest.mark.parametrize("driver", DRIVERS)
def test_no_reason_is_stale(findings, driver):
    listed = {field for fields in own_reasons(driver).values() for field in fields}
    assert sorted(listed - {use.field for use in findings[driver].unwitnessed}) == []


def test_iwarp_ignores_parameters_that_roce_uses(findings):
    assert set(NOT_FOR_IWARP) <= findings["rxe"].used & findings["siw"].ignored


def is_beyond_the_table(probe, errno, command):
    """Such an rdma_cm opcode gets EINVAL, as do most of the others when they have no arguments."""
    kind, number = probe.split()
    if kind != "rdma_cm" or errno != "EINVAL":
        return False
    return "UNKNOWN" in command if NEWER else int(number) >= RDMA_CM_OPCODES_IN_6_12


@pytest.mark.parametrize("driver", DRIVERS)
def test_every_command_that_the_kernel_has_was_judged(guest, findings, driver):
    [inventory] = run_cases(guest, JUDGE, ["errno.inventory"], tool=None, driver=driver).values()
    judge(inventory, native=True)
    present = set()
    for line in inventory.output.splitlines():
        probe, errno, command = line.split("\t")
        kind = probe.split()[0]
        if errno not in ABSENT[kind] and not is_beyond_the_table(probe, errno, command):
            present.add((command, kind == "extended"))
    present.remove(("uverbs(INVOKE_WRITE)", False))  # judged under the names of what it carries
    accepted = findings[driver].accepted
    assert present - accepted == {(command, False) for command in NEVER_ACCEPTED[driver]}
    assert accepted - present == set()


if NEWER:
    def test_what_newer_kernels_broke_is_still_broken(guest):
        [result] = run_cases(guest, JUDGE, [f"fields.{BROKEN_IN_NEWER_KERNELS}"],
                             tool=None).values()
        assert result.failures() == ["the scenario's request gives errno EBADF"]
