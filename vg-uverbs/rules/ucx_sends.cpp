#include "vg-uverbs/rules/ucx_sends.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/known/queues.h"
#include "vg-uverbs/rules/loans.h"
#include "vg-uverbs/rules/request_words.h"

namespace uverbscheck {
namespace {

List<WorkRequest> g_pending;

}  // namespace

void note_pending_ucx_send(ThreadId tid, Range message) {
  const bool uses_rdma = qp_counts().created > 0;
  if (!uses_rdma || clo.in_flight == Options::InFlight::No ||
      g_pending.size() == most_outstanding) {
    return;
  }
  auto* send = create<WorkRequest>();
  send->transfer = WorkRequest::Sends;
  send->opcode = ucx_send_opcode;
  send->posted_at = current_stack(tid);
  send->moment = next_moment();
  g_pending.append(send);
  lend(*send, send->own_loan, LentBuffer::UcxMessage, message, nullptr);
}

void give_back_ucx_sends() {
  for (WorkRequest* send = g_pending.first(); send; send = send->next) give_back_loans_of(*send);
  g_pending.destroy_all();
}

}  // namespace uverbscheck
