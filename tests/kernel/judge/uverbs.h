// Requests and live objects on one uverbs descriptor.
#pragma once

#include <infiniband/verbs.h>
#include <netinet/in.h>

#include "tests/kernel/judge/driver_data.h"
#include "tests/kernel/judge/port.h"

namespace judge {

using support::kExtended;

constexpr uint64_t kCookie = 0x1122334455667788;
constexpr uint32_t kQueueDepth = 15;
constexpr uint32_t kGroup = 0xe9fc0001;  // 233.252.0.1, reserved for documentation
constexpr uint32_t kRegionLength = 8192;
constexpr uint32_t kRemoteAccess = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE;

class Uverbs {
 public:
  enum Context { with_context, without_context };
  explicit Uverbs(Stage& on, Context context = with_context);

  // A legacy command with a response gets its address here.
  Request command(uint32_t opcode, Bytes body, size_t response_size = 0,
                  DriverPart part = DriverPart::none);
  Request method(support::Method& call, DriverPart part = DriverPart::none);

  // A command for setting up: it gets no surplus, and a refusal fails the case.
  void run(uint32_t opcode, Bytes body, size_t response_size = 0,
           DriverPart part = DriverPart::none);

  // Valid requests, for the scenarios to vary.
  ib_uverbs_reg_mr mr_request();
  ib_uverbs_create_qp qp_request(ibv_qp_type type = IBV_QPT_RC);
  ib_uverbs_create_ah ah_request();
  ib_uverbs_modify_qp transition(uint32_t qp, ibv_qp_type type, ibv_qp_state to) const;

  // Each makes an object and returns its handle or descriptor.
  uint32_t new_pd();
  uint32_t new_mr();
  uint32_t new_mw();
  uint32_t new_channel();
  uint32_t new_cq(int channel = -1);
  uint32_t new_srq();
  uint32_t new_ah();
  uint32_t new_qp(ibv_qp_type type = IBV_QPT_RC, ibv_qp_state state = IBV_QPS_RESET);
  uint32_t new_qp(const ib_uverbs_create_qp& request, ibv_qp_state state);

  uint32_t pd();  // Made on first use, as is cq().
  uint32_t cq();

  Stage& stage;
  int fd;
  int async_fd = -1;
  Bytes response;            // Of the last command().
  Bytes driver_response;     // Likewise.
  Bytes qp_driver_response;  // Of the last new_qp().

 private:
  void start_context_by_methods();
  Request command_with(uint32_t opcode, Bytes body, size_t response_size, const DriverData& driver);
  Request method_with(support::Method& call, const DriverData& driver);
  uint32_t create(uint32_t opcode, Bytes body, size_t response_size, DriverPart part);

  static constexpr uint32_t kNotYet = ~0U;
  uint32_t pd_ = kNotYet;
  uint32_t cq_ = kNotYet;
};

support::Method method_of(uint16_t object, uint16_t method);

// An IPv4 address as a GID.
void map_address(uint8_t (&gid)[16], in_addr_t address);

// Every object's handle, and all that can be queried of the QPs, SRQs and MRs.
void add_objects(int fd, State& state);

}  // namespace judge
