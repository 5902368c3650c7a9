#include "vg-uverbs/datapath/regions.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/objects/listing.h"

namespace uverbscheck {
namespace {

bool covers(const ObjectFacts& region, ULong address, ULong length) {
  return address >= region.iova && length <= region.length &&
         address - region.iova <= region.length - length;
}

Addr program_address(const ObjectFacts& region, ULong address) {
  return region.start + (address - region.iova);
}

void define_if_peer_may_write(UInt access, Range range) {
  if (clo.remote_writes && (access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC))) {
    define_if_addressable(range);
  }
}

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
  const Object* region = find_mr_by_lkey(call.file->id, entry.lkey);
  if (!region && !call.file->all_keys_known) {
    // An imported MR or a firmware key. If the address is the program's, it most likely means it.
    segment.in_program = !first_unaddressable(claimed);
  } else if (!region || !region->alive()) {
    report_misuse(call.tid, Misuse::DeadKey, entry_member_name(call, list, "lkey").c_str(),
                  region ? "is the key of a released MR" : "is not the key of any MR",
                  describe_entry(call, index, claimed, region));
  } else if (!covers(region->facts, entry.addr, entry.length)) {
    report_misuse(call.tid, Misuse::OutsideRegion, entry_member_name(call, list, "addr").c_str(),
                  "points outside its MR", describe_entry(call, index, claimed, region));
  } else if (!region->facts.device_memory) {
    segment.start = program_address(region->facts, entry.addr);
    segment.in_program = true;
    check_addressable(call, list, index, segment.range(), region);
  }
  return segment;
}

Segment resolve_inline_entry(const VerbsCall& call, const char* list, Long index, Range data) {
  return {data.start, static_cast<UInt>(data.size), 0,
          check_addressable(call, list, index, data, nullptr)};
}

void add_region_story(Notes& notes, const VerbsCall& call, const Segment& segment) {
  if (const Object* region = find_mr_by_lkey(call.file->id, segment.lkey)) {
    add_life_story(notes, *region);
  }
}

void note_registration(const ObjectFacts& region) {
  if (!region.device_memory) define_if_peer_may_write(region.access, {region.start, region.length});
}

void note_window(const VerbsCall& call, const ibv_mw_bind_info& window) {
  ibv_mr mr;
  if (!read_program(window.mr, mr)) return;
  const Object* region = find_live_object(call.file->id, ObjectKind::Mr, mr.handle);
  if (!region || region->facts.device_memory) return;
  if (!covers(region->facts, window.addr, window.length)) return;
  define_if_peer_may_write(window.mw_access_flags,
                           {program_address(region->facts, window.addr), window.length});
}

}  // namespace uverbscheck
