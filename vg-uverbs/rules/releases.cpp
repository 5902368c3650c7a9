#include "vg-uverbs/rules/releases.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/base/watch.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/rules/loans.h"
#include "vg-uverbs/rules/request_words.h"

namespace uverbscheck {
namespace {

struct PutOffReport {
  const WorkRequest* request;
  ExeContext* stack;
  Breach breach;
  Notes notes;
};

// By the serial of the QP or SRQ.
Map<PutOffReport> g_put_off;
SizeT g_put_off_count;

PutOffReport* put_off_for(const Object* owner) {
  return g_put_off_count && owner ? g_put_off.find(owner->serial) : nullptr;
}

void drop(PutOffReport* report) {
  g_put_off.erase(report->request->owner->serial, report);
  destroy(report);
  --g_put_off_count;
}

// `corrupts` is false if a message would only be lost.
bool is_harmful_now(const WorkRequest& request, bool corrupts) {
  if (request.transfer != WorkRequest::Receives) return true;
  if (const Srq* srq = request.owner->as<Srq>()) return srq->running_qps > 0;
  // Datagrams have no connection to close first, and may be lost anyway.
  const bool harms_datagrams = corrupts || clo.in_flight == Options::InFlight::Strict;
  if (const Wq* wq = request.owner->as<Wq>()) return wq->is_running() && harms_datagrams;
  const Qp& qp = *request.owner->as<Qp>();
  return qp.running &&
         (harms_datagrams || !(qp.is_datagram() || qp.facts.qp_type == IBV_QPT_RAW_PACKET));
}

// One call that releases memory or an object. It gets one report, however many requests it hits.
class Release {
 public:
  // describe(notes, request) is called only for a report.
  template <typename Describe>
  void judge(LentBuffer& buffer, Breach breach, bool corrupts, Describe describe) {
    // The program may have seen the message come.
    if (buffer.was_read) return give_back_all(buffer);
    const Loan* loan = oldest_open_loan(buffer);
    if (!loan) return;
    for (; loan && !reported_; loan = loan->next) {
      const WorkRequest& request = *loan->request;
      reported_ = is_harmful_now(request, corrupts);
      if (!reported_ && put_off_for(request.owner)) continue;
      Notes notes;
      describe(notes, request);
      if (reported_) {
        report_breach(tid_, breach, notes);
      } else {
        put_off(request, breach, notes);
      }
    }
    give_back_all(buffer);
  }

 private:
  void put_off(const WorkRequest& request, Breach breach, const Notes& notes) const {
    auto* report = create<PutOffReport>();
    *report = {&request, current_stack(tid_), breach, notes};
    g_put_off.set(request.owner->serial, report);
    ++g_put_off_count;
  }

  ThreadId tid_ = VG_(get_running_tid)();
  bool reported_ = false;
};

void check_release_of_memory(Range range, const char* how, bool loses_pages) {
  if (lent_buffers().empty() || !follows_loans()) return;
  // For a long range this is the quicker search. An AH is short.
  if (range.size > VKI_PAGE_SIZE && !may_be_watched(Watch::Loads, range) &&
      !may_be_watched(Watch::Stores, range)) {
    return;
  }
  Release release;
  lent_buffers().for_each_overlap(range, [&](LentBuffer& buffer, Range /*part*/) {
    if (buffer.use == LentBuffer::Address) {
      return release.judge(buffer, Breach::AhInFlight, true, add_post_story);
    }
    if (clo.in_flight == Options::InFlight::No) return;
    // The device keeps pinned pages, which nothing else gets.
    const bool corrupts = !(loses_pages && buffer.region && buffer.region->pins_pages());
    release.judge(buffer, Breach::FreeInFlight, corrupts,
                  [&](Notes& notes, const WorkRequest& request) {
                    notes.add().add("The %s memory overlaps the %lu bytes at 0x%lx", how,
                                    buffer.range.size, buffer.range.start);
                    add_post_story(notes, request);
                  });
  });
}

}  // namespace

void check_free(Range block) {
  check_release_of_memory(block, "freed", false);
}

void check_loss_of_pages(Range range, const char* how) {
  check_release_of_memory(range, how, true);
}

void check_release_of_region(Region& region) {
  if (!region.buffers_in_flight) return;
  const bool is_judged = clo.misuse && follows_loans() && region.ending == Object::Destroyed;
  Release release;
  lent_buffers().for_each_overlap(region.range, [&](LentBuffer& buffer, Range /*part*/) {
    if (buffer.region != &region) return;
    buffer.region = nullptr;
    if (!is_judged) return;
    release.judge(buffer, Breach::MrInFlight, false, [&](Notes& notes, const WorkRequest& request) {
      add_post_story(notes, request);
      notes.add(region.created_at).add("%s was registered", describe_object(region).c_str());
    });
  });
}

void note_in_service(const Qp& qp) {
  if (!g_put_off_count || qp.is_command_qp) return;
  PutOffReport* report = put_off_for(qp.srq.exists() ? qp.srq.get() : &qp);
  if (!report) return;
  const ThreadId tid = VG_(get_running_tid)();
  report->notes.add(current_stack(tid))
      .add("%s was in service after that", describe_object(qp).c_str());
  const BorrowedStack stack(report->stack);
  report_breach(tid, report->breach, report->notes);
  drop(report);
}

void drop_report_put_off_for(const WorkRequest& request) {
  PutOffReport* report = put_off_for(request.owner);
  if (report && report->request == &request) drop(report);
}

}  // namespace uverbscheck
