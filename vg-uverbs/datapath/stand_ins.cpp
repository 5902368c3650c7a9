#include "vg-uverbs/datapath/stand_ins.h"

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/base/unfollowed.h"

namespace uverbscheck {
namespace {

struct StandIn {
  Holder holder;
  SizeT offset;
  Addr originals_in_preload;
  Addr trampolines[stand_ins_per_pointer];
  Addr originals[stand_ins_per_pointer];
};

constexpr SizeT most_stand_ins = 128;
StandIn g_stand_ins[most_stand_ins];
SizeT g_count;

// Each holder's stand-ins, so that a change of a QP does not go through all of them four times.
struct Holding {
  static constexpr SizeT most_words = 96;
  UChar numbers[most_words];
  SizeT count;
  SizeT words;
};
Holding g_holdings[8];

void install(StandIn& stand_in, Addr pointer, Addr current) {
  if (!current) return;
  for (const Addr trampoline : stand_in.trampolines) {
    if (current == trampoline) return;
  }
  // A member may be unset, or newer than the library's struct.
  if (!holds_function(pointer)) return;
  for (UInt i = 0; i < stand_ins_per_pointer; ++i) {
    if (stand_in.originals[i] && stand_in.originals[i] != current) continue;
    stand_in.originals[i] = current;
    if (write_program(stand_in.originals_in_preload + i * sizeof(Addr), &current, sizeof(Addr))) {
      write_program(pointer, &stand_in.trampolines[i], sizeof(Addr));
    }
    return;
  }
  warn_of_unfollowed(Unfollowed::TooManyProviders);
}

void install_between(Holder holder, Addr base, SizeT first_offset, SizeT last_offset) {
  const Holding& holding = g_holdings[static_cast<SizeT>(holder)];
  const SizeT first = first_offset / sizeof(Addr);
  if (first >= holding.words) return;
  // One read serves all, unless the struct ends early at the edge of a mapping.
  Addr words[Holding::most_words];
  const SizeT size = (holding.words - first) * sizeof(Addr);
  const bool has_all = read_program(base + first * sizeof(Addr), words + first, size);
  for (SizeT i = 0; i < holding.count; ++i) {
    StandIn& stand_in = g_stand_ins[holding.numbers[i]];
    if (stand_in.offset < first_offset || stand_in.offset > last_offset) continue;
    Addr& current = words[stand_in.offset / sizeof(Addr)];
    if (has_all || read_program(base + stand_in.offset, &current, sizeof current)) {
      install(stand_in, base + stand_in.offset, current);
    }
  }
}

// False for an offer that our own preload would not make.
bool file_under_holder(const StandInOffer& offer, SizeT number) {
  const auto holder = static_cast<SizeT>(offer.holder);
  const SizeT word = offer.offset / sizeof(Addr);
  if (holder >= sizeof g_holdings / sizeof *g_holdings) return false;
  Holding& holding = g_holdings[holder];
  if (word >= Holding::most_words || holding.count == Holding::most_words) return false;
  holding.numbers[holding.count++] = number;
  holding.words = VG_MAX(holding.words, word + 1);
  return true;
}

}  // namespace

void accept_stand_ins(const StandInOffer* offers, UWord count) {
  StandInOffer offer;
  for (UWord i = 0; i < count && g_count < most_stand_ins && read_program(offers + i, offer); ++i) {
    StandIn& stand_in = g_stand_ins[g_count];
    stand_in = {offer.holder, offer.offset, reinterpret_cast<Addr>(offer.originals), {}, {}};
    if (!read_program(reinterpret_cast<Addr>(offer.trampolines), stand_in.trampolines,
                      sizeof stand_in.trampolines)) {
      return;
    }
    if (file_under_holder(offer, g_count)) ++g_count;
  }
}

bool has_stand_ins() {
  return g_count > 0;
}

void install_stand_ins(Holder holder, Addr base, SizeT first_offset) {
  install_between(holder, base, first_offset, ~SizeT{0});
}

void install_stand_in(Holder holder, Addr base, SizeT offset) {
  install_between(holder, base, offset, offset);
}

bool holds_function(Addr address) {
  Addr target = 0;
  if (!read_program(address, &target, sizeof target) || first_flaw({address, sizeof target})) {
    return false;
  }
  // Valgrind's heap is executable too.
  const NSegment* segment = VG_(am_find_nsegment)(target);
  return segment && segment->kind == SkFileC && segment->hasX;
}

}  // namespace uverbscheck
