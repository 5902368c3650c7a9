// Exactly the bytes that the kernel writes become defined. These commands must succeed, so they go
// to a live context of the mlx4 device.
#include <rdma/mlx4-abi.h>

#include <cerrno>

#include "tests/commands/output.h"
#include "tests/support/verbs.h"

using namespace commands;

namespace {

// Fills in a legacy request's `response`, sends the command both ways, and wants the same shadow.
void expect_written(int fd, uint32_t command, Bytes request, size_t core_size, size_t driver_size,
                    size_t written, int result = 0, Bytes driver_request = {}) {
  for (const Route route : {Route::write, Route::invoke_write}) {
    Output output;
    if ((command & kExtended) == 0) *reinterpret_cast<uint64_t*>(request.data) = output.address();
    CHECK_EQ(send_command(fd, route,
                          {command, request, output.first(core_size), driver_request,
                           output.from(core_size).first(driver_size)}),
             result);
    output.check_written(written);
  }
}

int fd_of(const Verbs& verbs) {
  return verbs.context->cmd_fd;
}

}  // namespace

CASE(response_is_zero_filled_to_its_declared_length) {
  Verbs verbs;
  ib_uverbs_query_port r = {.port_num = kPort};
  expect_written(fd_of(verbs), IB_USER_VERBS_CMD_QUERY_PORT, r, 40, 0, 40);
  expect_written(fd_of(verbs), IB_USER_VERBS_CMD_QUERY_PORT, r, 64, 0, 64);
}

CASE(response_of_a_failed_command_is_untouched) {
  Verbs verbs;
  ib_uverbs_query_port r = {.port_num = 99};
  expect_written(fd_of(verbs), IB_USER_VERBS_CMD_QUERY_PORT, r, 40, 0, 0, EINVAL);
}

CASE(response_is_cut_to_an_extended_commands_length) {
  Verbs verbs;
  const size_t shortest = offsetof(ib_uverbs_ex_query_device_resp, odp_caps);
  for (const size_t size : {shortest, sizeof(ib_uverbs_ex_query_device_resp) + 16}) {
    expect_written(fd_of(verbs), kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE,
                   ib_uverbs_ex_query_device{}, size, 0, size);
  }
}

CASE(response_of_mlx4_to_alloc_pd_is_four_bytes) {
  Verbs verbs;
  ib_uverbs_alloc_pd r = {};
  expect_written(fd_of(verbs), IB_USER_VERBS_CMD_ALLOC_PD, r, 4, sizeof(mlx4_ib_alloc_pd_resp), 8);
}

CASE(response_of_mlx4_to_query_device_ends_with_its_struct) {
  Verbs verbs;
  const size_t core = sizeof(ib_uverbs_ex_query_device_resp);
  const size_t driver = sizeof(mlx4_uverbs_ex_query_device_resp);
  expect_written(fd_of(verbs), kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE,
                 ib_uverbs_ex_query_device{}, core, driver + 16, core + driver);
}

CASE(response_to_get_context_has_both_parts) {
  for (const Route route : {Route::write, Route::invoke_write}) {
    Output output;
    const ib_uverbs_get_context r = {output.address()};
    CHECK_EQ(send_command(
                 open_uverbs(), route,
                 {IB_USER_VERBS_CMD_GET_CONTEXT, r, output.first(8), {}, output.from(8).first(32)}),
             0);
    output.check_written(8 + sizeof(mlx4_ib_alloc_ucontext_resp));
  }
}

CASE(response_inside_invoke_write_goes_to_core_out) {
  Verbs verbs;
  Output named_in_the_request;
  Output core_out;
  const ib_uverbs_query_port r = {named_in_the_request.address(), kPort};
  CHECK_EQ(send_command(fd_of(verbs), Route::invoke_write,
                        {IB_USER_VERBS_CMD_QUERY_PORT, r, core_out.first(40)}),
           0);
  core_out.check_written(40);
  named_in_the_request.check_written(0);
}

CASE(response_struct_attribute_is_zero_filled) {
  Verbs verbs;
  Output output;
  Method method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_PORT);
  method.constant(UVERBS_ATTR_QUERY_PORT_PORT_NUM, kPort);
  method.out(UVERBS_ATTR_QUERY_PORT_RESP, output.first(80));
  CHECK_EQ(method.send(fd_of(verbs)), 0);
  output.check_written(80);
}

CASE(response_gid_table_ends_at_its_last_entry) {
  Verbs verbs;
  constexpr size_t kEntry = sizeof(ib_uverbs_gid_entry);
  Output entries;
  uint64_t count;
  poison(count);
  Method method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_TABLE);
  method.constant(UVERBS_ATTR_QUERY_GID_TABLE_ENTRY_SIZE, kEntry);
  method.out(UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES, entries.first(64 * kEntry));
  method.out(UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES, count);
  CHECK_EQ(method.send(fd_of(verbs)), 0);
  CHECK(is_defined(count) && count > 0 && count < 64);
  entries.check_written(count * kEntry);
}

CASE(response_handle_list_ends_at_its_last_handle) {
  Verbs verbs;
  Output handles;
  Output total;
  Method method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INFO_HANDLES);
  method.constant(UVERBS_ATTR_INFO_OBJECT_ID, UVERBS_OBJECT_PD);
  method.out(UVERBS_ATTR_INFO_TOTAL_HANDLES, total.first(4));
  method.out(UVERBS_ATTR_INFO_HANDLES_LIST, handles.first(64));
  CHECK_EQ(method.send(fd_of(verbs)), 0);
  total.check_written(4);
  handles.check_written(4);
}

CASE(response_id_of_a_new_object_is_written_back) {
  Verbs verbs;
  Method method(UVERBS_OBJECT_ASYNC_EVENT, UVERBS_METHOD_ASYNC_EVENT_ALLOC);
  ib_uverbs_attr& fd = method.object(UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE);
  poison(fd.data);
  CHECK_EQ(method.send(fd_of(verbs)), 0);
  CHECK(is_defined(fd.data));
}

// A basic SRQ has no number, and mlx4 writes half of its response.
CASE(response_optional_output_may_stay_untouched) {
  Verbs verbs;
  alignas(4096) static uint8_t queue[8192];
  const mlx4_ib_create_srq data = {address_of(queue), address_of(queue) + 4096};
  Output max_wr, max_sge, number, driver;
  Method method(UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE);
  poison(method.object(UVERBS_ATTR_CREATE_SRQ_HANDLE).data);
  method.object(UVERBS_ATTR_CREATE_SRQ_PD_HANDLE, verbs.pd->handle);
  method.constant(UVERBS_ATTR_CREATE_SRQ_TYPE, IB_UVERBS_SRQT_BASIC);
  method.constant(UVERBS_ATTR_CREATE_SRQ_USER_HANDLE, 0);
  method.in(UVERBS_ATTR_CREATE_SRQ_MAX_WR, 7U);
  method.in(UVERBS_ATTR_CREATE_SRQ_MAX_SGE, 1U);
  method.in(UVERBS_ATTR_CREATE_SRQ_LIMIT, 0U);
  method.in(UVERBS_ATTR_UHW_IN, data);
  method.out(UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, max_wr.first(4));
  method.out(UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, max_sge.first(4));
  method.out(UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, number.first(4));
  method.out(UVERBS_ATTR_UHW_OUT, driver.first(sizeof(mlx4_ib_create_srq_resp)));
  CHECK_EQ(method.send(fd_of(verbs)), 0);
  CHECK(is_defined(method.attribute(UVERBS_ATTR_CREATE_SRQ_HANDLE)));
  max_wr.check_written(4);
  max_sge.check_written(4);
  number.check_written(0);
  driver.check_written(4);
}
