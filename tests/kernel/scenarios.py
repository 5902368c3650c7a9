"""Which of the judge's cases each driver can run, on the kernel that is provisioned."""

from fnmatch import fnmatchcase

from kernel.vm.guest import is_newer_than_6_12
from support.cases import list_cases

JUDGE = "tests/kernel/judge/judge"
NEWER = is_newer_than_6_12()

# Patterns for the names of scenarios.
CANNOT_RUN = {
    "rxe": ["iwarp_*"],
    "siw": [
        # Objects and commands that siw lacks.
        "*_mw*", "*_ah*", "*_mcast*", "*_ud*", "*_uc_*", "rereg_mr_*", "resize_cq.*",
        "req_notify_cq.*", "modify_srq_size.*", "newer_method_advise_mr",
        # An iWARP QP has no path, and only a connection takes it to RTS: see "iwarp_*".
        "*_without_grh.*", "*_to_rts.*", "*_current_state.*", "*_drain.*", "post_send_*",
        "query_qp.*",
        # These connect with made-up QP numbers, which iWARP looks up.
        "cm_accept_*", "cm_connect_*", "cm_reject_*", "cm_disconnect", "cm_init_qp_attr",
        "cm_listen", "cm_notify",
    ],
}

# ib_init_ucontext takes INVOKE_WRITE's attribute 2, the opcode, for GET_CONTEXT's descriptors.
BROKEN_IN_NEWER_KERNELS = "get_context.invoke"

WITHOUT_DRIVER_DATA = ["cm_*", "iwarp_*", "newer_cm_*"]

# The core offers these with every driver, and their handlers then refuse. Beside each is the
# operation that rxe and siw lack.
_REFUSED_BY_BOTH = {
    "uverbs(QUERY_CONTEXT)",  # query_ucontext
    "uverbs(REG_DMABUF_MR)",  # reg_user_mr_dmabuf
} | ({
    "uverbs(QUERY_PORT_SPEED)",  # query_port_speed
    "uverbs(QUERY_COMP_CNTR_CAPS)",  # query_comp_cntr_caps
    "rdma_cm(RESOLVE_IB_SERVICE)",  # a subnet administrator
} if NEWER else set())
_ADVISE_MR = {"uverbs(ADVISE_MR)"}  # advise_mr
_MULTICAST = {"rdma_cm(JOIN_IP_MCAST)", "rdma_cm(JOIN_MCAST)", "rdma_cm(LEAVE_MCAST)"}

NEVER_ACCEPTED = {
    "rxe": _REFUSED_BY_BOTH | (set() if NEWER else _ADVISE_MR),
    "siw": _REFUSED_BY_BOTH | _ADVISE_MR | _MULTICAST,
}


def cases_for(driver, kind):
    """`kind` is "fields" or "surplus"."""
    unwanted = [*CANNOT_RUN[driver], BROKEN_IN_NEWER_KERNELS if NEWER else "newer_*",
                *(WITHOUT_DRIVER_DATA if kind == "surplus" else [])]
    return [case for case in list_cases(JUDGE, f"{kind}.*")
            if not any(fnmatchcase(case, f"{kind}.{pattern}") for pattern in unwanted)]
