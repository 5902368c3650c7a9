// rdma_cm never fills a response out to its declared length (ucma.c).
#include <netinet/in.h>
#include <poll.h>

#include <rdma/rdma_user_cm.h>

#include <cerrno>

#include "tests/commands/output.h"

using namespace commands;

namespace {

constexpr size_t kRoomy = 512;

void expect_written(uint32_t command, Bytes request, size_t declared, size_t written,
                    int result = 0) {
  Output output;
  *reinterpret_cast<uint64_t*>(request.data) = output.address();
  CHECK_EQ(send_rdma_cm(rdma_cm_fd(), command, request, declared), result);
  output.check_written(written);
}

uint32_t create_id() {
  Output output;
  const rdma_ucm_create_id r = {1, output.address(), RDMA_PS_TCP};
  CHECK_EQ(send_rdma_cm(rdma_cm_fd(), RDMA_USER_CM_CMD_CREATE_ID, r, kRoomy), 0);
  output.check_written(4);
  return *reinterpret_cast<uint32_t*>(output.data);
}

void take_event(size_t declared, size_t written) {
  pollfd channel = {rdma_cm_fd(), POLLIN, 0};
  CHECK_EQ(poll(&channel, 1, -1), 1);
  rdma_ucm_get_event r = {};
  expect_written(RDMA_USER_CM_CMD_GET_EVENT, r, declared, written);
}

uint32_t resolved_id() {
  rdma_ucm_resolve_ip r = {.id = create_id(), .timeout_ms = 2000};
  const sockaddr_in loopback = {AF_INET, htons(7471), {htonl(INADDR_LOOPBACK)}};
  memcpy(&r.dst_addr, &loopback, sizeof loopback);
  CHECK_EQ(send_rdma_cm(rdma_cm_fd(), RDMA_USER_CM_CMD_RESOLVE_IP, r), 0);
  take_event(kRoomy, 336);
  return r.id;
}

}  // namespace

CASE(response_to_destroy_id) {
  rdma_ucm_destroy_id r = {.id = create_id()};
  expect_written(RDMA_USER_CM_CMD_DESTROY_ID, r, kRoomy, 4);
  r.id = kUnseen;
  expect_written(RDMA_USER_CM_CMD_DESTROY_ID, r, kRoomy, 0, ENOENT);
}

CASE(response_to_get_event_with_none_waiting) {
  rdma_ucm_get_event r = {};
  expect_written(RDMA_USER_CM_CMD_GET_EVENT, r, kRoomy, 0, EAGAIN);
}

CASE(response_to_query_route) {
  rdma_ucm_query r = {.id = resolved_id()};
  expect_written(RDMA_USER_CM_CMD_QUERY_ROUTE, r, kRoomy, 208);
  expect_written(RDMA_USER_CM_CMD_QUERY_ROUTE, r, 200, 200);
}

CASE(response_to_query_of_addresses) {
  rdma_ucm_query r = {.id = resolved_id()};
  for (const uint32_t option : {RDMA_USER_CM_QUERY_ADDR, RDMA_USER_CM_QUERY_GID}) {
    r.option = option;
    expect_written(RDMA_USER_CM_CMD_QUERY, r, kRoomy, 280);
    expect_written(RDMA_USER_CM_CMD_QUERY, r, 272, 272);
  }
}

CASE(response_to_query_of_paths) {
  rdma_ucm_query r = {.id = resolved_id(), .option = RDMA_USER_CM_QUERY_PATH};
  expect_written(RDMA_USER_CM_CMD_QUERY, r, kRoomy, 8);
  const rdma_ucm_resolve_route route = {r.id, 2000};
  CHECK_EQ(send_rdma_cm(rdma_cm_fd(), RDMA_USER_CM_CMD_RESOLVE_ROUTE, route), 0);
  take_event(324, 324);
  expect_written(RDMA_USER_CM_CMD_QUERY, r, kRoomy, 8 + 72);
  expect_written(RDMA_USER_CM_CMD_QUERY, r, 79, 8);
}

CASE(response_to_init_qp_attr) {
  rdma_ucm_init_qp_attr r = {.id = resolved_id(), .qp_state = 1};
  expect_written(RDMA_USER_CM_CMD_INIT_QP_ATTR, r, kRoomy, 144);
}

CASE(response_to_migrate_id_ignores_its_declared_length) {
  rdma_ucm_migrate_id r = {.id = create_id(), .fd = static_cast<uint32_t>(rdma_cm_fd())};
  expect_written(RDMA_USER_CM_CMD_MIGRATE_ID, r, 0, 4);
}
