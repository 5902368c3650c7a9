// Memory regions.
#pragma once

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/known/object.h"

namespace uverbscheck {

struct Region final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::Mr;

  // Both take an address as work requests give it.
  bool covers(ULong address, ULong length) const;
  Addr program_address(ULong address) const { return facts.start + (address - facts.iova); }
  bool in_program() const { return !facts.device_memory; }

  void on_created() override;
  void on_retired() override;
  void on_forgotten() override;

  Dependency<ObjectKind::Pd> pd;
};

// The latest with that key, released or not.
Region* find_region(FileId file, UInt lkey);
// The same for a device whose keys are unique across its files.
Region* find_region_in_any_file(UInt lkey);

// The one function that hears of each region when it is registered, and again when it is released.
void listen_to_regions(void (*listener)(const Region& region));

}  // namespace uverbscheck
