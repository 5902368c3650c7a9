// Sends commands without libibverbs or librdmacm. Framing copies keep undefined bytes undefined.
// Every sender returns 0 or an errno value.
#pragma once

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include <cstdint>
#include <vector>

#include "tests/support/shadow.h"

namespace support {

constexpr uint32_t kExtended = IB_USER_VERBS_CMD_FLAG_EXTENDED;

int open_uverbs();  // uverbs0, with no context yet.
int open_rdma_cm();

int write_bytes(int fd, Bytes bytes);

// A legacy or extended command. write() has one response address, so `driver_response` must follow
// `response` in memory; in a legacy command the caller stores that address in the request.
struct WriteCommand {
  uint32_t command;  // With kExtended if it is.
  Bytes request;
  Bytes response = {};
  Bytes driver_request = {};
  Bytes driver_response = {};
};

// One RDMA_VERBS_IOCTL. Attributes are mandatory; the calls that add one return it for changes.
class Method {
 public:
  Method(uint16_t object, uint16_t method, uint32_t driver = RDMA_DRIVER_MLX4);

  ib_uverbs_attr& in(uint16_t id, Bytes value);  // Copied inline if 8 bytes or fewer.
  ib_uverbs_attr& constant(uint16_t id, uint64_t value);
  ib_uverbs_attr& out(uint16_t id, Bytes buffer);
  ib_uverbs_attr& object(uint16_t id, uint64_t handle_or_fd = 0);

  ib_uverbs_ioctl_hdr& header();
  ib_uverbs_attr& attribute(uint16_t id);
  int send(int fd);

 private:
  ib_uverbs_attr& add(uint16_t id, size_t length, uint64_t data);

  std::vector<uint64_t> words_;  // Never reallocated, so references stay good.
};

std::vector<uint8_t> frame_for_write(const WriteCommand& command);
Method frame_for_ioctl(const WriteCommand& command, uint32_t driver = RDMA_DRIVER_MLX4);
std::vector<uint8_t> frame_for_rdma_cm(uint32_t command, Bytes request, size_t response_size = 0);

enum class Route { write, invoke_write };

int send_command(int fd, Route route, const WriteCommand& command,
                 uint32_t driver = RDMA_DRIVER_MLX4);
int send_rdma_cm(int fd, uint32_t command, Bytes request, size_t response_size = 0);

}  // namespace support
