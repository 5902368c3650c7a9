// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/work_request.h"

#include "verbs-runtime/device/fabric.h"

namespace runtime {

namespace {

bool supports(ib_uverbs_qp_type type, Opcode opcode) {
  switch (opcode) {
    case Opcode::kNop:
    case Opcode::kSend:
      return true;
    case Opcode::kSendImmediate:
      return type != IB_UVERBS_QPT_RAW_PACKET;
    case Opcode::kWrite:
    case Opcode::kWriteImmediate:
    case Opcode::kBind:
    case Opcode::kLocalInvalidate:
      return type == IB_UVERBS_QPT_RC || type == IB_UVERBS_QPT_UC;
    case Opcode::kSendInvalidate:
    case Opcode::kRead:
    case Opcode::kCompareSwap:
    case Opcode::kFetchAdd:
      return type == IB_UVERBS_QPT_RC;
  }
  return false;
}

Status reach_data(const Qp& qp, WorkRequest& request) {
  for (const auto& [entry, inline_data] : request.pieces) {
    if (inline_data) {
      if (request.has_answer()) return Status::kLocalOperation;
      request.data.push_back(*inline_data);
      continue;
    }
    const auto span = qp.fabric.keys.reach(qp.user(), entry.key, entry.address, entry.length,
                                           request.has_answer() ? kLocalWrite : kLocalRead);
    if (!span) return Status::kLocalProtection;
    request.data.push_back(*span);
  }
  const uint64_t length = length_of(request.data);
  if (length > qp.fabric.limits.message_bytes || (request.is_atomic() && length < sizeof(uint64_t)))
    return Status::kLocalLength;
  request.length = request.is_atomic() ? sizeof(uint64_t) : length;
  return Status::kOk;
}

}  // namespace

Status prepare_request(const Qp& qp, WorkRequest& request) {
  const Status decoded = qp.send_ring->decode(qp.type(), request);
  if (!supports(qp.type(), request.opcode)) return Status::kLocalOperation;
  return decoded != Status::kOk || request.is_local() ? decoded : reach_data(qp, request);
}

}  // namespace runtime
