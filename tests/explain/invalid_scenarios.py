"""What each invalid scenario of the kernel tests does wrong, written from the scenario."""

import re

from support.verdict import first_line

PATTERN = "errno.invalid_*"

# Every line of an explanation's cause must match.
CAUSES = {
    "second_context": "has a context already",
    "pd_without_context": "has no context yet",
    "short_request": "request has 8 bytes, and struct ib_uverbs_query_port has 16",
    "short_response": "response has room for 8 bytes, and struct ib_uverbs_query_device_resp",
    "surplus_not_zero": "What follows the request must be zero",
    "handle_of_another_kind": r"pd_handle is \d+, which names CQ \d+ and no PD",
    "destroyed_handle": r"pd_handle is \d+, and that PD has been destroyed",
    "pd_in_use": "PD is still in use by 1 MR$",
    "cq_in_use": "CQ is still in use by 1 QP$",
    "srq_in_use": "SRQ is still in use by 1 QP$",
    "multicast_on_rc": "Only a UD QP can be attached to a group, and this is an RC QP",
    "detach_unattached": "not attached to gid ff0e:",
    "reg_mr_unmapped": "at 0x1000 is not mapped",
    "reg_mr_misaligned_iova": "lie at different offsets in their pages",
    "reg_mr_remote_without_local_write": "REMOTE_WRITE, which needs IBV_ACCESS_LOCAL_WRITE",
    "reg_mr_on_demand": "IBV_ACCESS_ON_DEMAND, which the device does not support",
    "modify_qp_reset_to_rtr": "RESET to RTR is not a valid transition",
    "modify_qp_reset_to_error": "RESET to ERR is not a valid transition",
    "modify_qp_init_to_rts": "INIT to RTS is not a valid transition",
    "modify_qp_rts_to_init": "RTS to INIT is not a valid transition",
    "modify_qp_missing_attribute": "INIT to RTR on an RC QP needs IBV_QP_RQ_PSN,",
    "modify_qp_surplus_attribute": "RESET to INIT on an RC QP does not allow IBV_QP_SQ_PSN,",
    "method_attribute_twice": "port_num is given twice",
    "method_unknown_mandatory_attribute": "Attribute 30 is marked mandatory",
    "method_short_constant": "port_num has len 4, and needs 8",
    "method_second_port": "port_num is 2, and the device's only port is 1",
    "cm_resolve_route_too_early": "rdma_resolve_addr, and this id has only been created",
    "cm_connect_too_early": "rdma_resolve_route, and this id has only been created",
    "cm_accept_too_early": "connection request .* has only been created",
    "cm_reject_too_early": "connection request, and this id has only been created",
    "cm_disconnect_too_early": "connected or accepted, and this id has only been created",
    "cm_join_too_early": "has no device yet|Only a datagram id",
    "cm_bind_foreign_address": "203.0.113.77 is not an address of this machine",
    "cm_bind_port_in_use": "Port 7471 is in use",
    "cm_bind_twice": "not bound yet, and this id is listening",
    "cm_resolve_across_families": "source address has family 2, and dst_addr has family 10",
    "cm_listen_on_a_client": "new or only bound, and this id has had rdma_resolve_route",
    "cm_connect_a_listener": "rdma_resolve_route, and this id is listening",
    "cm_disconnect_unconnected": "connected or accepted, and this id has had rdma_resolve_route",
    "cm_connect_twice": "this id has had rdma_connect called on it",
    "cm_accept_twice": "not answered yet, and this id has accepted",
    "cm_id_of_another_descriptor": "belongs to another event channel",
    "cm_reuseaddr_when_listening": "REUSEADDR to be set before the id is bound, .* is listening",
}
# The model does not say which attributes a method must have.
GUESSES = {"method_missing_attribute": "port_num is absent"}
# EAGAIN answers a look for an event, and is no failure.
ANSWERS = {"cm_get_event_too_early"}


def scenario_of(name):
    return name.removeprefix("errno.invalid_").partition(".")[0]


def errno_of(result):
    return re.search(r"(?m)^request\t(\w+)$", result.output)[1]


def explanation_of(name, result):
    """The lines under the scenario's one failure, up to the first that has a stack."""
    assert not result.failures(), result.output
    failures = [error for error in result.errors if " failed" in first_line(error)]
    if errno_of(result) == "0" or scenario_of(name) in ANSWERS:
        assert failures == []
        return None
    assert len(failures) == 1, result.log
    assert first_line(failures[0]).endswith(f") failed with {errno_of(result)}")
    return re.findall(r"(?m)^ (\S.*)\n(?!   at)", failures[0])


def states_a_cause(explanation):
    return bool(explanation) and not explanation[0].startswith("The cause ")


def check(name, result):
    """Fails if the explanation is wrong, and says whether it gives a cause."""
    explanation = explanation_of(name, result)
    if explanation is None:
        return False
    if guess := GUESSES.get(scenario_of(name)):
        assert not states_a_cause(explanation) and guess in "".join(explanation), explanation
        return False
    assert states_a_cause(explanation), explanation
    assert all(re.search(CAUSES[scenario_of(name)], line) for line in explanation), explanation
    return True
