#include "vg-uverbs/rules/completion_members.h"

#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/worded_origins.h"
#include "vg-uverbs/contract/completions.h"

namespace uverbscheck {
namespace {

// From the start of one member to the start of another.
#define BETWEEN(first, next)                                                            \
  Range {                                                                               \
    address + offsetof(ibv_wc, first), offsetof(ibv_wc, next) - offsetof(ibv_wc, first) \
  }
#define FROM(first)                                                             \
  Range {                                                                       \
    address + offsetof(ibv_wc, first), sizeof(ibv_wc) - offsetof(ibv_wc, first) \
  }

bool tells_a_length(ibv_wc_opcode opcode) {
  return opcode & IBV_WC_RECV || opcode == IBV_WC_RDMA_READ || opcode == IBV_WC_COMP_SWAP ||
         opcode == IBV_WC_FETCH_ADD;
}

}  // namespace

void InvalidMembers::undefine(Range members, bool failed) {
  if (!clo.misuse) return;
  UInt& origin = origins_[failed];
  if (!origin && memcheck_tracks_origins()) {
    const char* text = failed ? "by a failed completion, in which only wr_id, status, qp_num and "
                                "vendor_err are valid. It was polled"
                              : "by a completion that does not set this member. It was polled";
    origin = worded_origin(reinterpret_cast<UWord>(text), Line().add("%s", text),
                           VG_(record_ExeContext)(tid_, 0));
  }
  undefine_if_addressable(members, origin);
}

void InvalidMembers::undefine_in(Addr address, const ibv_wc& completion) {
  if (!sets_all_members(completion.status)) {
    undefine(BETWEEN(opcode, vendor_err), true);
    undefine(BETWEEN(byte_len, qp_num), true);
    undefine(FROM(src_qp), true);
    return;
  }
  const bool received = completion.opcode & IBV_WC_RECV;
  if (!tells_a_length(completion.opcode)) {
    undefine(BETWEEN(vendor_err, qp_num), false);
  } else {
    undefine(BETWEEN(vendor_err, byte_len), false);
    if (!received || !(completion.wc_flags & (IBV_WC_WITH_IMM | IBV_WC_WITH_INV))) {
      undefine(BETWEEN(imm_data, qp_num), false);
    }
  }
  if (received) return;
  undefine(BETWEEN(src_qp, wc_flags), false);
  undefine(FROM(pkey_index), false);
}

}  // namespace uverbscheck
