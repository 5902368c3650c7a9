// Memory regions: what they cover, and what a peer may write.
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

  // A remote write gives its target no completion, so what a peer may write counts as defined.
  void grant(UInt access, ULong address, ULong length) const;

  void on_created() override;
  void on_forgotten() override;

  Dependency<ObjectKind::Pd> pd;
};

// The latest with that key, released or not.
Region* find_region(FileId file, UInt lkey);

}  // namespace uverbscheck
