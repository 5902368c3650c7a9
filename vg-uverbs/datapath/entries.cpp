#include "vg-uverbs/datapath/entries.h"

#include "vg-uverbs/known/driver_traits.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/known/regions.h"
#include "vg-uverbs/remote/mode.h"
#include "vg-uverbs/remote/registration_rule.h"

namespace uverbscheck {
namespace {

Notes describe_entry(const VerbsCall& call, Long index, Range entry, const Object* region) {
  Notes notes;
  Line& line = notes.add();
  call.add_position(line.add("This is "), index);
  line.add(": %lu bytes at 0x%lx", entry.size, entry.start);
  if (region) add_life_story(notes, *region);
  return notes;
}

Line entry_member_name(const VerbsCall& call, const char* list, const char* member) {
  return call.report_name(Line().add("%s%s", list, member).c_str());
}

// True if it is addressable.
bool check_addressable(const VerbsCall& call, const char* list, Long index, Range range,
                       const Object* region) {
  const Flaw flaw = first_unaddressable(range);
  if (flaw) {
    report_flaw(call.tid, entry_member_name(call, list, "addr").c_str(), flaw,
                describe_entry(call, index, range, region));
  }
  return !flaw;
}

}  // namespace

Segment resolve_entry(const VerbsCall& call, const char* list, Long index, const ibv_sge& entry) {
  Segment segment{entry.addr, entry.length, entry.lkey, false};
  // Providers skip an empty entry, whatever its key.
  if (entry.length == 0) return segment;
  const Range claimed{entry.addr, entry.length};
  const Region* region = find_region(call.file->id, entry.lkey);
  if ((!region || !region->alive()) && is_null_key(*call.file, entry.lkey)) return segment;
  if (!region && !call.file->all_keys_known) {
    // An imported MR or a firmware key. If the address is the program's, it most likely means it.
    segment.in_program = !first_unaddressable(claimed);
  } else if (!region || !region->alive()) {
    report_misuse(call.tid, Misuse::DeadKey, entry_member_name(call, list, "lkey").c_str(),
                  region ? "is the key of a released MR" : "is not the key of any MR",
                  describe_entry(call, index, claimed, region));
  } else if (!region->covers(entry.addr, entry.length)) {
    report_misuse(call.tid, Misuse::OutsideRegion, entry_member_name(call, list, "addr").c_str(),
                  "points outside its MR", describe_entry(call, index, claimed, region));
  } else if (region->in_program()) {
    segment.start = region->program_address(entry.addr);
    segment.in_program = true;
    check_addressable(call, list, index, segment.range(), region);
  }
  return segment;
}

Segment resolve_inline_entry(const VerbsCall& call, const char* list, Long index, Range data) {
  return {data.start, static_cast<UInt>(data.size), 0,
          check_addressable(call, list, index, data, nullptr)};
}

bool has_lost_its_region(FileId file, const WorkRequest& request, const Segment& segment) {
  const Region* region = find_region(file, segment.lkey);
  return region && (!region->alive() || region->serial > request.latest_object);
}

void add_region_story(Notes& notes, FileId file, const Segment& segment) {
  if (const Region* region = find_region(file, segment.lkey)) {
    add_life_story(notes, *region);
  }
}

void note_window(const VerbsCall& call, const ibv_mw_bind_info& window) {
  ibv_mr mr;
  if (remote_writes() != RemoteWrites::RegistrationRule || !read_program(window.mr, mr)) return;
  if (const Region* region = find_live<Region>(call.file->id, mr.handle)) {
    grant_window(*region, window.mw_access_flags, window.addr, window.length);
  }
}

}  // namespace uverbscheck
