"""The fields that the model calls used and for which rxe shows no witness, by reason.

Function names are those of Linux 6.12, under drivers/infiniband.
"""


def uverbs(prefix, members):
    return [f"uverbs({prefix}.{member})" for member in members.split()]


UNCONFIRMED = {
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


def why_unconfirmed(field):
    return next((reason for reason, fields in UNCONFIRMED.items() if field in fields), None)
