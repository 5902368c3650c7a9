// A ConnectX-3 Pro, on InfiniBand or on Ethernet (hw/mlx4).
#include <cerrno>

#include "tests/providers/kernel/driver.h"

namespace mock::mlx4 {
namespace {

constexpr uint32_t kCompletionBytes = 64, kOpcodeOffset = 63;

void query_device(Request& request) {
  struct {
    uint32_t comp_mask = 1, response_length = 0;
    uint64_t hca_core_clock_offset = 0;
    uint32_t max_inl_recv_sz = 512, reserved = 0;
    uint64_t rx_hash_fields_mask = 0xff, rx_hash_function = 1;
    uint32_t max_tso = 0, tso_qpts = 0;
  } response;
  for (const uint32_t end : {8, 16, 20, 40, 48}) {
    if (end <= request.response_room()) response.response_length = end;
  }
  request.respond(response, response.response_length);
}

// The device marks each entry of a new ring as its own.
void take_ring(Request& request, Object& cq) {
  cq.note = request.driver_data<uint64_t>();
  for (uint64_t index = 0; index <= cq.cap.max_recv_wr; ++index)
    request.store_in_client(cq.note + index * kCompletionBytes + kOpcodeOffset, uint8_t{0xcc});
}

// The provider copies entries to the new ring until it meets this one. Nothing else has completed.
void end_old_ring(Request& request, const Object& cq) {
  constexpr uint8_t kResized = 0x16;
  request.store_in_client(cq.note + kOpcodeOffset, kResized);
}

void answer(Verb verb, Request& request, Object& object) {
  const struct {
    uint32_t dev_caps = 1, qp_tab_size = 1 << 16;
    uint16_t bf_reg_size = 512, bf_regs_per_page = 8;
    uint32_t cqe_size = kCompletionBytes;
  } context;
  if (verb == Verb::kAllocContext) request.respond(context);
  if (verb == Verb::kQueryDevice) query_device(request);
  if (verb == Verb::kCreateCq || verb == Verb::kResizeCq || verb == Verb::kCreateSrq)
    object.cap.max_recv_wr = round_up_to_power_of_2(object.cap.max_recv_wr + 1) - 1;
  if (verb == Verb::kAllocPd || verb == Verb::kCreateCq || verb == Verb::kCreateSrq)
    request.respond(uint64_t{object.number}, sizeof(uint32_t));
  if (verb == Verb::kResizeCq) end_old_ring(request, object);
  if (verb == Verb::kCreateCq || verb == Verb::kResizeCq) take_ring(request, object);
  // Nothing but its own length.
  if (verb == Verb::kCreateTable) request.respond(uint64_t{sizeof(uint32_t)}, sizeof(uint32_t));
  if (verb == Verb::kModifySrq && object.resized) refuse(EINVAL);
}

constexpr Driver adapter(const char* name, Link link, uint32_t more_qp_types) {
  return {.name = name,
          .id = RDMA_DRIVER_MLX4,
          .abi_version = 4,
          .parent_driver = "mlx4_core",
          .pci_vendor = 0x15b3,
          .pci_device = 0x1007,
          .link = link,
          .qp_types = set_of(kRc, kUc, kUd, kXrcSend, kXrcReceive) | more_qp_types,
          .features = kSrq | kMw | kXrc | kFlow | kMulticast | kResizeCq | kModerateCq | kReregMr |
                      kQueryQp | (link == Link::kRoce ? kWq : Feature{}),
          .answer = answer};
}

const Registration infiniband(adapter("mlx4", Link::kInfiniband, 0));
const Registration ethernet(adapter("mlx4_roce", Link::kRoce, set_of(kRawPacket)));

}  // namespace
}  // namespace mock::mlx4
