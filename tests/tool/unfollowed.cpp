// The tool says what it does not follow, and says nothing of what only looks like it.

#include <infiniband/mlx4dv.h>
#include <valgrind/valgrind.h>

#include <utility>

#include "tests/commands/accepting_device.h"
#include "tests/support/cases.h"
#include "tests/support/raw.h"
#include "tests/support/verbs.h"
#include "vg-uverbs/contract/requests.h"

// Other vendors' libraries, as far as the tool looks at them.
extern "C" {
int mlx5dv_init_obj(void* /*objects*/, uint64_t kinds) {
  return kinds == 0xff ? EINVAL : 0;
}
const void* mlx5dv_devx_obj_create(void* /*context*/, const void* command, size_t /*size*/,
                                   void* /*response*/, size_t response_size) {
  return response_size == 5 ? command : nullptr;
}
void* mlx5dv_qp_ex_from_ibv_qp_ex(void* qp) {
  return qp;
}
int efadv_query_cq(void* /*cq*/, void* /*attr*/, uint32_t /*size*/) {
  return 0;
}
int efadv_query_qp_wqs(void* /*qp*/, void* /*send*/, void* /*receive*/, uint32_t /*size*/) {
  return 0;
}
}

namespace {

using namespace support;

constexpr const char* kDirect = "Warning: the program drives queues directly";

CASE(warned_of_mlx4_rings) {
  const Verbs verbs;
  mlx4dv_cq rings = {};
  mlx4dv_obj objects = {};
  objects.cq = {verbs.cq, &rings};
  for (int round = 0; round < 2; ++round) CHECK_EQ(mlx4dv_init_obj(&objects, MLX4DV_OBJ_CQ), 0);
  CHECK(rings.cqe_cnt > 0);
  expect_log(kDirect);
}

CASES(other_vendors_rings) {
  static constexpr uint8_t kCreateQp[] = {0x05, 0x00};
  const std::pair<const char*, Body> calls[] = {
      {"mlx5_rings", [] { mlx5dv_init_obj(nullptr, 1); }},
      {"devx_qp", [] { CHECK(mlx5dv_devx_obj_create(nullptr, kCreateQp, 2, nullptr, 5)); }},
      {"mlx5_builder", [] { mlx5dv_qp_ex_from_ibv_qp_ex(&errno); }},
      {"efa_cq", [] { efadv_query_cq(nullptr, nullptr, 0); }},
      {"efa_qp", [] { efadv_query_qp_wqs(nullptr, nullptr, nullptr, 0); }}};
  for (const auto& [name, call] : calls) {
    add_case(std::string("warned_of_") + name, [call = call] {
      call();
      expect_log(kDirect);
    });
  }
}

CASE(unwarned_of_vendors_calls_that_give_no_ring) {
  constexpr uint8_t kCreateKey[] = {0x02, 0x00};
  constexpr uint64_t kPd = 1 << 6;
  CHECK_EQ(mlx5dv_init_obj(nullptr, kPd), 0);
  CHECK_EQ(mlx5dv_init_obj(nullptr, 0xff), EINVAL);
  CHECK(mlx5dv_devx_obj_create(nullptr, kCreateKey, 2, nullptr, 5));
  CHECK(!mlx5dv_devx_obj_create(nullptr, nullptr, 0, nullptr, 0));
}

// The tool looks at a context's pointers again whenever a CQ is made on it.
void have_it_look_again(const Verbs& verbs) {
  CHECK_EQ(ibv_destroy_cq(ibv_create_cq(verbs.context, 1, nullptr, nullptr, 0)), 0);
}

template <int number>
int providers_poll(ibv_cq* /*cq*/, int /*capacity*/, ibv_wc* /*completions*/) {
  return -number;
}

template <int... numbers>
void use_more_providers(std::integer_sequence<int, numbers...> /*numbers*/) {
  const Verbs verbs;
  int number = 0;
  for (auto* poll : {providers_poll<numbers>...}) {
    verbs.context->ops.poll_cq = poll;
    have_it_look_again(verbs);
    CHECK_EQ(ibv_poll_cq(verbs.cq, 0, nullptr), -number++);
  }
}

CASE(warned_of_too_many_providers) {
  use_more_providers(std::make_integer_sequence<int, uverbscheck::stand_ins_per_pointer + 2>());
  expect_log("Warning: too many providers");
}

CASE(unwarned_of_as_many_providers_as_fit) {
  use_more_providers(std::make_integer_sequence<int, uverbscheck::stand_ins_per_pointer - 1>());
}

CASE(warned_of_a_work_queue_made_without_libibverbs) {
  Method method(UVERBS_OBJECT_WQ, UVERBS_METHOD_WQ_CREATE);
  method.object(UVERBS_ATTR_CREATE_WQ_HANDLE);
  commands::send_accepted(method, {});
  ib_uverbs_ex_modify_wq request = {.attr_mask = IBV_WQ_ATTR_STATE, .wq_state = IBV_WQS_RDY};
  commands::send_accepted({kExtended | IB_USER_VERBS_EX_CMD_MODIFY_WQ, request}, RDMA_DRIVER_MLX4);
  expect_log("a WQ was made without libibverbs");
}

CASE(warned_of_a_completion_counter) {
  // UVERBS_OBJECT_COMP_CNTR and its first method, which older headers lack.
  Method method(19, 0);
  method.object(0);
  commands::send_accepted(method, {});
  expect_log("only counted");
}

CASE(warned_of_a_qp_made_without_libibverbs) {
  Verbs verbs;
  const int fd = verbs.context->cmd_fd;
  ibv_qp* qp = verbs.create_qp(IBV_QPT_UD);
  ibv_context* const context = std::exchange(qp->context, nullptr);
  ib_uverbs_modify_qp request = {};
  request.qp_handle = qp->handle;
  request.attr_mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY;
  request.qp_state = IBV_QPS_INIT;
  request.port_num = kPort;
  CHECK_EQ(send_command(fd, Route::write, {IB_USER_VERBS_CMD_MODIFY_QP, request}), 0);
  qp->context = context;
  expect_log("made without libibverbs");
}

void post_receive(ibv_qp* qp, uint64_t wr_id) {
  ibv_recv_wr receive = {wr_id, nullptr, nullptr, 0}, *bad = nullptr;
  CHECK_EQ(ibv_post_recv(qp, &receive, &bad), 0);
}

CASE(warned_of_a_qp_never_seen) {
  Verbs verbs;
  ibv_qp* qp = verbs.connected_pair().a;
  const uint32_t handle = std::exchange(qp->handle, 4711);
  post_receive(qp, 1);
  qp->handle = handle;
  expect_log("did not see created");
}

// As a vendor's own way to make a CQ can leave it.
ibv_cq_ex* cq_without_qp_num(Verbs& verbs) {
  ibv_cq_init_attr_ex wanted = {.cqe = 8};
  ibv_cq_ex* cq = ibv_create_cq_ex(verbs.context, &wanted);
  cq->read_qp_num = nullptr;
  cq->start_poll = [](ibv_cq_ex*, ibv_poll_cq_attr*) { return 0; };
  ibv_qp_init_attr attr = verbs.qp_init_attr();
  attr.recv_cq = ibv_cq_ex_to_cq(cq);
  verbs.move(verbs.create_qp(attr), IBV_QPS_INIT);
  return cq;
}

CASE(warned_of_an_extended_cq_without_qp_num) {
  Verbs verbs;
  ibv_poll_cq_attr polling = {};
  CHECK_EQ(ibv_start_poll(cq_without_qp_num(verbs), &polling), 0);
  expect_log("Warning: an extended CQ");
}

CASE(unwarned_of_such_a_cq_that_is_polled_the_classic_way) {
  Verbs verbs;
  ibv_wc completion;
  CHECK_EQ(ibv_poll_cq(ibv_cq_ex_to_cq(cq_without_qp_num(verbs)), 1, &completion), 0);
}

CASE(warned_of_a_completion_out_of_sight) {
  Verbs verbs;
  const QpPair pair = verbs.connected_pair();
  // The tool hears of this receive, and never of its end.
  const ibv_recv_wr gone = {1, nullptr, nullptr, 0};
  VALGRIND_DO_CLIENT_REQUEST_STMT(uverbscheck::PreloadRequest::PostRecv, pair.b, &gone, 0, 0, 0);
  post_receive(pair.b, 2);
  ibv_send_wr send = {}, *bad = nullptr;
  send.opcode = IBV_WR_SEND;
  CHECK_EQ(ibv_post_send(pair.a, &send, &bad), 0);
  CHECK_EQ(verbs.wait_for_completion().wr_id, 2);
  expect_log("out of sight");
}

}  // namespace
