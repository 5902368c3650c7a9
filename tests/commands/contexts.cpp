// What the tool makes of a file's driver, and of responses that newer kernels make longer.
#include <rdma/mlx4-abi.h>

#include <cstring>

#include "tests/commands/driver_sweep.h"

using namespace commands;

namespace {

// A real context of the mlx4 device.
int open_context() {
  const int fd = open_uverbs();
  struct {
    uint8_t core[sizeof(ib_uverbs_get_context_resp)];
    mlx4_ib_alloc_ucontext_resp driver;
  } response = {};
  const ib_uverbs_get_context request = {address_of(response)};
  CHECK_EQ(
      send_command(fd, Route::write,
                   {IB_USER_VERBS_CMD_GET_CONTEXT, request, response.core, {}, response.driver}),
      0);
  return fd;
}

// The tool sees the ioctl succeed, and the device, which stays an mlx4, sees nothing.
void pretend_context_of(uint32_t driver, int fd) {
  Method method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT, driver);
  send_accepted(method, {}, accepting_copy_of(fd));
}

struct PdResponse {
  uint32_t pd_handle;
  uint32_t pdn;  // all that mlx4 writes
  uint8_t rest[12];
};

void allocate_pd(int fd, PdResponse& response) {
  memset(&response, 0x3c, sizeof response);
  poison(response);
  const ib_uverbs_alloc_pd request = {address_of(response)};
  CHECK_EQ(send_command(fd, Route::write,
                        {IB_USER_VERBS_CMD_ALLOC_PD,
                         request,
                         response.pd_handle,
                         {},
                         Bytes(response).from(sizeof response.pd_handle)}),
           0);
}

void resize_cq_with_undefined_data(int fd) {
  uint64_t data[2] = {};
  poison(data);
  const ib_uverbs_resize_cq request = {scratch_response(), kUnseen};
  const Bytes response = {reinterpret_cast<void*>(scratch_response()), 8};
  send_command(fd, Route::write, {IB_USER_VERBS_CMD_RESIZE_CQ, request, response, data});
}

}  // namespace

// test_commands.py counts the warnings, and reads the XML.
CASE(an_unknown_driver_is_warned_of_and_counted) {
  expect_log("(id 8) is unknown, so its driver data is not decoded");
  expect_log("RDMA driver data: not decoded in 2 commands");
  const ib_uverbs_resize_cq request = {.cq_handle = kUnseen};
  const uint64_t data[2] = {};
  for (const Bytes given : {Bytes(data), Bytes(), Bytes(data)}) {
    send_command(uverbs_fd(), Route::invoke_write,
                 {IB_USER_VERBS_CMD_RESIZE_CQ, request, {}, given}, RDMA_DRIVER_NES);
  }
}

CASE(a_known_driver_is_not_warned_of) {
  expect_not_in_log("not decoded in");
  expect_not_in_log("is unknown");
  PdResponse response;
  allocate_pd(open_context(), response);
}

// rxe takes no driver data here, mlx5 has a struct of its own, and sysfs says mlx4.
CASE(a_write_follows_the_driver_that_began_the_context) {
  const int of_rxe = open_uverbs(), of_mlx5 = open_uverbs();
  pretend_context_of(RDMA_DRIVER_RXE, of_rxe);
  pretend_context_of(RDMA_DRIVER_MLX5, of_mlx5);
  resize_cq_with_undefined_data(of_rxe);
  CHECK_EQ(error_count(), 0);
  expect_error("Syscall param uverbs(RESIZE_CQ.mlx5.");
  resize_cq_with_undefined_data(of_mlx5);
}

CASE(a_refused_context_does_not_change_the_driver) {
  const int fd = open_uverbs();
  Method method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT, RDMA_DRIVER_RXE);
  CHECK(method.send(fd) != 0);
  expect_report("uverbs(RESIZE_CQ.mlx4.buf_addr)");
  resize_cq_with_undefined_data(fd);
}

CASE(bytes_that_the_kernel_leaves_keep_their_values_and_stay_undefined) {
  PdResponse response;
  allocate_pd(open_context(), response);
  CHECK_EQ(shadow_of(response), "8 defined, 12 undefined");
  define(response);
  for (const uint8_t byte : response.rest) CHECK_EQ(byte, 0x3c);
}

// The model has rxe write nothing here, so the device plays a kernel that has begun to.
CASE(bytes_that_a_newer_kernel_writes_become_defined) {
  const int fd = open_context();
  pretend_context_of(RDMA_DRIVER_RXE, fd);
  PdResponse response;
  allocate_pd(fd, response);
  CHECK_EQ(shadow_of(response), "8 defined, 12 undefined");
  CHECK(response.pdn != 0x3c3c3c3c);
}

// A mark in comp_mask would have the kernel refuse the command.
CASE(a_response_that_overlaps_the_request_is_not_marked) {
  struct {
    ib_uverbs_ex_query_device_resp core;
    uint8_t driver[64];
    ib_uverbs_ex_query_device request;
    uint64_t surplus;  // keeps the request behind a pointer
  } all = {};
  const Bytes room = Bytes(all).from(sizeof all.core);
  const int fd = open_context();
  poison(all.request.comp_mask);
  expect_report("uverbs(QUERY_DEVICE.comp_mask)");
  CHECK_EQ(send_command(fd, Route::invoke_write,
                        {kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE,
                         room.from(sizeof all.driver),
                         all.core,
                         {},
                         room}),
           0);
}
