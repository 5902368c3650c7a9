#include "tests/support/raw.h"

#include <fcntl.h>
#include <rdma/rdma_user_cm.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "tests/support/cases.h"

namespace support {
namespace {

constexpr size_t kLongestIoctl = 4096;

int open_node(const char* path) {
  const int fd = open(path, O_RDWR | O_CLOEXEC);
  if (fd < 0) fail(std::string(path) + ": " + strerror(errno));
  return fd;
}

std::vector<uint8_t> join(std::initializer_list<Bytes> parts) {
  std::vector<uint8_t> joined;
  for (const Bytes& part : parts) joined.insert(joined.end(), part.data, part.data + part.size);
  return joined;
}

uint16_t words(size_t bytes, size_t word_size) {
  CHECK(bytes % word_size == 0);
  return bytes / word_size;
}

}  // namespace

int open_uverbs() {
  return open_node("/dev/infiniband/uverbs0");
}

int open_rdma_cm() {
  return open_node("/dev/infiniband/rdma_cm");
}

int write_bytes(int fd, Bytes bytes) {
  return write(fd, bytes.data, bytes.size) < 0 ? errno : 0;
}

Method::Method(uint16_t object, uint16_t method, uint32_t driver)
    : words_(kLongestIoctl / sizeof(uint64_t)) {
  header().length = sizeof(ib_uverbs_ioctl_hdr);
  header().object_id = object;
  header().method_id = method;
  header().driver_id = driver;
}

ib_uverbs_attr& Method::add(uint16_t id, size_t length, uint64_t data) {
  header().length += sizeof(ib_uverbs_attr);
  CHECK(header().length <= kLongestIoctl);
  ib_uverbs_attr& added = header().attrs[header().num_attrs++];
  added.attr_id = id;
  added.len = length;
  added.flags = UVERBS_ATTR_F_MANDATORY;
  added.data = data;
  return added;
}

ib_uverbs_attr& Method::in(uint16_t id, Bytes value) {
  if (value.size > sizeof(uint64_t)) return add(id, value.size, value.address());
  ib_uverbs_attr& added = add(id, value.size, 0);
  if (value.size > 0) memcpy(&added.data, value.data, value.size);
  return added;
}

ib_uverbs_attr& Method::constant(uint16_t id, uint64_t value) {
  return add(id, sizeof value, value);
}

ib_uverbs_attr& Method::out(uint16_t id, Bytes buffer) {
  return add(id, buffer.size, buffer.address());
}

ib_uverbs_attr& Method::object(uint16_t id, uint64_t handle_or_fd) {
  return add(id, 0, handle_or_fd);
}

ib_uverbs_ioctl_hdr& Method::header() {
  return *reinterpret_cast<ib_uverbs_ioctl_hdr*>(words_.data());
}

ib_uverbs_attr& Method::attribute(uint16_t id) {
  for (size_t i = 0; i < header().num_attrs; ++i) {
    if (header().attrs[i].attr_id == id) return header().attrs[i];
  }
  fail("the method has no attribute " + std::to_string(id));
}

int Method::send(int fd) {
  return ioctl(fd, RDMA_VERBS_IOCTL, words_.data()) < 0 ? errno : 0;
}

std::vector<uint8_t> frame_for_write(const WriteCommand& command) {
  ib_uverbs_cmd_hdr header = {command.command, 0, 0};
  if ((command.command & kExtended) == 0) {
    header.in_words = words(sizeof header + command.request.size + command.driver_request.size, 4);
    header.out_words = words(command.response.size + command.driver_response.size, 4);
    return join({header, command.request, command.driver_request});
  }
  header.in_words = words(command.request.size, 8);
  header.out_words = words(command.response.size, 8);
  const Bytes first_output = command.response.size > 0 ? command.response : command.driver_response;
  const ib_uverbs_ex_cmd_hdr extension = {first_output.address(),
                                          words(command.driver_request.size, 8),
                                          words(command.driver_response.size, 8), 0};
  return join({header, extension, command.request, command.driver_request});
}

Method frame_for_ioctl(const WriteCommand& command, uint32_t driver) {
  Method method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE, driver);
  method.constant(UVERBS_ATTR_WRITE_CMD, command.command);
  if (command.request.size > 0) method.in(UVERBS_ATTR_CORE_IN, command.request);
  if (command.response.size > 0) method.out(UVERBS_ATTR_CORE_OUT, command.response);
  if (command.driver_request.size > 0) method.in(UVERBS_ATTR_UHW_IN, command.driver_request);
  if (command.driver_response.size > 0) method.out(UVERBS_ATTR_UHW_OUT, command.driver_response);
  return method;
}

std::vector<uint8_t> frame_for_rdma_cm(uint32_t command, Bytes request, size_t response_size) {
  const rdma_ucm_cmd_hdr header = {command, words(request.size, 1), words(response_size, 1)};
  return join({header, request});
}

int send_command(int fd, Route route, const WriteCommand& command, uint32_t driver) {
  if (route == Route::write) return write_bytes(fd, frame_for_write(command));
  return frame_for_ioctl(command, driver).send(fd);
}

int send_rdma_cm(int fd, uint32_t command, Bytes request, size_t response_size) {
  return write_bytes(fd, frame_for_rdma_cm(command, request, response_size));
}

}  // namespace support
