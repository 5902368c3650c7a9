#include "vg-uverbs/rules/keys.h"

#include <infiniband/verbs.h>

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/rules/request_words.h"
#include "vg-uverbs/rules/stale_pages.h"

namespace uverbscheck {
namespace {

struct Entry {
  const KeyUse& use;
  const WorkRequest& request;
  const Segment& segment;
  Long index;
  const Region& region;

  Notes describe() const {
    Notes notes;
    notes.add().add("This is entry %lld of request %lld, the %s: %u bytes at 0x%lx", index,
                    use.request_index, describe_request(request).c_str(), segment.length,
                    segment.start);
    add_life_story(notes, region);
    return notes;
  }

  void report(Misuse misuse, const char* complaint, const Notes& notes) const {
    report_misuse(use.tid, misuse, Line().add("%s(%s)", use.function, use.member).c_str(),
                  complaint, notes);
  }
};

void check_domain(const Entry& entry, const Object& owner) {
  const UInt own = owner.facts.pd_handle, other = entry.region.facts.pd_handle;
  if (own == other || own == abi_model::kNoHandle || other == abi_model::kNoHandle) return;
  Notes notes = entry.describe();
  notes.add(owner.created_at)
      .add("The MR is on PD %u, and %s on PD %u. That was created", other,
           describe_object(owner).c_str(), own);
  entry.report(Misuse::WrongPd, "is the key of an MR on another PD", notes);
}

void check_right(const Entry& entry) {
  const bool device_writes = entry.request.transfer != WorkRequest::Sends;
  if (!device_writes || entry.region.facts.access & IBV_ACCESS_LOCAL_WRITE) return;
  entry.report(Misuse::MissingAccess, "is the key of an MR without IBV_ACCESS_LOCAL_WRITE",
               entry.describe());
}

// Memory that is still unmapped has its report already.
void check_pages(const Entry& entry) {
  const Range range = entry.segment.range();
  if (!has_stale_pages(entry.region, range) || first_unaddressable(range)) {
    return;
  }
  Notes notes = entry.describe();
  tell_of_stale_pages(notes, entry.region, range);
  entry.report(Misuse::StalePages, "is the key of pages that the program no longer has", notes);
}

}  // namespace

void check_keys(const KeyUse& use, WorkRequest& request) {
  const Object& owner = *request.owner;
  if (!clo.misuse || request.is_copied_at_once()) return;
  for (const Segment& segment : request) {
    const Region* region = segment.length ? find_live_region(owner.file, segment.lkey) : nullptr;
    if (!region) continue;
    const Entry entry{use, request, segment, &segment - request.begin(), *region};
    check_domain(entry, owner);
    check_right(entry);
    check_pages(entry);
  }
}

}  // namespace uverbscheck
