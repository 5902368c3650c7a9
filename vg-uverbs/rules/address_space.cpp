#include "vg-uverbs/rules/address_space.h"

#include <linux/mman.h>

#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/syscall_numbers.h"
#include "vg-uverbs/known/descriptors.h"
#include "vg-uverbs/rules/releases.h"
#include "vg-uverbs/rules/shared_mappings.h"
#include "vg-uverbs/rules/stale_pages.h"
#include "vg-uverbs/rules/withheld_pages.h"

namespace uverbscheck {
namespace {

// Of the mremap in progress, which has unmapped its source by the time that it returns.
bool g_remaps_shared_memory;

void lose_pages(Range range, const char* how) {
  check_loss_of_pages(range, how);
  if (clo.misuse) note_pages_lost(range, how);
}

void lose_mapping(Range range, const char* how) {
  lose_pages(range, how);
  forget_shared_mappings_in(range);
  forget_withheld_pages_in(range);
}

// For munmap, mremap and shmdt.
void unmapped(Addr start, SizeT size) {
  lose_mapping({start, size}, "unmapped");
  memcheck.make_unaddressable(start, size);
}

// Valgrind keeps the pages, but the kernel would not.
void break_lowered(Addr start, SizeT size) {
  check_free({start, size});
  const Addr first = VG_PGROUNDUP(start);
  if (clo.misuse) note_pages_lost({first, VG_PGROUNDUP(start + size) - first}, "unmapped");
  memcheck.make_unaddressable(start, size);
}

void note_mmap(Range range, UWord flags, int fd) {
  if (flags & MAP_FIXED) lose_mapping(range, "replaced");
  const bool is_the_devices = !(flags & MAP_ANONYMOUS) && known_file_behind(fd);
  if (flags & MAP_SHARED && !is_the_devices) note_shared_mapping(range);
}

void note_mremap(Range range, UWord flags) {
  if (flags & MREMAP_FIXED) lose_mapping(range, "replaced");
  if (!g_remaps_shared_memory) return;
  forget_shared_mappings_in(range);
  note_shared_mapping(range);
}

void note_advice(Range range, int advice) {
  if (advice == MADV_DONTFORK && clo.misuse) note_advice_against_forking();
  // Shared pages come back as they were, unless they are removed from their file.
  if (advice == MADV_REMOVE || (advice == MADV_DONTNEED && !is_shared(range))) {
    lose_pages(range, "discarded");
  }
}

}  // namespace

void start_following_mappings() {
  VG_(track_die_mem_munmap)(unmapped);
  VG_(track_die_mem_brk)(break_lowered);
}

void note_start_of_mremap(Addr source) {
  g_remaps_shared_memory = is_shared({source, 1});
}

void note_change_of_mappings(UInt number, const UWord* args, UWord result) {
  switch (number) {
    case __NR_mmap:
      note_mmap({result, VG_PGROUNDUP(args[1])}, args[3], static_cast<int>(args[4]));
      break;
    case __NR_mremap:
      note_mremap({result, VG_PGROUNDUP(args[2])}, args[3]);
      break;
    case __NR_shmat:
      if (const NSegment* segment = VG_(am_find_nsegment)(result)) {
        note_shared_mapping({result, segment->end - result + 1});
      }
      break;
    case __NR_madvise:
      note_advice({args[0], VG_PGROUNDUP(args[1])}, static_cast<int>(args[2]));
      break;
    default:
      break;
  }
}

}  // namespace uverbscheck
