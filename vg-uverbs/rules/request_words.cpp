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

Line describe_request(const WorkRequest& request) {
  Line line;
  if (request.transfer == WorkRequest::Receives) {
    line.add("receive");
  } else {
    if (!(request.send_flags & IBV_SEND_SIGNALED)) line.add("unsignalled ");
    add_name_or_number(line.add("IBV_WR_"), opcode_names, request.opcode);
  }
  return line.add(" with wr_id 0x%llx (%llu)", request.wr_id, request.wr_id);
}

void add_post_story(Notes& notes, const WorkRequest& request) {
  Line& line = notes.add(request.posted_at);
  if (request.opcode == ucx_send_opcode) {
    line.add("UCX has not finished this send, which was started");
  } else {
    line.add("The %s was posted to %s", describe_request(request).c_str(),
             describe_object(*request.owner).c_str());
  }
}

}  // namespace uverbscheck
