// The ioctl methods that rxe accepts.
#include "tests/kernel/judge/scenario.h"
#include "tests/kernel/judge/uverbs.h"
#include "tests/support/verbs.h"

namespace judge {
namespace {

using support::Method;

// Each of these has the handle as attribute 0 and its response, if any, as attribute 1.
void add_destroy_method(const std::string& name, uint16_t object, uint16_t id,
                        const std::function<uint32_t(Uverbs&)>& make, size_t response_size = 0,
                        Validity validity = Validity::accepted) {
  const auto prepare = [=](Stage& stage) {
    Uverbs verbs(stage);
    Method call = method_of(object, id);
    call.object(0, make(verbs));
    if (response_size > 0) call.out(1, stage.output(response_size));
    return verbs.method(call);
  };
  add_scenario("method_" + name, prepare, validity);
}

Method query_port_method(Stage& stage) {
  Method call = method_of(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_PORT);
  call.constant(UVERBS_ATTR_QUERY_PORT_PORT_NUM, support::kPort);
  call.out(UVERBS_ATTR_QUERY_PORT_RESP, stage.output(sizeof(ib_uverbs_query_port_resp_ex) + 8));
  return call;
}

void add_query_gid_table(const std::string& name, size_t entry_size) {
  add_scenario("method_query_gid_table" + name, [=](Stage& stage) {
    Method call = method_of(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_TABLE);
    call.constant(UVERBS_ATTR_QUERY_GID_TABLE_ENTRY_SIZE, entry_size);
    call.in(UVERBS_ATTR_QUERY_GID_TABLE_FLAGS, uint32_t{0});
    call.out(UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES, stage.output(128 * entry_size));
    call.out(UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES, stage.output(sizeof(uint64_t)));
    return Uverbs(stage).method(call);
  });
}

void add_qp_create(const std::string& name, bool on_srq) {
  add_scenario("method_qp_create" + name, [=](Stage& stage) {
    Uverbs verbs(stage);
    const struct {
      ib_uverbs_qp_cap cap;
      uint32_t beyond_the_struct;
    } request = {{kQueueDepth, on_srq ? 0 : kQueueDepth + 1, 2, on_srq ? 0U : 2, 16}};
    Method call = method_of(UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE);
    call.object(UVERBS_ATTR_CREATE_QP_HANDLE);
    call.object(UVERBS_ATTR_CREATE_QP_PD_HANDLE, verbs.pd());
    call.object(UVERBS_ATTR_CREATE_QP_SEND_CQ_HANDLE, verbs.cq());
    call.object(UVERBS_ATTR_CREATE_QP_RECV_CQ_HANDLE, verbs.cq());
    if (on_srq) call.object(UVERBS_ATTR_CREATE_QP_SRQ_HANDLE, verbs.new_srq());
    call.in(UVERBS_ATTR_CREATE_QP_USER_HANDLE, kCookie);
    call.in(UVERBS_ATTR_CREATE_QP_CAP, stage.input(request));
    call.constant(UVERBS_ATTR_CREATE_QP_TYPE, IB_UVERBS_QPT_RC);
    call.in(UVERBS_ATTR_CREATE_QP_FLAGS, uint32_t{IB_UVERBS_QP_CREATE_SQ_SIG_ALL});
    call.object(UVERBS_ATTR_CREATE_QP_EVENT_FD, verbs.async_fd);
    call.out(UVERBS_ATTR_CREATE_QP_RESP_CAP, stage.output(sizeof request));
    call.out(UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, stage.output(sizeof(uint32_t)));
    return verbs.method(call, on_srq ? DriverPart::qp_on_srq : DriverPart::qp);
  });
}

}  // namespace

CASES(device_methods) {
  add_scenario("method_get_context", [](Stage& stage) {
    Method call = method_of(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT);
    call.out(UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS, stage.output(sizeof(uint32_t)));
    call.out(UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, stage.output(sizeof(uint64_t)));
    return Uverbs(stage, Uverbs::without_context).method(call, DriverPart::context);
  });
  add_scenario("method_info_handles", [](Stage& stage) {
    Uverbs verbs(stage);
    verbs.new_pd();
    verbs.new_pd();
    Method call = method_of(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INFO_HANDLES);
    call.constant(UVERBS_ATTR_INFO_OBJECT_ID, UVERBS_OBJECT_PD);
    call.out(UVERBS_ATTR_INFO_TOTAL_HANDLES, stage.output(sizeof(uint32_t)));
    call.out(UVERBS_ATTR_INFO_HANDLES_LIST, stage.output(8 * sizeof(uint32_t)));
    return verbs.method(call);
  });
  add_scenario("method_query_port", [](Stage& stage) {
    Method call = query_port_method(stage);
    return Uverbs(stage).method(call);
  });
  add_scenario("method_with_unknown_attribute", [](Stage& stage) {
    Method call = query_port_method(stage);
    call.in(30, stage.input(ib_uverbs_qp_cap{})).flags = 0;
    return Uverbs(stage).method(call);
  });
  add_query_gid_table("", sizeof(ib_uverbs_gid_entry));
  add_query_gid_table("_wide", sizeof(ib_uverbs_gid_entry) + 8);
  add_scenario("method_query_gid_entry", [](Stage& stage) {
    Method call = method_of(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_ENTRY);
    call.constant(UVERBS_ATTR_QUERY_GID_ENTRY_PORT, support::kPort);
    call.constant(UVERBS_ATTR_QUERY_GID_ENTRY_GID_INDEX, gid_index());
    call.in(UVERBS_ATTR_QUERY_GID_ENTRY_FLAGS, uint64_t{0});
    call.out(UVERBS_ATTR_QUERY_GID_ENTRY_RESP_ENTRY, stage.output(sizeof(ib_uverbs_gid_entry) + 8));
    return Uverbs(stage).method(call);
  });
  add_scenario("method_async_event_alloc", [](Stage& stage) {
    Method call = method_of(UVERBS_OBJECT_ASYNC_EVENT, UVERBS_METHOD_ASYNC_EVENT_ALLOC);
    call.object(UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE);
    return Uverbs(stage).method(call);
  });
}

CASES(object_methods) {
  add_scenario("method_query_mr", [](Stage& stage) {
    Uverbs verbs(stage);
    Method call = method_of(UVERBS_OBJECT_MR, UVERBS_METHOD_QUERY_MR);
    call.object(UVERBS_ATTR_QUERY_MR_HANDLE, verbs.new_mr());
    call.out(UVERBS_ATTR_QUERY_MR_RESP_LKEY, stage.output(sizeof(uint32_t)));
    call.out(UVERBS_ATTR_QUERY_MR_RESP_RKEY, stage.output(sizeof(uint32_t)));
    call.out(UVERBS_ATTR_QUERY_MR_RESP_LENGTH, stage.output(sizeof(uint64_t)));
    call.out(UVERBS_ATTR_QUERY_MR_RESP_IOVA, stage.output(sizeof(uint64_t)));
    return verbs.method(call);
  });
  add_scenario("method_cq_create", [](Stage& stage) {
    Uverbs verbs(stage);
    Method call = method_of(UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE);
    call.object(UVERBS_ATTR_CREATE_CQ_HANDLE);
    call.in(UVERBS_ATTR_CREATE_CQ_CQE, kQueueDepth);
    call.in(UVERBS_ATTR_CREATE_CQ_USER_HANDLE, kCookie);
    call.object(UVERBS_ATTR_CREATE_CQ_COMP_CHANNEL, verbs.new_channel());
    call.in(UVERBS_ATTR_CREATE_CQ_COMP_VECTOR, uint32_t{0});
    call.in(UVERBS_ATTR_CREATE_CQ_FLAGS, uint32_t{0});
    call.out(UVERBS_ATTR_CREATE_CQ_RESP_CQE, stage.output(sizeof(uint32_t)));
    call.object(UVERBS_ATTR_CREATE_CQ_EVENT_FD, verbs.async_fd);
    return verbs.method(call, DriverPart::cq);
  });
  add_qp_create("", false);
  add_qp_create("_on_srq", true);
  add_scenario("method_srq_create", [](Stage& stage) {
    Uverbs verbs(stage);
    Method call = method_of(UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE);
    call.object(UVERBS_ATTR_CREATE_SRQ_HANDLE);
    call.object(UVERBS_ATTR_CREATE_SRQ_PD_HANDLE, verbs.pd());
    call.object(UVERBS_ATTR_CREATE_SRQ_CQ_HANDLE, verbs.cq());
    call.constant(UVERBS_ATTR_CREATE_SRQ_TYPE, IB_UVERBS_SRQT_BASIC);
    call.in(UVERBS_ATTR_CREATE_SRQ_USER_HANDLE, kCookie);
    call.in(UVERBS_ATTR_CREATE_SRQ_MAX_WR, kQueueDepth);
    call.in(UVERBS_ATTR_CREATE_SRQ_MAX_SGE, uint32_t{1});
    call.in(UVERBS_ATTR_CREATE_SRQ_LIMIT, uint32_t{0});
    call.in(UVERBS_ATTR_CREATE_SRQ_MAX_NUM_TAGS, uint32_t{0});
    call.object(UVERBS_ATTR_CREATE_SRQ_EVENT_FD, verbs.async_fd);
    call.out(UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, stage.output(sizeof(uint32_t)));
    call.out(UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, stage.output(sizeof(uint32_t)));
    call.out(UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, stage.output(sizeof(uint32_t)));
    return verbs.method(call, DriverPart::srq);
  });

  add_destroy_method("pd_destroy", UVERBS_OBJECT_PD, UVERBS_METHOD_PD_DESTROY, &Uverbs::new_pd);
  add_destroy_method("mr_destroy", UVERBS_OBJECT_MR, UVERBS_METHOD_MR_DESTROY, &Uverbs::new_mr);
  add_destroy_method("mw_destroy", UVERBS_OBJECT_MW, UVERBS_METHOD_MW_DESTROY, &Uverbs::new_mw);
  add_destroy_method("ah_destroy", UVERBS_OBJECT_AH, UVERBS_METHOD_AH_DESTROY, &Uverbs::new_ah, 0,
                     Validity::accepted_in_the_guest);
  add_destroy_method("cq_destroy", UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_DESTROY, &Uverbs::cq,
                     sizeof(ib_uverbs_destroy_cq_resp));
  add_destroy_method("srq_destroy", UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_DESTROY, &Uverbs::new_srq,
                     sizeof(ib_uverbs_destroy_srq_resp));
  add_destroy_method(
      "qp_destroy", UVERBS_OBJECT_QP, UVERBS_METHOD_QP_DESTROY,
      [](Uverbs& verbs) { return verbs.new_qp(); }, sizeof(ib_uverbs_destroy_qp_resp));
}

}  // namespace judge
