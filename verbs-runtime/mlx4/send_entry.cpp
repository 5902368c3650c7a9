// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx4/send_entry.h"

#include "verbs-runtime/mlx4/adapter.h"
#include "verbs-runtime/mlx4/formats.h"

namespace runtime::mlx4 {

namespace {

constexpr size_t kUnit = 16;
constexpr Status kMalformed = Status::kLocalOperation;

template <class Segment>
bool take(Bytes& rest, Segment& segment) {
  if (rest.size() < sizeof segment) return false;
  std::memcpy(&segment, rest.data(), sizeof segment);
  rest = rest.subspan(sizeof segment);
  return true;
}

Span part_of(const Span& entry, const uint8_t* start, uint64_t length) {
  return {entry.memory, entry.address + (start - entry.held), length, start};
}

bool take_address(Bytes& rest, bool roce, DatagramAddress& address) {
  DatagramSegment segment{};
  if (!take(rest, segment)) return false;
  const uint32_t route = be32toh(segment.sl_class_flow);
  address = {.pd_number = be32toh(segment.port_pd) & kLow24,
             .dlid = be16toh(segment.dlid),
             .service_level = static_cast<uint8_t>(route >> service_level_shift(roce)),
             .global = (segment.global_path_bits & DatagramSegment::kGlobal) != 0,
             .gid_index = segment.gid_index,
             .hop_limit = segment.hop_limit,
             .traffic_class = static_cast<uint8_t>(route >> 20),
             .flow_label = route & 0xfffff,
             .dgid = Gid::from(segment.dgid),
             .qpn = be32toh(segment.qpn) & kLow24,
             .qkey = be32toh(segment.qkey)};
  return true;
}

bool take_binding(Bytes& rest, WindowBinding& binding) {
  BindSegment segment{};
  if (!take(rest, segment)) return false;
  const uint32_t flags = be32toh(segment.flags), rights = be32toh(segment.access);
  const auto right = [rights](uint32_t bit, uint32_t access) { return rights & bit ? access : 0; };
  binding = {.new_key = be32toh(segment.new_key),
             .region_key = be32toh(segment.region_key),
             .address = be64toh(segment.address),
             .length = be64toh(segment.length),
             .access = right(BindSegment::kRemoteRead, IB_UVERBS_ACCESS_REMOTE_READ) |
                       right(BindSegment::kRemoteWrite, IB_UVERBS_ACCESS_REMOTE_WRITE) |
                       right(BindSegment::kAtomic, IB_UVERBS_ACCESS_REMOTE_ATOMIC),
             .type2 = (flags & BindSegment::kType2) != 0,
             .zero_based = (flags & BindSegment::kZeroBased) != 0};
  return true;
}

// The segments between the control segment and the data, on a connected QP.
bool take_headers(const Span& entry, Bytes& rest, WorkRequest& request) {
  if (request.opcode == Opcode::kBind) return take_binding(rest, request.bind);
  if (request.opcode == Opcode::kLocalInvalidate) {
    InvalidateSegment segment{};
    if (!take(rest, segment)) return false;
    request.immediate = be32toh(segment.key);
  }
  if (request.is_write() || request.has_answer()) {
    RemoteSegment segment{};
    if (!take(rest, segment)) return false;
    request.remote_address = be64toh(segment.address);
    request.remote_key = be32toh(segment.key);
  }
  if (request.is_atomic()) {
    request.operand = part_of(entry, rest.data(), sizeof request.swap_or_add);
    AtomicSegment segment{};
    if (!take(rest, segment)) return false;
    request.swap_or_add = be64toh(segment.swap_or_add);
    request.compare = be64toh(segment.compare);
  }
  return true;
}

Outcome take_data(const Span& entry, Bytes rest, WorkRequest& request) {
  DataSegment segment{};
  uint32_t index = 0;
  for (Bytes start = rest; take(rest, segment); start = rest, ++index) {
    const uint32_t length = be32toh(segment.length) & ~DataSegment::kInline;
    if (be32toh(segment.length) & DataSegment::kInline) {
      // The provider also writes an empty scatter entry this way.
      if (length == 0) continue;
      const size_t used = (sizeof segment.length + length + kUnit - 1) / kUnit * kUnit;
      if (used > start.size()) {
        return {kMalformed,
                "The send queue entry is too short for the {} bytes of inline data that it claims "
                "(an sg_list length above 2 GiB has this effect)",
                length};
      }
      request.pieces.push_back(
          {.inline_data = part_of(entry, start.data() + sizeof segment.length, length)});
      rest = start.subspan(used);
      continue;
    }
    if (length == 0) {
      return {Status::kLocalLength,
              "Entry {} of the request's list has length 0 in the send queue, which means 2 GiB to "
              "the device",
              index};
    }
    request.pieces.push_back(
        {{be64toh(segment.address), length, be32toh(segment.key)}, std::nullopt, index});
  }
  return {};
}

}  // namespace

Outcome decode_send_entry(const Span& entry, bool datagram, bool roce, WorkRequest& request) {
  ControlSegment control{};
  Bytes rest(entry.held, entry.length);
  if (!take(rest, control))
    return {kMalformed, "The send queue entry has no room for its control segment"};
  // The provider lets a request fill the largest entry, and its size then runs into the fence bit.
  const size_t size = control.fence_size == ControlSegment::kSizeMask + 1
                          ? size_t{1} << kMaxLogSendStride
                          : (control.fence_size & ControlSegment::kSizeMask) * kUnit;
  if (size < sizeof control || size > entry.length) {
    return {kMalformed, "The send queue entry claims {} bytes, and must have from {} to {}", size,
            sizeof control, entry.length};
  }
  rest = rest.first(size - sizeof control);

  const uint32_t code = be32toh(control.owner_opcode) & ControlSegment::kOpcodeMask;
  const Opcode* opcode = std::find_if(std::begin(kOpcodes), std::end(kOpcodes),
                                      [code](Opcode known) { return code_of(known) == code; });
  if (opcode == std::end(kOpcodes))
    return {kMalformed, "The send queue entry has the hardware opcode {x}, which the device lacks",
            code};
  request.opcode = *opcode;
  request.signalled = be32toh(control.flags) & ControlSegment::kSignalled;
  request.solicited = be32toh(control.flags) & ControlSegment::kSolicited;
  request.fenced = control.fence_size > ControlSegment::kSizeMask + 1;
  request.immediate = be32toh(control.immediate);
  if (request.opcode == Opcode::kNop) return {};
  if (!(datagram ? take_address(rest, roce, request.datagram) : take_headers(entry, rest, request)))
    return {kMalformed,
            "The send queue entry claims {} bytes, too few for the segments of its opcode", size};
  return request.is_local() ? Outcome() : take_data(entry, rest, request);
}

}  // namespace runtime::mlx4
