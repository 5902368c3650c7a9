"""Where mlx4, and so the software device, rightly answers otherwise than rxe."""

import re
from typing import NamedTuple


class Difference(NamedTuple):
    request: str  # a regular expression for "SCENARIO FIELD#OCCURRENCE=VALUE" or "SCENARIO request"
    rxe: str
    mlx4: str
    reason: str

    def covers(self, request, rxe, mlx4):
        return (rxe, mlx4) == (self.rxe, self.mlx4) and re.search(self.request, request)


CREATE_QP = r"\((CREATE_QP|QP_CREATE\.cap)\."
NO_ADDRESS_HANDLES = "mlx4 has no create_user_ah: its provider builds address handles itself."
NO_POSTING = "Only rxe has POST_SEND and REQ_NOTIFY_CQ in its uverbs_cmd_mask."

DIFFERENCES = [
    Difference(r"^create_ah\.", "0", "EOPNOTSUPP", NO_ADDRESS_HANDLES),
    Difference(r"^create_ah_without_grh\.", "EINVAL", "EOPNOTSUPP", NO_ADDRESS_HANDLES),
    Difference(r"^inventory legacy (5|8)$", "ENOSPC", "EOPNOTSUPP", NO_ADDRESS_HANDLES),
    Difference(r"^inventory method 6\.0$", "EINVAL", "EPROTONOSUPPORT", NO_ADDRESS_HANDLES),
    Difference(r"^(post_send_|req_notify_cq)", "0", "EOPNOTSUPP", NO_POSTING),
    Difference(r"^inventory legacy (23|28)$", "ENOSPC", "EOPNOTSUPP", NO_POSTING),

    Difference(r"^inventory extended 50$", "EOPNOTSUPP", "ENOSPC", "Only mlx4 has flows."),
    Difference(r"^inventory extended 51$", "EOPNOTSUPP", "ENOENT", "Only mlx4 has flows."),
    Difference(r"^inventory method 9\.0$", "EPROTONOSUPPORT", "EINVAL", "Only mlx4 has flows."),

    Difference(r"^rereg_mr_translation\.", "EOPNOTSUPP", "0",
               "rxe_rereg_user_mr refuses a new translation."),
    Difference(r"\(ALLOC_PD\.hdr\.command\)#1=zeros", "ENOSPC", "EINVAL",
               "This is a second GET_CONTEXT, and only mlx4's response buffer is long enough."),

    Difference(r"\(CREATE_CQ\.flags\)#1=ones", "EOPNOTSUPP", "EINVAL",
               "rxe_create_cq and mlx4_ib_create_cq refuse unknown flags differently."),

    Difference(r"^modify_srq_size\.|\(MODIFY_SRQ\.attr_mask\)#1=ones", "0", "EINVAL",
               "mlx4_ib_modify_srq does not resize."),
    Difference(r"\((CREATE_X?SRQ|SRQ_CREATE)\.max_wr\)#1=zeros", "EINVAL", "0",
               "rxe_srq_chk_init refuses an empty SRQ, and mlx4_ib_create_srq does not."),

    Difference(CREATE_QP + r"max_(send_wr|send_sge|inline_data)\)#1=ones", "EINVAL", "0",
               "set_user_sq_size takes the send queue's size from mlx4's driver data alone."),
    Difference(CREATE_QP + r"(max_recv_wr|max_recv_sge|is_srq)\)#1=zeros", "0", "EINVAL",
               "set_rq_size refuses an empty receive queue."),
    Difference(r"on_srq.*" + CREATE_QP + r"max_recv_(wr|sge)\)#1=ones", "0", "EINVAL",
               "set_rq_size checks the receive queue's size even with an SRQ."),
    Difference(r"\(CREATE_QP\.hdr\.out_words\)#1=zeros", "0", "EINVAL",
               "mlx4 has no driver response here, and verify_hdr refuses an address with no room."),

    Difference(r"_to_(rts|error)\..*\(MODIFY_QP\.attr_mask\)#1=zeros", "0", "EINVAL",
               "RTR to RTR is no transition. rxe_qp_chk_attr looks only if the mask has STATE."),
    Difference(r"\(MODIFY_QP\.dest\.sgid_index\)#1=ones", "ENODATA", "EINVAL",
               "255 is an empty entry of rxe's GID table, and lies beyond the device's."),
    Difference(r"\(MODIFY_QP\.(max_dest_rd_atomic|pkey_index)\)#1=ones", "0", "EINVAL",
               "_mlx4_ib_modify_qp checks these, and rxe_qp_chk_attr does not."),
    Difference(r"\(MODIFY_QP\.path_mtu\)#1=zeros", "0", "EINVAL",
               "__mlx4_ib_modify_qp checks both bounds, and rxe_qp_chk_attr only the upper."),
    Difference(r"\(MODIFY_QP\.(qp_access_flags|timeout)\)#1=ones", "EINVAL", "0",
               "rxe_qp_chk_attr checks these, and mlx4 takes the bits that it knows."),
]
