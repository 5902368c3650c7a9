// Soft-RoCE (sw/rxe). It writes single members of its responses, in either kernel.
#include "tests/providers/kernel/driver.h"

namespace mock::rxe {
namespace {

constexpr uint32_t kEntryBytes = 16, kSendBytes = 208, kReceiveBytes = 40, kCompletionBytes = 64;

struct Mapping {
  uint64_t offset;
  uint32_t size, pad;
};

// A ring starts with its shape, and leaves one slot unused.
Mapping ring(Request& request, uint32_t& entries, uint32_t entry_bytes) {
  constexpr uint32_t kHeaderBytes = 384;
  const uint32_t slots = round_up_to_power_of_2(entries + 1);
  const uint32_t slot_bytes = round_up_to_power_of_2(entry_bytes < 64 ? 64 : entry_bytes);
  const struct {
    int log2_elem_size;
    uint32_t index_mask;
  } header{__builtin_ctz(slot_bytes), slots - 1};
  const uint32_t size = whole_pages(kHeaderBytes + slots * slot_bytes);
  entries = slots - 1;
  return {request.mapping_that_starts_with(header, size), size};
}

Mapping receive_ring(Request& request, ib_uverbs_qp_cap& cap) {
  return ring(request, cap.max_recv_wr, kReceiveBytes + cap.max_recv_sge * kEntryBytes);
}

void create_qp(Request& request, Object& qp) {
  ib_uverbs_qp_cap& cap = qp.cap;
  if (cap.max_inline_data < cap.max_send_sge * kEntryBytes)
    cap.max_inline_data = cap.max_send_sge * kEntryBytes;
  cap.max_send_sge = cap.max_inline_data / kEntryBytes;
  if (!qp.has_srq) request.respond_at(0, receive_ring(request, cap));
  request.respond_at(sizeof(Mapping),
                     ring(request, cap.max_send_wr, kSendBytes + cap.max_inline_data));
}

void answer(Verb verb, Request& request, Object& object) {
  if (verb == Verb::kCreateAh) request.respond_at(0, object.number);
  if (verb == Verb::kCreateCq || verb == Verb::kResizeCq)
    request.respond_at(0, ring(request, object.cap.max_recv_wr, kCompletionBytes));
  if (verb == Verb::kCreateQp) create_qp(request, object);
  if (verb == Verb::kCreateSrq) {
    request.respond_at(0, receive_ring(request, object.cap));
    request.respond_at(sizeof(Mapping), object.number);
  }
  if (verb == Verb::kModifySrq && object.resized)
    request.store_in_client(request.driver_data<uint64_t>(), receive_ring(request, object.cap));
}

const Registration device({.name = "rxe",
                           .id = RDMA_DRIVER_RXE,
                           .abi_version = 2,
                           .link = Link::kRoce,
                           .qp_types = set_of(kRc, kUc, kUd),
                           .features = kAh | kSrq | kMw | kMulticast | kResizeCq | kReregMr |
                                       kQueryQp | kPostSend | kNotifyCq,
                           .features_added = kAdviseMr,
                           .cleared_responses = set_of(Verb::kQueryDevice),
                           .answer = answer});

}  // namespace
}  // namespace mock::rxe
