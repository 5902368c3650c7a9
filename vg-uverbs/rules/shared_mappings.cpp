#include "vg-uverbs/rules/shared_mappings.h"

#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/range_index.h"
#include "vg-uverbs/base/watch.h"

namespace uverbscheck {
namespace {

struct Mapping : Ranged<Mapping>, Linked<Mapping> {
  bool watched;
};

RangeIndex<Mapping> g_mappings;
List<Mapping> g_unwatched;

}  // namespace

void note_shared_mapping(Range range) {
  if (range.size == 0) return;
  auto* mapping = create<Mapping>();
  mapping->range = range;
  g_mappings.add(mapping);
  g_unwatched.append(mapping);
}

void forget_shared_mappings_in(Range range) {
  while (Mapping* mapping = g_mappings.find(range, [](const Mapping&) { return true; })) {
    const Range whole = mapping->range, gone = whole.overlap(range);
    g_mappings.remove(mapping);
    if (mapping->watched) {
      stop_watching(Watch::LoadsForNow, whole);
    } else {
      g_unwatched.remove(mapping);
    }
    destroy(mapping);
    note_shared_mapping({whole.start, gone.start - whole.start});
    note_shared_mapping(whole.from(gone.end()));
  }
}

bool has_shared_mappings() {
  return !g_mappings.empty();
}

bool is_shared(Range range) {
  return g_mappings.find(range, [](const Mapping&) { return true; });
}

void watch_shared_mappings() {
  while (Mapping* mapping = g_unwatched.first()) {
    g_unwatched.remove(mapping)->watched = true;
    watch(Watch::LoadsForNow, mapping->range);
  }
}

}  // namespace uverbscheck
