#include "vg-uverbs/rules/in_flight.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/rules/loans.h"
#include "vg-uverbs/rules/releases.h"
#include "vg-uverbs/rules/request_words.h"

namespace uverbscheck {
namespace {

// A copy is one mistake, however many loads and stores it takes.
class LatestOffence {
 public:
  bool goes_on_with(const Access& access, const Loan& loan) {
    constexpr SizeT slack = 128;
    const Addr frame = VG_(get_SP)(VG_(get_running_tid)());
    const bool same = !access.parameter && moment_ == loan.request->moment && frame_ == frame &&
                      access.range.start - address_ + slack <= 2 * slack;
    moment_ = loan.request->moment;
    frame_ = frame;
    address_ = access.range.start;
    return same;
  }

 private:
  Moment moment_;
  Addr frame_, address_;
};

LatestOffence g_latest_offences[2];

bool forbids(const LentBuffer& buffer, const Access& access) {
  if (clo.in_flight == Options::InFlight::No) return false;
  switch (buffer.use) {
    case LentBuffer::Result:
      return true;
    case LentBuffer::Inbox:
      return clo.in_flight == Options::InFlight::Strict;
    case LentBuffer::Address:
      return false;
    default:
      return access.is_store;
  }
}

void report_access(const Access& access, const Loan& loan) {
  const ThreadId tid = VG_(get_running_tid)();
  // mlx5 copies short messages out of their completions.
  if (g_latest_offences[access.is_store].goes_on_with(access, loan) || is_polling(tid)) return;
  const LentBuffer& buffer = *loan.buffer;
  const Range touched = buffer.range.overlap(access.range);
  Notes notes;
  Line& line = notes.add();
  if (access.parameter) {
    line.add("Syscall param %s", access.parameter);
  } else {
    line.add("This");
  }
  line.add(" %s %lu byte(s) at offset %lu of the %lu bytes at 0x%lx",
           access.is_store ? "writes" : "reads", touched.size, touched.start - buffer.range.start,
           buffer.range.size, buffer.range.start);
  add_post_story(notes, *loan.request);
  report_breach(tid,
                buffer.use == LentBuffer::Inbox ? Breach::PostedReceive
                : access.is_store               ? Breach::WriteInFlight
                                                : Breach::ReadInFlight,
                notes);
}

LentBuffer::Use use_of(const WorkRequest& request) {
  return request.transfer == WorkRequest::Receives ? LentBuffer::Inbox
         : request.fetches()                       ? LentBuffer::Result
                                                   : LentBuffer::Source;
}

}  // namespace

ExeContext* Post::stack() {
  if (!stack_) stack_ = current_stack(tid_);
  return stack_;
}

void Post::lend_for(WorkRequest& request) {
  const Qp* qp = owner_.as<Qp>();
  const bool needs_memory = request.segment_count > 0 && !request.is_copied_at_once();
  const bool needs_address = request.address_handle && clo.misuse;
  if (qp && qp->running) note_in_service(*qp);
  if ((qp && qp->stopped) || !(needs_memory || needs_address) || !follows_loans()) return;
  request.posted_at = stack();
  const LentBuffer::Use use = use_of(request);
  request.moment = use == LentBuffer::Source ? await_reply() : next_moment();
  if (needs_address) {
    lend(request, request.own_loan, LentBuffer::Address, {request.address_handle, sizeof(ibv_ah)},
         nullptr);
  }
  if (!needs_memory) return;
  for (Segment& segment : request) {
    lend(request, segment.loan, use, segment.range(), find_live_region(owner_.file, segment.lkey));
  }
}

void note_request_over(WorkRequest& request) {
  give_back_loans_of(request);
  drop_report_put_off_for(request);
}

void write_off_requests_of(Object& object) {
  if (Srq* srq = object.as<Srq>()) {
    srq->receives.write_off();
    srq->tags.write_off();
  }
  if (Wq* wq = object.as<Wq>()) wq->receives.write_off();
  if (Qp* qp = object.as<Qp>()) {
    qp->sends.write_off();
    qp->receives.write_off();
  }
}

void check_access(const Access& access) {
  if (lent_buffers().empty() || !follows_loans()) return ignore_loads_for_now();
  bool is_look = !access.is_store, at_inbox = false;
  const Loan* offended = nullptr;
  lent_buffers().for_each_overlap(access.range, [&](LentBuffer& buffer, Range part) {
    if (!access.is_store && buffer.use == LentBuffer::Inbox) at_inbox = buffer.was_read = true;
    if (!access.is_store && buffer.use == LentBuffer::Source) is_look &= buffer.take_as_look(part);
    if (!offended && forbids(buffer, access)) offended = oldest_open_loan(buffer);
  });
  if (offended) report_access(access, *offended);
  if (is_look) note_load(access.range, at_inbox);
}

}  // namespace uverbscheck
