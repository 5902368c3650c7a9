// Soft-iWARP (sw/siw).
#include <cerrno>

#include "tests/providers/kernel/driver.h"

namespace mock::siw {
namespace {

constexpr uint32_t kSendBytes = 120, kReceiveBytes = 112, kCompletionBytes = 32;

// Rounds the size up, and returns the ring's key. A CQ has a word of flags after its end.
uint64_t ring(Request& request, uint32_t& entries, uint32_t entry_bytes) {
  entries = round_up_to_power_of_2(entries);
  return request.mapping((entries + 1) * entry_bytes);
}

void create_qp(Request& request, Object& qp) {
  struct {
    uint32_t qp_id, num_sqe, num_rqe, pad;
    uint64_t sq_key, rq_key;
  } response{qp.number, qp.cap.max_send_wr, qp.cap.max_recv_wr};
  response.sq_key = ring(request, response.num_sqe, kSendBytes);
  if (!qp.has_srq) response.rq_key = ring(request, response.num_rqe, kReceiveBytes);
  request.respond(response);
}

void answer(Verb verb, Request& request, Object& object) {
  uint32_t& entries = object.cap.max_recv_wr;
  switch (verb) {
    case Verb::kAllocContext:
      return request.respond(uint64_t{1});
    case Verb::kRegMr:
      return request.respond(uint64_t{object.key});
    case Verb::kCreateCq: {
      const uint64_t key = ring(request, entries, kCompletionBytes);
      const struct {
        uint32_t cq_id, num_cqe;
        uint64_t cq_key;
      } response{object.number, entries, key};
      return request.respond(response);
    }
    case Verb::kCreateSrq: {
      const uint64_t key = ring(request, entries, kReceiveBytes);
      const struct {
        uint32_t num_rqe, pad;
        uint64_t srq_key;
      } response{entries, 0, key};
      return request.respond(response);
    }
    case Verb::kModifySrq:
      if (object.resized) refuse(EOPNOTSUPP);
      return;
    case Verb::kCreateQp:
      return create_qp(request, object);
    default:
      return;
  }
}

const Registration device({.name = "siw",
                           .id = RDMA_DRIVER_SIW,
                           .abi_version = 1,
                           .link = Link::kIwarp,
                           .qp_types = set_of(kRc),
                           .features = kSrq | kQueryQp | kPostSend,
                           .cleared_responses = set_of(Verb::kQueryDevice),
                           .answer = answer});

}  // namespace
}  // namespace mock::siw
