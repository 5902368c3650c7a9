// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/work_request.h"

namespace runtime {

using mlx4::Opcode;
using mlx4::Status;

namespace {

constexpr size_t kUnit = 16;

template <class Segment>
bool take(Bytes& rest, Segment& segment) {
  if (rest.size() < sizeof segment) return false;
  std::memcpy(&segment, rest.data(), sizeof segment);
  rest = rest.subspan(sizeof segment);
  return true;
}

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

// The segments between the control segment and the data.
bool take_headers(Bytes& rest, ib_uverbs_qp_type type, WorkRequest& request) {
  if (request.opcode == Opcode::kNop) return true;
  if (type == IB_UVERBS_QPT_UD) return take(rest, request.datagram);
  if (request.opcode == Opcode::kBind) return take(rest, request.bind);
  if (request.opcode == Opcode::kLocalInvalidate) {
    mlx4::InvalidateSegment segment{};
    if (!take(rest, segment)) return false;
    request.immediate = be32toh(segment.key);
  }
  if (request.is_write() || request.has_answer()) {
    mlx4::RemoteSegment segment{};
    if (!take(rest, segment)) return false;
    request.remote_address = be64toh(segment.address);
    request.remote_key = be32toh(segment.key);
  }
  if (request.is_atomic()) {
    mlx4::AtomicSegment segment{};
    if (!take(rest, segment)) return false;
    request.swap_or_add = be64toh(segment.swap_or_add);
    request.compare = be64toh(segment.compare);
  }
  return true;
}

Status take_data(Bytes rest, const Keys& keys, KeyUser user, WorkRequest& request) {
  mlx4::DataSegment segment{};
  for (Bytes start = rest; take(rest, segment); start = rest) {
    const uint32_t length = be32toh(segment.length) & ~mlx4::DataSegment::kInline;
    if (be32toh(segment.length) & mlx4::DataSegment::kInline) {
      // The provider also writes an empty scatter entry this way.
      if (length == 0) continue;
      const size_t used = (sizeof segment.length + length + kUnit - 1) / kUnit * kUnit;
      if (used > start.size() || request.has_answer()) return Status::kLocalOperation;
      request.data.push_back(own_bytes(start.data() + sizeof segment.length, length));
      rest = start.subspan(used);
      continue;
    }
    if (length == 0) return Status::kLocalLength;  // to the hardware, 2 GiB
    const auto span = keys.reach(user, be32toh(segment.key), be64toh(segment.address), length,
                                 request.has_answer() ? kLocalWrite : kLocalRead);
    if (!span) return Status::kLocalProtection;
    request.data.push_back(*span);
  }
  const uint64_t length = length_of(request.data);
  if (length > kMaxMessage || (request.is_atomic() && length < sizeof(uint64_t)))
    return Status::kLocalLength;
  request.length = request.is_atomic() ? sizeof(uint64_t) : length;
  return Status::kOk;
}

}  // namespace

Status parse_work_request(Bytes entry, ib_uverbs_qp_type type, const Keys& keys, KeyUser user,
                          WorkRequest& request) {
  using mlx4::ControlSegment;
  ControlSegment control{};
  Bytes rest = entry;
  if (!take(rest, control)) return Status::kLocalOperation;
  // The provider lets a request fill the largest entry, and its size then runs into the fence bit.
  const size_t size = control.fence_size == ControlSegment::kSizeMask + 1
                          ? size_t{1} << kMaxLogSendStride
                          : (control.fence_size & ControlSegment::kSizeMask) * kUnit;
  if (size < sizeof control || size > entry.size()) return Status::kLocalOperation;
  rest = rest.first(size - sizeof control);

  request.opcode = static_cast<Opcode>(be32toh(control.owner_opcode) & ControlSegment::kOpcodeMask);
  request.signalled = be32toh(control.flags) & ControlSegment::kSignalled;
  request.solicited = be32toh(control.flags) & ControlSegment::kSolicited;
  request.immediate = be32toh(control.immediate);
  if (!supports(type, request.opcode) || !take_headers(rest, type, request))
    return Status::kLocalOperation;
  const bool local = request.opcode == Opcode::kNop || request.opcode == Opcode::kBind ||
                     request.opcode == Opcode::kLocalInvalidate;
  return local ? Status::kOk : take_data(rest, keys, user, request);
}

}  // namespace runtime
