// The state of a uverbs descriptor, as far as the kernel lets it be queried.
#include <sched.h>

#include "tests/kernel/judge/uverbs.h"

namespace judge {
namespace {

constexpr size_t kMostHandles = 8;

std::vector<uint32_t> handles_of(int fd, uint16_t object) {
  std::vector<uint32_t> handles(kMostHandles);
  uint32_t count = 0;
  support::Method call = method_of(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INFO_HANDLES);
  call.constant(UVERBS_ATTR_INFO_OBJECT_ID, object);
  call.out(UVERBS_ATTR_INFO_TOTAL_HANDLES, count);
  call.out(UVERBS_ATTR_INFO_HANDLES_LIST, handles);
  call.send(fd);
  handles.resize(count);
  return handles;
}

void add_qp(int fd, uint32_t handle, State& state) {
  ib_uverbs_query_qp_resp answer = {};
  const ib_uverbs_query_qp query = {support::address_of(answer), handle, ~0U};
  int error = 0;
  // Draining ends in a kernel thread: wait, or the answer would depend on the scheduler.
  do {
    error = support::send_command(fd, support::Route::write,
                                  {IB_USER_VERBS_CMD_QUERY_QP, query, answer});
  } while (error == 0 && answer.sq_draining && answer.qp_state == IBV_QPS_SQD &&
           sched_yield() == 0);
  state.add(error);
  state.add_bytes(answer);
}

void add_srq(int fd, uint32_t handle, State& state) {
  ib_uverbs_query_srq_resp answer = {};
  const ib_uverbs_query_srq query = {support::address_of(answer), handle};
  state.add(support::send_command(fd, support::Route::write,
                                  {IB_USER_VERBS_CMD_QUERY_SRQ, query, answer}));
  state.add_bytes(answer);
}

void add_mr(int fd, uint32_t handle, State& state) {
  struct {
    uint32_t lkey, rkey;
    uint64_t length, iova;
  } answer = {};
  support::Method call = method_of(UVERBS_OBJECT_MR, UVERBS_METHOD_QUERY_MR);
  call.object(UVERBS_ATTR_QUERY_MR_HANDLE, handle);
  call.out(UVERBS_ATTR_QUERY_MR_RESP_LKEY, answer.lkey);
  call.out(UVERBS_ATTR_QUERY_MR_RESP_RKEY, answer.rkey);
  call.out(UVERBS_ATTR_QUERY_MR_RESP_LENGTH, answer.length);
  call.out(UVERBS_ATTR_QUERY_MR_RESP_IOVA, answer.iova);
  state.add(call.send(fd));
  state.add_bytes(answer);
  // The caller gives siw the low byte of a key that is otherwise random.
  if (driver_id() == RDMA_DRIVER_SIW) state.add(answer.lkey & 0xff);
}

}  // namespace

void add_objects(int fd, State& state) {
  for (const uint16_t object :
       {UVERBS_OBJECT_PD, UVERBS_OBJECT_CQ, UVERBS_OBJECT_QP, UVERBS_OBJECT_SRQ, UVERBS_OBJECT_AH,
        UVERBS_OBJECT_MR, UVERBS_OBJECT_MW}) {
    const std::vector<uint32_t> handles = handles_of(fd, object);
    state.add(handles.size());
    for (const uint32_t handle : handles) {
      state.add(handle);
      if (object == UVERBS_OBJECT_QP) add_qp(fd, handle, state);
      if (object == UVERBS_OBJECT_SRQ) add_srq(fd, handle, state);
      if (object == UVERBS_OBJECT_MR) add_mr(fd, handle, state);
    }
  }
}

}  // namespace judge
