"""The kernel as the judge of the model's verdicts."""

import pytest

from kernel.findings import JUDGE, Findings, rows
from kernel.guest_cases import IN_THE_GUEST, run_cases
from kernel.unconfirmed import UNCONFIRMED, why_unconfirmed
from support.cases import judge, list_cases

pytestmark = IN_THE_GUEST

CASES = list_cases(JUDGE, "fields.*")

# What a request with no arguments gets if the kernel lacks the command.
ABSENT = {"legacy": {"EOPNOTSUPP"}, "extended": {"EOPNOTSUPP"}, "method": {"EPROTONOSUPPORT"},
          "rdma_cm": {"ENOSYS"}}

# The core has these for every driver, and their handlers refuse rxe for want of an operation.
NEVER_ACCEPTED = {
    "uverbs(QUERY_CONTEXT)",  # query_ucontext
    "uverbs(ADVISE_MR)",  # advise_mr
    "uverbs(DM_MR_REG)",  # reg_dm_mr
    "uverbs(REG_DMABUF_MR)",  # reg_user_mr_dmabuf
}


@pytest.fixture(scope="module")
def results(guest):
    return run_cases(guest, JUDGE, CASES, tool=None)


@pytest.fixture(scope="module")
def findings(results):
    return Findings(results)


@pytest.mark.parametrize("case", CASES)
def test_kernel_agrees_with_the_model(results, case):
    judge(results[case], native=True)
    assert rows(results[case], "disagreement") == []
    assert rows(results[case], "used"), "the model saw no field"


@pytest.mark.parametrize("case, field, evidence", [
    ("fields.reg_mr.write", "uverbs(REG_MR.access_flags)", "errno"),
    ("fields.method_qp_create_on_srq", "uverbs(QP_CREATE.cap.max_recv_wr)", "response"),
    ("fields.modify_qp_ud_to_init.invoke", "uverbs(MODIFY_QP.qkey)", "state"),
    ("fields.cm_accept_rc", "rdma_cm(ACCEPT.conn_param.rnr_retry_count)", "state"),
])
def test_a_used_field_passed_off_as_ignored_is_caught(guest, case, field, evidence):
    result = run_cases(guest, JUDGE, [case], tool=None, env={"PASS_OFF_AS_IGNORED": field})[case]
    [(subject, why)] = rows(result, "disagreement")
    assert subject == field and evidence in why


def test_every_use_has_a_witness_or_a_reason(findings):
    assert sorted(use for use in findings.unwitnessed if not why_unconfirmed(use.field)) == []


def test_no_reason_is_stale(findings):
    listed = {field for fields in UNCONFIRMED.values() for field in fields}
    assert sorted(listed - {use.field for use in findings.unwitnessed}) == []


def test_every_command_that_the_kernel_has_was_judged(guest, findings):
    inventory = run_cases(guest, JUDGE, ["errno.inventory"], tool=None)["errno.inventory"]
    judge(inventory, native=True)
    present = set()
    for line in inventory.output.splitlines():
        probe, errno, command = line.split("\t")
        kind = probe.split()[0]
        beyond_the_table = kind == "rdma_cm" and errno == "EINVAL" and "UNKNOWN" in command
        if errno not in ABSENT[kind] and not beyond_the_table:
            present.add((command, kind == "extended"))
    present.remove(("uverbs(INVOKE_WRITE)", False))  # judged under the names of what it carries
    judged = findings.accepted | {(command, False) for command in NEVER_ACCEPTED}
    assert present - judged == set()
    assert findings.accepted - present == set()
