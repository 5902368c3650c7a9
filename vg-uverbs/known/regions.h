// Memory regions.
#pragma once

#include "vg-uverbs/base/range_index.h"
#include "vg-uverbs/known/object.h"

namespace uverbscheck {

struct StaleRange;

// What lies behind an address, if other mappings can have the same pages.
struct Backing {
  bool operator==(const Backing&) const = default;

  bool shared = false;
  ULong device = 0, inode = 0;
  ULong offset_of_address_zero = 0;
};

// The pages that an MR has pinned. They outlive a change of its rights or PD.
struct PinnedPages {
  // The first of those parts that the program no longer has.
  StaleRange* stale_ranges = nullptr;
  Backing backing;
};

// Its range is the program's memory that it covers.
struct Region final : Object, Ranged<Region> {
  static constexpr ObjectKind own_kind = ObjectKind::Mr;

  // Both take an address as work requests give it.
  bool covers(ULong address, ULong length) const;
  Addr program_address(ULong address) const { return facts.start + (address - first_address); }
  bool in_program() const { return !facts.device_memory && !facts.peer_memory; }
  // Whether every request that names it would still work with these.
  bool is_served_by(const ObjectFacts& other) const;
  // An on-demand MR follows the address space instead.
  bool pins_pages() const;

  void on_created() override;
  void on_retired() override;
  void on_forgotten() override;

  Dependency<ObjectKind::Pd> pd;
  // What this process's entries call its first byte, and what peers call it.
  Addr first_address = 0, first_remote_address = 0;
  // How many buffers in flight name it.
  UInt buffers_in_flight = 0;
  // latest_change() at its release.
  UInt released_at = 0;
  PinnedPages pages;
};

const RangeIndex<Region>& live_regions();

// The latest with that key, released or not.
Region* find_region(FileId file, UInt lkey);
Region* find_live_region(FileId file, UInt lkey);
// As find_region, for a device whose keys are unique across its files.
Region* find_region_in_any_file(UInt lkey);

// The one function that hears of each region when it is registered, and again when it is released.
void listen_to_regions(void (*listener)(const Region& region));

}  // namespace uverbscheck
