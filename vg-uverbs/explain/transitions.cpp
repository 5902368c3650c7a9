#include "vg-uverbs/explain/transitions.h"

#include <infiniband/verbs.h>

#include "abi-model/commands/symbols.h"

namespace uverbscheck::explain {
namespace {

enum Types : UInt { Rc = 1, Uc = 2, Ud = 4, Raw = 8, XrcSend = 16, XrcRecv = 32 };
constexpr UInt reliable = Rc | XrcSend | XrcRecv, connected = reliable | Uc,
               addressed = connected | Ud;

UInt bit_of(UInt qp_type) {
  switch (qp_type) {
    // clang-format off
    case IBV_QPT_RC: return Rc;
    case IBV_QPT_UC: return Uc;
    case IBV_QPT_UD: return Ud;
    case IBV_QPT_RAW_PACKET: return Raw;
    case IBV_QPT_XRC_SEND: return XrcSend;
    case IBV_QPT_XRC_RECV: return XrcRecv;
    default: return 0;
      // clang-format on
  }
}

// A move has the bits of all its rows that name the QP's type.
struct Row {
  UInt from, to, types, required, optional;
};

constexpr UInt path = IBV_QP_ALT_PATH | IBV_QP_ACCESS_FLAGS | IBV_QP_PATH_MIG_STATE;
constexpr UInt retries = IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
constexpr UInt responder = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;

// clang-format off
#define INTO_RTS(from) \
  {from, IBV_QPS_RTS, addressed, 0, IBV_QP_CUR_STATE}, \
  {from, IBV_QPS_RTS, Ud, 0, IBV_QP_QKEY}, \
  {from, IBV_QPS_RTS, connected, 0, path}, \
  {from, IBV_QPS_RTS, Rc | XrcRecv, 0, IBV_QP_MIN_RNR_TIMER}

constexpr Row rows[] = {
    {IBV_QPS_RESET, IBV_QPS_INIT, addressed, IBV_QP_PKEY_INDEX | IBV_QP_PORT, 0},
    {IBV_QPS_RESET, IBV_QPS_INIT, connected, IBV_QP_ACCESS_FLAGS, 0},
    {IBV_QPS_RESET, IBV_QPS_INIT, Ud, IBV_QP_QKEY, 0},
    {IBV_QPS_RESET, IBV_QPS_INIT, Raw, IBV_QP_PORT, 0},

    {IBV_QPS_INIT, IBV_QPS_INIT, addressed, 0, IBV_QP_PKEY_INDEX | IBV_QP_PORT},
    {IBV_QPS_INIT, IBV_QPS_INIT, connected, 0, IBV_QP_ACCESS_FLAGS},
    {IBV_QPS_INIT, IBV_QPS_INIT, Ud, 0, IBV_QP_QKEY},

    {IBV_QPS_INIT, IBV_QPS_RTR, connected, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN,
     IBV_QP_ALT_PATH | IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX},
    {IBV_QPS_INIT, IBV_QPS_RTR, Rc | XrcRecv, responder, 0},
    {IBV_QPS_INIT, IBV_QPS_RTR, Ud, 0, IBV_QP_PKEY_INDEX | IBV_QP_QKEY},

    INTO_RTS(IBV_QPS_RTR),
    {IBV_QPS_RTR, IBV_QPS_RTS, addressed, IBV_QP_SQ_PSN, 0},
    {IBV_QPS_RTR, IBV_QPS_RTS, reliable, IBV_QP_TIMEOUT, 0},
    {IBV_QPS_RTR, IBV_QPS_RTS, Rc | XrcSend, retries, 0},
    {IBV_QPS_RTR, IBV_QPS_RTS, Raw, 0, IBV_QP_RATE_LIMIT},

    INTO_RTS(IBV_QPS_RTS),
    {IBV_QPS_RTS, IBV_QPS_RTS, Raw, 0, IBV_QP_RATE_LIMIT},
    {IBV_QPS_RTS, IBV_QPS_SQD, addressed, 0, IBV_QP_EN_SQD_ASYNC_NOTIFY},

    INTO_RTS(IBV_QPS_SQD),
    {IBV_QPS_SQD, IBV_QPS_SQD, Ud, 0, IBV_QP_PKEY_INDEX | IBV_QP_QKEY},
    {IBV_QPS_SQD, IBV_QPS_SQD, connected, 0, path | IBV_QP_AV | IBV_QP_PKEY_INDEX},
    {IBV_QPS_SQD, IBV_QPS_SQD, reliable, 0, IBV_QP_PORT | IBV_QP_TIMEOUT},
    {IBV_QPS_SQD, IBV_QPS_SQD, Rc | XrcSend, 0, retries},
    {IBV_QPS_SQD, IBV_QPS_SQD, Rc | XrcRecv, 0, responder},

    {IBV_QPS_SQE, IBV_QPS_RTS, Ud, 0, IBV_QP_CUR_STATE | IBV_QP_QKEY},
    {IBV_QPS_SQE, IBV_QPS_RTS, Uc, 0, IBV_QP_CUR_STATE | IBV_QP_ACCESS_FLAGS},
};
// clang-format on
#undef INTO_RTS

}  // namespace

bool has_transitions(UInt qp_type) {
  return bit_of(qp_type) != 0;
}

Transition transition(UInt qp_type, UInt from, UInt to) {
  Transition found{to == IBV_QPS_RESET || (to == IBV_QPS_ERR && from != IBV_QPS_RESET), 0, 0};
  for (const Row& row : rows) {
    if (row.from != from || row.to != to) continue;
    found.is_valid = true;
    if (!(row.types & bit_of(qp_type))) continue;
    found.required |= row.required;
    found.optional |= row.optional;
  }
  return found;
}

UInt bits_ignored_for(UInt qp_type) {
  return qp_type == IBV_QPT_XRC_SEND ? responder : qp_type == IBV_QPT_XRC_RECV ? retries : 0;
}

const char* qp_type_name(UInt qp_type) {
  constexpr const char* names[] = {"an RC",        "a UC",        "a UD",
                                   "a raw packet", "an XRC send", "an XRC receive"};
  return has_transitions(qp_type) ? names[__builtin_ctz(bit_of(qp_type))] : "another kind of";
}

Line describe_mask(UInt bits) {
  Line line;
  while (bits) {
    const UInt bit = 1U << __builtin_ctz(bits);
    bits &= ~bit;
    if (*line.c_str()) line.add(bits ? ", " : " and ");
    const char* name = nullptr;
    for (const abi_model::Symbol& symbol : abi_model::kQpAttr.symbols) {
      if (symbol.value == bit) name = symbol.name;
    }
    line.add("%s", (name ? Line().add("IBV_QP_%s", name) : Line().add("0x%x", bit)).c_str());
  }
  return line;
}

}  // namespace uverbscheck::explain
