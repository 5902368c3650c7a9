#include "vg-uverbs/base/program_memory.h"

#include <initializer_list>
#include <utility>

#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/processor.h"

namespace uverbscheck {
namespace {

VG_MINIMAL_JMP_BUF(g_fault_return);

void leave_faulting_copy(Int /*signal*/, Addr /*address*/) {
  VG_MINIMAL_LONGJMP(g_fault_return);
}

// Jumping out of a signal handler leaves every signal blocked.
void unblock_faults() {
  vki_sigset_t faults = {};
  for (const Int signal : {VKI_SIGSEGV, VKI_SIGBUS, VKI_SIGFPE, VKI_SIGILL, VKI_SIGTRAP}) {
    faults.sig[0] |= 1UL << (signal - 1);
  }
  VG_(sigprocmask)(VKI_SIG_UNBLOCK, &faults, nullptr);
}

// Most copies are of a few bytes, for which the core's memcpy spends its time on alignment.
__attribute__((noinline)) void copy_words(const char* from, char* to, SizeT size) {
  SizeT done = 0;
  for (; size - done >= sizeof(ULong); done += sizeof(ULong)) {
    __builtin_memcpy(to + done, from + done, sizeof(ULong));
    // Or the compiler would make a call of the loop.
    asm volatile("" ::: "memory");
  }
  for (; done < size; ++done) static_cast<volatile char*>(to)[done] = from[done];
}

// Commands and wrappers' frames lie on the stack, which spares the search of the mappings.
bool is_programs(Addr start, SizeT size, UInt protection) {
  const ThreadId tid = VG_(get_running_tid)();
  if (tid != VG_INVALID_THREADID) {
    const Addr bottom = VG_(get_SP)(tid), top = VG_(thread_get_stack_max)(tid);
    const bool is_own_stack = top - bottom < VG_(thread_get_stack_size)(tid);
    if (is_own_stack && start >= bottom && start + size <= top) return true;
  }
  return VG_(am_is_valid_for_client)(start, size, protection);
}

// Mapped memory can still fault: past the end of its file, or after a fork that left it behind.
bool copy_catching_faults(const void* from, void* to, SizeT size) {
  // In a hook on a load or a store, the core would take the fault for the program's.
  const Bool in_hook = std::exchange(VG_(in_generated_code), False);
  const fault_catcher_t previous = VG_(set_fault_catcher)(leave_faulting_copy);
  const FloatingPointMode mode;
  const bool faulted = VG_MINIMAL_SETJMP(g_fault_return);
  if (faulted) {
    unblock_faults();
    mode.restore();
  } else {
    copy_words(static_cast<const char*>(from), static_cast<char*>(to), size);
  }
  VG_(set_fault_catcher)(previous);
  VG_(in_generated_code) = in_hook;
  return !faulted;
}

// A shadow word holds the two-bit states of 32 bytes. These give the low bit of each match.
constexpr ULong low_bits = 0x5555555555555555;
constexpr SizeT bytes_per_word = 32;

ULong addressable_bytes(ULong word) {
  return (word | word >> 1) & low_bits;
}
ULong unaddressable_bytes(ULong word) {
  return addressable_bytes(word) ^ low_bits;
}
ULong flawed_bytes(ULong word) {
  return (word | ~word >> 1) & low_bits;
}

ULong undefined_bytes(ULong word) {
  return word & low_bits;
}
ULong other_than_undefined_bytes(ULong word) {
  return ~word & low_bits;
}

constexpr SizeT words_per_block = 8;

template <ULong (*matching)(ULong)>
bool any_in_block(const ULong* words) {
  ULong found = 0;
  for (SizeT i = 0; i < words_per_block; ++i) found |= matching(words[i]);
  return found != 0;
}

// The offset of the first matching byte, or the range's size.
template <ULong (*matching)(ULong)>
SizeT offset_of_first(Range range) {
  SizeT offset = 0;
  while (offset < range.size) {
    const Addr address = range.start + offset;
    const auto* words = reinterpret_cast<const ULong*>(memcheck_shadow_page(address));
    if (range.size - offset >= SHADOW_PAGE_SPAN && !matching(words[0])) {
      if (const SizeT uniform = memcheck_uniform_length(address, range.size - offset)) {
        offset += uniform;
        continue;
      }
    }
    SizeT skipped = address % bytes_per_word;
    for (SizeT i = address % SHADOW_PAGE_SPAN / bytes_per_word;
         i < SHADOW_PAGE_SPAN / bytes_per_word && offset < range.size; ++i) {
      // Long runs without a match, such as payloads, go by a block at a time.
      while (skipped == 0 && i + words_per_block < SHADOW_PAGE_SPAN / bytes_per_word &&
             range.size - offset > words_per_block * bytes_per_word &&
             !any_in_block<matching>(words + i)) {
        i += words_per_block;
        offset += words_per_block * bytes_per_word;
      }
      if (const ULong found = matching(words[i]) >> 2 * skipped) {
        return VG_MIN(offset + __builtin_ctzll(found) / 2, range.size);
      }
      offset += bytes_per_word - skipped;
      skipped = 0;
    }
  }
  return range.size;
}

// Memcheck warns about changes to longer ones.
constexpr SizeT longest_run = 64 << 20;

void (*g_late_definer)(Range range);

Flaw first_flaw_as_it_stands(Range range) {
  if (!memcheck_tracks_definedness()) return first_unaddressable(range);
  const SizeT offset = offset_of_first<flawed_bytes>(range);
  if (offset == range.size) return {};
  const Addr at = range.start + offset;
  return {first_unaddressable({at, 1}) ? Flaw::Unaddressable : Flaw::Undefined, at};
}

// Stopping at unmapped space bounds the work, whatever the size claims.
Range without_leading_unaddressable(Range range) {
  while (range.size && first_unaddressable({range.start, 1})) {
    const NSegment* segment = VG_(am_find_nsegment)(range.start);
    if (!segment || !(segment->kind & (SkAnonC | SkFileC | SkShmC))) return {range.end(), 0};
    const SizeT mapped = VG_MIN(range.size, segment->end - range.start + 1);
    range = range.from(range.start + offset_of_first<addressable_bytes>({range.start, mapped}));
  }
  return range;
}

}  // namespace

bool read_program(Addr from, void* to, SizeT size) {
  if (size == 0) return true;
  if (from + size < from) return false;
  return is_programs(from, size, VKI_PROT_READ) &&
         copy_catching_faults(reinterpret_cast<const void*>(from), to, size);
}

bool write_program(Addr to, const void* from, SizeT size) {
  return to + size > to && is_programs(to, size, VKI_PROT_WRITE) &&
         copy_catching_faults(from, reinterpret_cast<void*>(to), size);
}

Flaw first_unaddressable(Range range) {
  const SizeT offset = offset_of_first<unaddressable_bytes>(range);
  return offset < range.size ? Flaw{Flaw::Unaddressable, range.start + offset} : Flaw{};
}

Flaw first_flaw(Range range) {
  const Flaw flaw = first_flaw_as_it_stands(range);
  if (flaw.kind != Flaw::Undefined || !g_late_definer) return flaw;
  const Range rest = range.from(flaw.at);
  g_late_definer({rest.start, offset_of_first<unaddressable_bytes>(rest)});
  return first_flaw_as_it_stands(rest);
}

Range first_addressable_run(Range range) {
  range = without_leading_unaddressable(range);
  return {range.start, offset_of_first<unaddressable_bytes>(range)};
}

Range first_undefined_run(Range range) {
  range = range.from(range.start + offset_of_first<undefined_bytes>(range));
  return {range.start, offset_of_first<other_than_undefined_bytes>(range)};
}

void define_if_addressable(Range range) {
  while (const Flaw flaw = first_flaw_as_it_stands(range)) {
    range = range.from(flaw.at);
    if (flaw.kind == Flaw::Unaddressable) {
      range = without_leading_unaddressable(range);
      continue;
    }
    const Range run = first_addressable_run({range.start, VG_MIN(range.size, longest_run)});
    memcheck.make_defined(run.start, run.size);
    range = range.from(run.end());
  }
}

void undefine_if_addressable(Range range, UInt origin) {
  if (!memcheck_tracks_definedness()) return;
  while ((range = without_leading_unaddressable(range)).size) {
    const Range run = first_addressable_run({range.start, VG_MIN(range.size, longest_run)});
    memcheck.make_undefined(run.start, run.size, origin);
    range = range.from(run.end());
  }
}

void compact_shadow(Range range) {
  // Below this a scan costs less than the page would, if it has to be copied again.
  constexpr SizeT worthwhile = 16 * SHADOW_PAGE_SPAN;
  if (range.size < worthwhile) return;
  Range rest = range.from(VG_ROUNDUP(range.start, SHADOW_PAGE_SPAN));
  while (rest.size >= SHADOW_PAGE_SPAN) {
    SizeT done = memcheck_uniform_length(rest.start, rest.size);
    if (!done) {
      const Range window{rest.start, VG_MIN(rest.size, longest_run)};
      done = VG_ROUNDDN(offset_of_first<flawed_bytes>(window), SHADOW_PAGE_SPAN);
      // Given more than one whole page, Memcheck puts its shared one in the place of each.
      if (done > SHADOW_PAGE_SPAN) memcheck.make_defined(rest.start, done);
    }
    rest = rest.from(rest.start + VG_MAX(done, SizeT{SHADOW_PAGE_SPAN}));
  }
}

void set_late_definer(void (*definer)(Range range)) {
  g_late_definer = definer;
}

void settle_before_reading(Range range) {
  if (g_late_definer) first_flaw(range);
}

void settle_string_before_reading(Addr start) {
  // Memcheck stops at the terminator, and the late definer takes a whole block at once.
  settle_before_reading({start, VKI_PATH_MAX});
}

}  // namespace uverbscheck
