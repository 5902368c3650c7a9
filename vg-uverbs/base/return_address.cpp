#include "vg-uverbs/base/return_address.h"

#if defined(VGA_ppc64le)

#include <cstddef>

#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/program_memory.h"

extern "C" {
#include <libvex_guest_ppc64.h>

void VG_(ppctoc_magic_redirect_return_stub)();
}

namespace uverbscheck {
namespace {

constexpr PtrdiffT top_offset = offsetof(VexGuestPPC64State, guest_REDIR_SP);
constexpr SizeT link_slot = 16, toc_slot = 24;

Word guest_word(ThreadId tid, PtrdiffT offset) {
  Word value = 0;
  VG_(get_shadow_regs_area)(tid, reinterpret_cast<UChar*>(&value), 0, offset, sizeof value);
  return value;
}

Addr redirection_entry(ThreadId tid, Word index) {
  return guest_word(tid, offsetof(VexGuestPPC64State, guest_REDIR_STACK) + index * sizeof(Addr));
}

// Such a caller has saved it, and what Valgrind has may be that of the dynamic linker.
bool reloads_its_toc(Addr return_address) {
  constexpr UInt load_from_toc_slot = 0xe8410018;
  UInt instruction = 0;
  return read_program(return_address, &instruction, sizeof instruction) &&
         instruction == load_from_toc_slot;
}

}  // namespace

void restore_return_address(ThreadId tid, Addr callers_frame) {
  Word top = guest_word(tid, top_offset);
  Addr link = 0;
  if (top < 1 || !read_program(callers_frame + link_slot, &link, sizeof link) ||
      link != reinterpret_cast<Addr>(VG_(ppctoc_magic_redirect_return_stub))) {
    return;
  }
  const Addr toc = redirection_entry(tid, top--);
  link = redirection_entry(tid, top--);
  if (!reloads_its_toc(link)) {
    if (!write_program(callers_frame + toc_slot, &toc, sizeof toc)) return;
    memcheck.make_defined(callers_frame + toc_slot, sizeof toc);
  }
  if (!write_program(callers_frame + link_slot, &link, sizeof link)) return;
  VG_(set_shadow_regs_area)(tid, 0, top_offset, sizeof top, reinterpret_cast<const UChar*>(&top));
}

void replace_stub_in(ThreadId tid, Addr* frames, UInt count) {
  // A frame's address is one before that to which it returns.
  const Addr stub = reinterpret_cast<Addr>(VG_(ppctoc_magic_redirect_return_stub)) - 1;
  for (UInt i = 1; i < count; ++i) {
    if (frames[i] != stub) continue;
    const Word top = guest_word(tid, top_offset);
    if (top >= 1) frames[i] = redirection_entry(tid, top - 1) - 1;
    return;
  }
}

}  // namespace uverbscheck

#else

void uverbscheck::restore_return_address(ThreadId /*tid*/, Addr /*callers_frame*/) {}
void uverbscheck::replace_stub_in(ThreadId /*tid*/, Addr* /*frames*/, UInt /*count*/) {}

#endif
