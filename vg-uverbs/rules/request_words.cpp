#include "vg-uverbs/rules/request_words.h"

#include <infiniband/verbs.h>

#include "vg-uverbs/known/listing.h"

namespace uverbscheck {
namespace {

constexpr const char* opcode_names[] = {"RDMA_WRITE",
                                        "RDMA_WRITE_WITH_IMM",
                                        "SEND",
                                        "SEND_WITH_IMM",
                                        "RDMA_READ",
                                        "ATOMIC_CMP_AND_SWP",
                                        "ATOMIC_FETCH_AND_ADD",
                                        "LOCAL_INV",
                                        "BIND_MW",
                                        "SEND_WITH_INV",
                                        "TSO"};

}  // namespace

Line describe_opcode(UInt opcode) {
  Line line;
  if (opcode == flush_opcode) return line.add("IBV_WR_FLUSH");
  if (opcode == atomic_write_opcode) return line.add("IBV_WR_ATOMIC_WRITE");
  if (opcode == nop_opcode) return line.add("MLX5_OPCODE_NOP");
  if (opcode == masked_swap_opcode) return line.add("MLX5_OPCODE_ATOMIC_MASKED_CS");
  if (opcode == masked_add_opcode) return line.add("MLX5_OPCODE_ATOMIC_MASKED_FA");
  if (opcode == unknown_wqe_opcode) return line.add("undecoded request");
  add_name_or_number(line.add("IBV_WR_"), opcode_names, opcode);
  return line;
}

Line describe_request(const WorkRequest& request) {
  Line line;
  if (request.transfer == WorkRequest::Receives) {
    line.add("receive");
  } else {
    if (!(request.send_flags & IBV_SEND_SIGNALED)) line.add("unsignalled ");
    line.add("%s", describe_opcode(request.opcode).c_str());
  }
  if (request.is_direct()) return line.add(" in WQE %u", request.wqe_counter);
  return line.add(" with wr_id 0x%llx (%llu)", request.wr_id, request.wr_id);
}

Line describe_post(const WorkRequest& request) {
  if (request.opcode == ucx_send_opcode)
    return Line().add("UCX has not finished this send, which was started");
  return Line().add("The %s was posted to %s", describe_request(request).c_str(),
                    describe_object(*request.owner).c_str());
}

void add_post_story(Notes& notes, const WorkRequest& request) {
  notes.add(request.posted_at) = describe_post(request);
}

}  // namespace uverbscheck
