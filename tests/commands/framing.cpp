// Headers, addressability and commands that the model does not know (ib_uverbs_write,
// ib_uverbs_ioctl, ucma_write).
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/rdma_user_cm.h>

#include <cstdlib>

#include "tests/commands/methods.h"

using namespace commands;

namespace {

Bytes scratch(size_t size) {
  return {reinterpret_cast<void*>(scratch_response()), size};
}

template <class Header>
Header& header_at(std::vector<uint8_t>& frame, size_t offset = 0) {
  return *reinterpret_cast<Header*>(frame.data() + offset);
}

// For a selector: with its value unchanged, the command is still decoded and named.
void sweep_header(int fd, Bytes frame, Bytes header, const Fields& used) {
  sweep({"write", {header}, used, [&] { write_bytes(fd, frame); }});
}

Fields fields_of(const ib_uverbs_ioctl_hdr& header) {
  return MEMBERS(header, length, object_id, method_id, num_attrs, reserved1, driver_id, reserved2)
      .under("hdr");
}

// `flags` decides nothing for an attribute that the kernel knows.
void sweep_ioctl_header(const MethodId& id, uint16_t first_attribute) {
  Method method(id.object, id.method, id.driver);
  ib_uverbs_attr& handle = method.object(first_attribute, kUnseen);
  ib_uverbs_ioctl_hdr& header = method.header();
  sweep({"ioctl",
         {header, Bytes(handle).first(offsetof(ib_uverbs_attr, data))},
         fields_of(header) + MEMBERS(handle, attr_id, len, attr_data).under("attrs"),
         [&] { method.send(uverbs_fd()); }});
}

constexpr uint32_t kUnknownCommand = 49;
constexpr uint16_t kUnknownId = 0x77;

}  // namespace

SCENARIO(write, QUERY_PORT, header) {
  const ib_uverbs_query_port r = {scratch_response(), 1};
  auto frame = frame_for_write({IB_USER_VERBS_CMD_QUERY_PORT, r, scratch(40)});
  auto& header = header_at<ib_uverbs_cmd_hdr>(frame);
  sweep_header(uverbs_fd(), frame, header,
               MEMBERS(header, command, in_words, out_words).under("hdr"));
}

SCENARIO(write, DEALLOC_PD, out_words_without_a_response) {
  auto frame = frame_for_write({IB_USER_VERBS_CMD_DEALLOC_PD, kUnseen});
  auto& header = header_at<ib_uverbs_cmd_hdr>(frame);
  sweep_header(uverbs_fd(), frame, header, MEMBERS(header, command, in_words).under("hdr"));
}

SCENARIO(write, DESTROY_WQ, header) {
  const ib_uverbs_ex_destroy_wq r = {.wq_handle = kUnseen};
  auto frame = frame_for_write({kExtended | IB_USER_VERBS_EX_CMD_DESTROY_WQ, r, scratch(16)});
  auto& first = header_at<ib_uverbs_cmd_hdr>(frame);
  auto& second = header_at<ib_uverbs_ex_cmd_hdr>(frame, sizeof first);
  sweep_header(
      uverbs_fd(), frame, Bytes(frame).first(sizeof first + sizeof second),
      MEMBERS(first, command, in_words, out_words).under("hdr") +
          MEMBERS(second, response, provider_in_words, provider_out_words, cmd_hdr_reserved)
              .under("ex_hdr"));
}

SCENARIO(cm, DESTROY_ID, header) {
  const rdma_ucm_destroy_id r = {scratch_response(), kUnseen};
  auto frame = frame_for_rdma_cm(RDMA_USER_CM_CMD_DESTROY_ID, r, 4);
  auto& header = header_at<rdma_ucm_cmd_hdr>(frame);
  sweep_header(rdma_cm_fd(), frame, header, MEMBERS(header, cmd, in, out).under("hdr"));
}

SCENARIO(cm, DISCONNECT, out_without_a_response) {
  auto frame = frame_for_rdma_cm(RDMA_USER_CM_CMD_DISCONNECT, kUnseen);
  auto& header = header_at<rdma_ucm_cmd_hdr>(frame);
  sweep_header(rdma_cm_fd(), frame, header, MEMBERS(header, cmd, in).under("hdr"));
}

// After the first, these are the methods that have no input but their headers.
CASES(ioctl_headers) {
  constexpr uint16_t kDriversFirst = 1U << UVERBS_ID_NS_SHIFT;
  for (const MethodId& id :
       {METHOD(PD, PD_DESTROY), METHOD(ASYNC_EVENT, ASYNC_EVENT_ALLOC),
        METHOD(COUNTERS, COUNTERS_CREATE),
        MethodId{"MLX5_DEVX_ASYNC_CMD_FD_ALLOC", MLX5_IB_OBJECT_DEVX_ASYNC_CMD_FD,
                 MLX5_IB_METHOD_DEVX_ASYNC_CMD_FD_ALLOC, RDMA_DRIVER_MLX5}}) {
    add_scenario("ioctl", id.name, "header", [id] {
      sweep_ioctl_header(id, id.driver == RDMA_DRIVER_MLX5 ? kDriversFirst : 0);
    });
  }
}

// With no command in it, as here, there is no other name for a report to take.
SCENARIO(ioctl, INVOKE_WRITE, header) {
  Method method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE);
  ib_uverbs_ioctl_hdr& header = method.header();
  sweep({"ioctl", {header}, fields_of(header), [&] { method.send(uverbs_fd()); }});
}

// Reports name the command that is wrapped, if there is one.
SCENARIO(write, DEALLOC_PD, write_cmd) {
  Method method = frame_for_ioctl({IB_USER_VERBS_CMD_DEALLOC_PD, kUnseen});
  const Bytes command = method.attribute(UVERBS_ATTR_WRITE_CMD).data;
  sweep({"ioctl", {command}, Fields("write_cmd", command), [&] { method.send(uverbs_fd()); }});
}

CASE(an_ignored_field_must_be_addressable) {
  ib_uverbs_query_port r = {scratch_response(), 1};
  Method method = frame_for_ioctl({IB_USER_VERBS_CMD_QUERY_PORT, r, scratch(40)});
  const auto frame = frame_for_write({IB_USER_VERBS_CMD_QUERY_PORT, r, scratch(40)});
  forbid(r.reserved);
  forbid(Bytes(frame).from(frame.size() - 1));
  expect_report("uverbs(QUERY_PORT.request)", Fault::unaddressable);
  method.send(uverbs_fd());
  write_bytes(uverbs_fd(), frame);
  CHECK_EQ(error_count(), 2);
  define(r);
}

CASE(a_response_must_be_addressable) {
  const std::vector<uint8_t> too_short(36);
  const ib_uverbs_query_port r = {address_of(too_short), 1};
  expect_report("uverbs(QUERY_PORT.response)", Fault::unaddressable, "after a block of size 36");
  for (const Route route : {Route::write, Route::invoke_write}) {
    send_command(uverbs_fd(), route, {IB_USER_VERBS_CMD_QUERY_PORT, r, {too_short.data(), 40}});
  }
  CHECK_EQ(error_count(), 2);
}

CASE(an_output_attribute_must_be_addressable) {
  const std::vector<uint8_t> too_short(4);
  Method method(UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_DESTROY);
  method.object(UVERBS_ATTR_DESTROY_CQ_HANDLE, kUnseen);
  method.out(UVERBS_ATTR_DESTROY_CQ_RESP, {too_short.data(), 8});
  expect_report("uverbs(CQ_DESTROY.resp)", Fault::unaddressable);
  method.send(uverbs_fd());
}

CASE(an_rdma_cm_response_must_be_addressable) {
  expect_report("rdma_cm(DESTROY_ID.response)", Fault::unaddressable);
  send_rdma_cm(rdma_cm_fd(), RDMA_USER_CM_CMD_DESTROY_ID, rdma_ucm_destroy_id{16, kUnseen}, 4);
}

CASE(optval_must_be_addressable) {
  const rdma_ucm_set_option r = {16, kUnseen, RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, 4};
  expect_report("rdma_cm(SET_OPTION.optval)", Fault::unaddressable);
  send_rdma_cm(rdma_cm_fd(), RDMA_USER_CM_CMD_SET_OPTION, r);
}

// verify_hdr accepts the 16 bytes of an old library, and the handler then reads 24.
CASE(destroy_cq_reads_past_a_short_write) {
  const ib_uverbs_destroy_cq r = {scratch_response(), kUnseen};
  auto frame = frame_for_write({IB_USER_VERBS_CMD_DESTROY_CQ, r, scratch(8)});
  header_at<ib_uverbs_cmd_hdr>(frame).in_words = 4;
  poison(header_at<ib_uverbs_destroy_cq>(frame, sizeof(ib_uverbs_cmd_hdr)).cq_handle);
  expect_report("uverbs(DESTROY_CQ.cq_handle)");
  write_bytes(uverbs_fd(), Bytes(frame).first(16));
}

CASE(rdma_cm_reads_past_a_short_write) {
  auto frame = frame_for_rdma_cm(RDMA_USER_CM_CMD_LISTEN, rdma_ucm_listen{kUnseen});
  header_at<rdma_ucm_cmd_hdr>(frame).in = 4;
  poison(Bytes(frame).from(12));
  expect_report("rdma_cm(LISTEN.backlog)");
  write_bytes(rdma_cm_fd(), Bytes(frame).first(12));
}

CASE(an_unknown_command_is_checked_whole) {
  uint64_t request[3] = {};
  for (const Route route : {Route::write, Route::invoke_write}) {
    send_command(uverbs_fd(), route, {kUnknownCommand, request});
  }
  send_rdma_cm(rdma_cm_fd(), kUnknownCommand, request);
  CHECK_EQ(error_count(), 0);

  poison(Bytes(request).from(sizeof request - 1));
  expect_report("uverbs(UNKNOWN.request)", "undecoded");
  expect_report("rdma_cm(UNKNOWN.request)", "undecoded");
  expect_log("0 decoded, 6 not decoded");
  for (const Route route : {Route::write, Route::invoke_write}) {
    send_command(uverbs_fd(), route, {kUnknownCommand, request});
  }
  send_rdma_cm(rdma_cm_fd(), kUnknownCommand, request);
  CHECK_EQ(error_count(), 3);
}

CASE(unknown_driver_data_is_checked_whole) {
  const ib_uverbs_resize_cq r = {.cq_handle = kUnseen};
  uint64_t data[3] = {};
  const WriteCommand command = {IB_USER_VERBS_CMD_RESIZE_CQ, r, scratch(8), data};
  send_command(uverbs_fd(), Route::invoke_write, command, RDMA_DRIVER_NES);
  CHECK_EQ(error_count(), 0);
  poison(Bytes(data).from(sizeof data - 1));
  expect_report("uverbs(RESIZE_CQ.driver_data)", "undecoded");
  send_command(uverbs_fd(), Route::invoke_write, command, RDMA_DRIVER_NES);
}

// It may be an output, so its buffer is left alone.
CASE(an_unknown_attribute_is_counted_and_not_checked) {
  uint64_t buffer[2];
  poison(buffer);
  Method method(UVERBS_OBJECT_PD, UVERBS_METHOD_PD_DESTROY);
  method.object(UVERBS_ATTR_DESTROY_PD_HANDLE, kUnseen);
  method.in(kUnknownId, buffer).flags = 0;
  expect_log(", 1 unknown ioctl attribute");
  method.send(uverbs_fd());
  CHECK(is_undefined(buffer));
}

CASE(a_report_says_why_the_field_is_used) {
  ib_uverbs_modify_qp r = {.qp_handle = kUnseen, .attr_mask = 1U << 7};
  poison(r.dest.static_rate);
  expect_report("uverbs(MODIFY_QP.dest.static_rate)",
                "\n The kernel uses this field because attr_mask has IBV_QP_AV\n Address 0x");
  send_command(uverbs_fd(), Route::write, {IB_USER_VERBS_CMD_MODIFY_QP, r});
}

CASE(an_undefined_selector_is_decoded_by_its_value) {
  ib_uverbs_modify_qp r = {.qp_handle = kUnseen, .attr_mask = 1};
  poison(r);
  for (const char* field : {"qp_handle", "attr_mask", "qp_state"}) {
    expect_report(std::string("uverbs(MODIFY_QP.") + field + ')');
  }
  send_command(uverbs_fd(), Route::write, {IB_USER_VERBS_CMD_MODIFY_QP, r});
}
