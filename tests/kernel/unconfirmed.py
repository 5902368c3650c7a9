"""The fields that the model calls used and for which a driver shows no witness, by reason.

Function names are those of Linux 6.12 or, for what it lacks, of 7.3, under drivers/infiniband.
"""

from kernel.scenarios import NEWER


def uverbs(prefix, members):
    return [f"uverbs({prefix}.{member})" for member in members.split()]


def rdma_cm(prefix, members):
    return [f"rdma_cm({prefix}.{member})" for member in members.split()]


ON_RXE = {
    "rxe_av_from_attr keeps only an address's GRH and port. mlx4 programs these in "
    "_mlx4_set_path and create_ib_ah.":
        uverbs("MODIFY_QP.dest", "dlid sl src_path_bits static_rate")
        + uverbs("CREATE_AH.attr", "dlid sl src_path_bits static_rate"),

    "rxe stores an address handle's flow label, but neither sends it nor lets it be queried. "
    "mlx4 programs it in create_ib_ah and create_iboe_ah.":
        uverbs("CREATE_AH.attr.grh", "flow_label"),

    "_ib_modify_qp refuses an alternate path on RoCE with EINVAL, which is also the answer to a "
    "bad value. On InfiniBand, __mlx4_ib_modify_qp programs it.":
        uverbs("MODIFY_QP", "alt_pkey_index alt_port_num alt_timeout")
        + uverbs("MODIFY_QP.alt_dest", "dgid dlid flow_label hop_limit is_global port_num sl "
                                       "src_path_bits static_rate traffic_class"),

    "rxe_qp_from_attr stores it, rxe never reads it back, and QUERY_QP has no such member. "
    "__mlx4_ib_modify_qp asks for the event by it.":
        uverbs("MODIFY_QP", "en_sqd_async_notify"),

    "rxe_modify_qp refuses IB_QP_RATE_LIMIT. __mlx5_ib_modify_qp programs the rate.":
        uverbs("MODIFY_QP", "rate_limit"),

    "rxe_create_qp refuses every creation flag. mlx5's create_user_qp takes it as the underlay QP.":
        uverbs("CREATE_QP", "source_qpn"),

    "rxe_create_srq refuses tag matching. mlx5_ib_create_srq sizes the tag list by it.":
        uverbs("CREATE_XSRQ", "max_num_tags"),

    "rxe_rereg_user_mr refuses a new translation. mlx4_ib_rereg_user_mr pins that many bytes.":
        uverbs("REREG_MR", "length"),

    "rxe_qp_to_attr answers everything, whatever the mask. mlx5_ib_dct_query_qp checks it.":
        uverbs("QUERY_QP", "attr_mask"),

    "ib_uverbs_post_send copies these for the driver, and rxe_post_send drops the list of a "
    "user's QP, whose work is in the mapped queue. rdmavt posts it in rvt_post_one_wr.":
        uverbs("POST_SEND.sge", "addr length lkey")
        + uverbs("POST_SEND.send_wr", "ex.imm_data send_flags")
        + uverbs("POST_SEND.send_wr.wr", "atomic.compare_add atomic.remote_addr atomic.rkey "
                                         "atomic.swap rdma.remote_addr rdma.rkey "
                                         "ud.remote_qkey ud.remote_qpn"),

    "process_one_req looks at the deadline only while a neighbour has not answered, and the "
    "guest's interface has no neighbours to ask.":
        ["rdma_cm(RESOLVE_ADDR.timeout_ms)", "rdma_cm(RESOLVE_IP.timeout_ms)"],

    "cma_query_ib_route takes the traffic class from it, and only InfiniBand has that query.":
        ["rdma_cm(BIND.addr.sib_flowinfo)"],
}

ON_RXE_IN_NEWER_KERNELS = {
    "The handler of UVERBS_METHOD_REG_MR refuses a descriptor for want of reg_user_mr_dmabuf. "
    "mlx5_ib_reg_user_mr_dmabuf maps the buffer from there.":
        uverbs("REG_MR", "fd_offset"),

    "ib_get_ucaps takes only the files of capabilities, and only mlx5 makes any.":
        uverbs("GET_CONTEXT", "fd_arr"),

    "rdma_resolve_ib_service refuses a port with no subnet administrator. On InfiniBand, "
    "cma_resolve_ib_service asks by them.":
        rdma_cm("RESOLVE_IB_SERVICE.ibs", "flags service_id service_name"),
}

# What InfiniBand's CM uses, and iWARP's does not.
NOT_FOR_IWARP = (rdma_cm("CONNECT.conn_param", "flow_control retry_count rnr_retry_count srq")
                 + rdma_cm("ACCEPT.conn_param", "flow_control rnr_retry_count srq")
                 + rdma_cm("CONNECT.ece", "attr_mod vendor_id")
                 + rdma_cm("ACCEPT.ece", "attr_mod vendor_id"))

# RoCE witnesses all of these.
ON_SIW = {
    "cma_connect_iw and cma_accept_iw drop them. The model checks them only until INIT_QP_ATTR "
    "has shown that the id is on iWARP.":
        NOT_FOR_IWARP,

    "rdma_notify acts on the event only for an InfiniBand or RoCE device.":
        rdma_cm("NOTIFY", "event"),

    "iWARP has no path records, and cma_resolve_iw_route makes none from an address or an option.":
        rdma_cm("BIND.addr", "sin6_flowinfo") + rdma_cm("BIND_IP.addr", "sin6_flowinfo")
        + rdma_cm("RESOLVE_ADDR.src_addr", "sin6_flowinfo")
        + rdma_cm("RESOLVE_IP.src_addr", "sin6_flowinfo")
        + rdma_cm("SET_OPTION.optval", "path_rec"),

    "rdma_init_qp_attr gives an iWARP id the same attributes for any type of QP.":
        rdma_cm("CREATE_ID", "qp_type"),

    "siw_create_listen gives it to TCP, where no event tells that a request was dropped.":
        rdma_cm("LISTEN", "backlog"),
}


def own_reasons(driver):
    if driver == "siw":
        return ON_SIW
    return ON_RXE | ON_RXE_IN_NEWER_KERNELS if NEWER else ON_RXE


def why_unconfirmed(field, driver):
    """What rxe cannot show, siw cannot either."""
    reasons = own_reasons(driver) | own_reasons("rxe")
    return next((reason for reason, fields in reasons.items() if field in fields), None)
