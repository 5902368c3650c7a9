// A correct program that Memcheck faults. It sends MODIFY_QP as libibverbs did until December 2016,
// copying every attribute whether or not the mask selects it.
#include <rdma/ib_user_verbs.h>
#include <unistd.h>

#include <cstring>

#include "demo/new_qp.h"

static void copy_path(ib_uverbs_qp_dest& to, const ibv_ah_attr& from) {
  memcpy(to.dgid, from.grh.dgid.raw, sizeof to.dgid);
  to.flow_label = from.grh.flow_label;
  to.sgid_index = from.grh.sgid_index;
  to.hop_limit = from.grh.hop_limit;
  to.traffic_class = from.grh.traffic_class;
  to.dlid = from.dlid;
  to.sl = from.sl;
  to.src_path_bits = from.src_path_bits;
  to.static_rate = from.static_rate;
  to.is_global = from.is_global;
  to.port_num = from.port_num;
}

// Kept out of line, as a library's function is.
OWN_FRAME static bool modify_qp_2016(ibv_qp* qp, ibv_qp_attr* attr, int mask) {
  struct {
    ib_uverbs_cmd_hdr header;
    ib_uverbs_modify_qp body;
  } command = {{IB_USER_VERBS_CMD_MODIFY_QP, sizeof command / 4, 0}, {}};
  ib_uverbs_modify_qp& body = command.body;
  body.qp_handle = qp->handle;
  body.attr_mask = mask;
  copy_path(body.dest, attr->ah_attr);
  copy_path(body.alt_dest, attr->alt_ah_attr);
  body.qkey = attr->qkey;
  body.rq_psn = attr->rq_psn;
  body.sq_psn = attr->sq_psn;
  body.dest_qp_num = attr->dest_qp_num;
  body.qp_access_flags = attr->qp_access_flags;
  body.pkey_index = attr->pkey_index;
  body.alt_pkey_index = attr->alt_pkey_index;
  body.qp_state = attr->qp_state;
  body.cur_qp_state = attr->cur_qp_state;
  body.path_mtu = attr->path_mtu;
  body.path_mig_state = attr->path_mig_state;
  body.en_sqd_async_notify = attr->en_sqd_async_notify;
  body.max_rd_atomic = attr->max_rd_atomic;
  body.max_dest_rd_atomic = attr->max_dest_rd_atomic;
  body.min_rnr_timer = attr->min_rnr_timer;
  body.port_num = attr->port_num;
  body.timeout = attr->timeout;
  body.retry_cnt = attr->retry_cnt;
  body.rnr_retry = attr->rnr_retry;
  body.alt_port_num = attr->alt_port_num;
  body.alt_timeout = attr->alt_timeout;
  return write(qp->context->cmd_fd, &command, sizeof command) == sizeof command;
}

int main() {
  ibv_qp* qp = new_qp();
  ibv_qp_attr attr;
  attr.qp_state = IBV_QPS_ERR;
  require(modify_qp_2016(qp, &attr, IBV_QP_STATE), "MODIFY_QP");
}
