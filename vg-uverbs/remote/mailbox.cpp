#include "vg-uverbs/remote/mailbox.h"

#include <rdma/rdma_user_ioctl_cmds.h>

#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/shadow_hooks.h"
#include "vg-uverbs/base/syscall_numbers.h"
#include "vg-uverbs/remote/records.h"

namespace uverbscheck {
namespace {

using dma_exchange::Mailbox;
using dma_exchange::Record;

static_assert(dma_exchange::kShadowPageSpan == SHADOW_PAGE_SPAN);

int g_descriptor = -1;
Mailbox* g_mailbox;
ULong g_applied;

SysRes system_call(UWord number, UWord first, UWord second, UWord third) {
  SysRes result;
  do {
    result = own_syscall(number, first, second, third);
  } while (sr_isError(result) && sr_Err(result) == VKI_EINTR);
  return result;
}

void apply_posted_records();

void listen() {
  set_alarm(reinterpret_cast<const ULong*>(&g_mailbox->posted), g_applied, apply_posted_records);
}

ULong posted() {
  return __atomic_load_n(&g_mailbox->posted, __ATOMIC_ACQUIRE);
}

void acknowledge() {
  __atomic_store_n(&g_mailbox->applied, g_applied, __ATOMIC_RELEASE);
}

// Only those posted so far, so that a peer which never rests cannot keep the program here.
void apply_posted_records() {
  // A report can start gdb's server, whose commands come back here.
  clear_alarm();
  for (ULong last = posted(); last - g_applied - 1 < Mailbox::kSlots;) {
    const Record record = g_mailbox->ring[g_applied++ % Mailbox::kSlots];
    if (record.kind != Record::kMore) {
      apply_record(record);
      continue;
    }
    acknowledge();
    system_call(__NR_ioctl, g_descriptor, RDMA_VERBS_IOCTL, 0);
    last = posted();
  }
  acknowledge();
  listen();
}

}  // namespace

int open_mailbox(int uverbs_fd) {
  Int given = -1;
  const dma_exchange::Offer offer{{dma_exchange::kOfferCommand, dma_exchange::kVersion},
                                  reinterpret_cast<Addr>(memcheck.shadow_directory),
                                  memcheck.shadow_directory_entries,
                                  memcheck_tracks_definedness(),
                                  reinterpret_cast<Addr>(&given)};
  const SysRes sent =
      system_call(__NR_write, uverbs_fd, reinterpret_cast<Addr>(&offer), sizeof offer);
  if (sr_isError(sent)) return sr_Err(sent);

  // Among Valgrind's own descriptors, which the program can neither see nor close.
  const SysRes moved = system_call(__NR_fcntl, given, VKI_F_DUPFD_CLOEXEC, VG_(fd_hard_limit));
  VG_(close)(given);
  if (sr_isError(moved)) return sr_Err(moved);
  g_descriptor = sr_Res(moved);

  const SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
      VG_PGROUNDUP(sizeof(Mailbox)), VKI_PROT_READ | VKI_PROT_WRITE, g_descriptor, 0);
  if (sr_isError(mapped)) {
    VG_(close)(g_descriptor);
    return sr_Err(mapped);
  }
  g_mailbox = reinterpret_cast<Mailbox*>(sr_Res(mapped));
  g_applied = 0;
  listen();
  return 0;
}

void close_mailbox() {
  clear_alarm();
  VG_(am_munmap_valgrind)(reinterpret_cast<Addr>(g_mailbox), VG_PGROUNDUP(sizeof(Mailbox)));
  VG_(close)(g_descriptor);
}

Addr end_of_readable_shadow() {
  return Addr{memcheck.shadow_directory_entries} * SHADOW_PAGE_SPAN;
}

}  // namespace uverbscheck
