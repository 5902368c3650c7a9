// Every attr_mask bit of MODIFY_QP (modify_qp in uverbs_cmd.c). A sweep with one bit set also shows
// the fields of all other bits silent.
#include <infiniband/verbs.h>

#include "tests/commands/accepting_device.h"
#include "tests/commands/sweep.h"

using namespace commands;

namespace {

constexpr uint32_t kExModifyQp = kExtended | IB_USER_VERBS_EX_CMD_MODIFY_QP;

Fields local_path(const ib_uverbs_qp_dest& dest) {
  return MEMBERS(dest, dlid, sl, src_path_bits, static_rate, is_global, port_num);
}

Fields global_route(const ib_uverbs_qp_dest& dest) {
  return MEMBERS(dest, dgid, flow_label, sgid_index, hop_limit, traffic_class);
}

struct Bit {
  const char* name;
  uint32_t mask;
  Fields selected;
};

#define BIT(name, fields) \
  { #name, IBV_QP_##name, fields }

std::vector<Bit> bits_of(const ib_uverbs_modify_qp& r) {
  return {
      {"none", 0, {}},
      BIT(STATE, MEMBERS(r, qp_state)),
      BIT(CUR_STATE, MEMBERS(r, cur_qp_state)),
      BIT(EN_SQD_ASYNC_NOTIFY, MEMBERS(r, en_sqd_async_notify)),
      BIT(ACCESS_FLAGS, MEMBERS(r, qp_access_flags)),
      BIT(PKEY_INDEX, MEMBERS(r, pkey_index)),
      BIT(PORT, MEMBERS(r, port_num)),
      BIT(QKEY, MEMBERS(r, qkey)),
      BIT(AV, local_path(r.dest).under("dest")),
      BIT(PATH_MTU, MEMBERS(r, path_mtu)),
      BIT(TIMEOUT, MEMBERS(r, timeout)),
      BIT(RETRY_CNT, MEMBERS(r, retry_cnt)),
      BIT(RNR_RETRY, MEMBERS(r, rnr_retry)),
      BIT(RQ_PSN, MEMBERS(r, rq_psn)),
      BIT(MAX_QP_RD_ATOMIC, MEMBERS(r, max_rd_atomic)),
      BIT(ALT_PATH, local_path(r.alt_dest).under("alt_dest") +
                        MEMBERS(r, alt_port_num, alt_timeout, alt_pkey_index)),
      BIT(MIN_RNR_TIMER, MEMBERS(r, min_rnr_timer)),
      BIT(SQ_PSN, MEMBERS(r, sq_psn)),
      BIT(MAX_DEST_RD_ATOMIC, MEMBERS(r, max_dest_rd_atomic)),
      BIT(PATH_MIG_STATE, MEMBERS(r, path_mig_state)),
      BIT(CAP, Fields()),
      BIT(DEST_QPN, MEMBERS(r, dest_qp_num)),
  };
}

// Larger than the command by one word, which some sweeps send.
struct Request {
  ib_uverbs_modify_qp& base() { return *reinterpret_cast<ib_uverbs_modify_qp*>(words); }
  Bytes short_form() const { return words; }
  Bytes long_form() const { return Bytes(*this).first(sizeof(ib_uverbs_ex_modify_qp)); }
  Fields always() { return MEMBERS(base(), qp_handle, attr_mask); }

  uint64_t words[sizeof(ib_uverbs_modify_qp) / 8];
  uint32_t rate_limit, reserved;
  uint64_t tail;
};

Request request(uint32_t mask) {
  Request r = {};
  r.base().qp_handle = kUnseen;
  r.base().attr_mask = mask;
  return r;
}

uint32_t select_all_but(uint32_t bits) {
  return ((IBV_QP_DEST_QPN << 1) - 1) & ~bits;
}

Fields selected_in(Request& r) {
  Fields used = r.always();
  for (const Bit& bit : bits_of(r.base())) {
    if ((r.base().attr_mask & bit.mask) != 0) used = used + bit.selected;
  }
  return used;
}

}  // namespace

CASES(modify_qp_bits) {
  static Request r = request(0);
  for (const Bit& bit : bits_of(r.base())) {
    add_scenario("write", "MODIFY_QP", bit.name, [bit] {
      r.base().attr_mask = bit.mask;
      sweep({IB_USER_VERBS_CMD_MODIFY_QP, r.short_form(), 0, r.always() + bit.selected});
    });
  }
  add_scenario("write", "EX_MODIFY_QP", "each_bit", [] {
    for (const Bit& bit : bits_of(r.base())) {
      r.base().attr_mask = bit.mask;
      sweep({kExModifyQp, r.long_form(), 8, r.always() + bit.selected});
    }
  });
}

// No bit's fields depend on another bit being set or clear.
SCENARIO(write, MODIFY_QP, all_bits) {
  Request r = request(select_all_but(0));
  sweep({IB_USER_VERBS_CMD_MODIFY_QP, r.short_form(), 0, selected_in(r)});
}

// modify_qp_mask drops the bits that one end of an XRC connection has no use for.
SCENARIO(write, MODIFY_QP, xrc_ends) {
  for (auto [type, dropped] :
       {std::pair{IBV_QPT_XRC_SEND, IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER},
        {IBV_QPT_XRC_RECV, IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY}}) {
    const ib_uverbs_create_qp_resp created = {.qp_handle = type};
    send_accepted({IB_USER_VERBS_CMD_CREATE_QP,
                   ib_uverbs_create_qp{.qp_type = static_cast<uint8_t>(type)}, created},
                  RDMA_DRIVER_RXE);
    Request r = request(select_all_but(dropped));
    const Fields used = selected_in(r);
    r.base().qp_handle = created.qp_handle;
    r.base().attr_mask |= dropped;
    Write write = {IB_USER_VERBS_CMD_MODIFY_QP, r.short_form(), 0, used};
    write.driver = RDMA_DRIVER_RXE;
    write.fd = accepting_fd();
    sweep(write);
  }
}

SCENARIO(write, MODIFY_QP, each_path_has_its_own_is_global) {
  Request r = request(IBV_QP_AV | IBV_QP_ALT_PATH);
  ib_uverbs_modify_qp& base = r.base();
  const Fields local = r.always() + local_path(base.dest).under("dest") +
                       local_path(base.alt_dest).under("alt_dest") +
                       MEMBERS(base, alt_port_num, alt_timeout, alt_pkey_index);
  base.dest.is_global = 1;
  sweep({IB_USER_VERBS_CMD_MODIFY_QP, r.short_form(), 0,
         local + global_route(base.dest).under("dest")});
  base.dest.is_global = 0;
  base.alt_dest.is_global = 1;
  sweep({IB_USER_VERBS_CMD_MODIFY_QP, r.short_form(), 0,
         local + global_route(base.alt_dest).under("alt_dest")});
}

SCENARIO(write, MODIFY_QP, is_global_needs_its_bit) {
  Request r = request(0);
  r.base().dest.is_global = 1;
  r.base().alt_dest.is_global = 1;
  sweep({IB_USER_VERBS_CMD_MODIFY_QP, r.short_form(), 0, r.always()});
}

// The struct ends in driver_data, but the command has none: surplus bytes must be zero.
SCENARIO(write, MODIFY_QP, surplus) {
  Request r = request(0);
  sweep({IB_USER_VERBS_CMD_MODIFY_QP, r.long_form(), 0,
         r.always() + Fields("tail", r.long_form().from(sizeof r.words))});
}

SCENARIO(write, EX_MODIFY_QP, global_paths) {
  Request r = request(IBV_QP_AV | IBV_QP_ALT_PATH);
  r.base().dest.is_global = 1;
  r.base().alt_dest.is_global = 1;
  sweep({kExModifyQp, r.long_form(), 8,
         selected_in(r) + global_route(r.base().dest).under("dest") +
             global_route(r.base().alt_dest).under("alt_dest")});
}

SCENARIO(write, EX_MODIFY_QP, RATE_LIMIT) {
  Request r = request(IBV_QP_RATE_LIMIT);
  sweep({kExModifyQp, r.long_form(), 8, r.always() + MEMBERS(r, rate_limit)});
  sweep({kExModifyQp, r.short_form(), 8, r.always()});
}

SCENARIO(write, EX_MODIFY_QP, surplus) {
  Request r = request(0);
  sweep({kExModifyQp, r, 8, r.always() + MEMBERS(r, tail)});
}
