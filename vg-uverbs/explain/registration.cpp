// Refusals to register memory.

#include "vg-uverbs/explain/refusal.h"

#include <linux/capability.h>

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck::explain {
namespace {

constexpr UInt writing_rights = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                                IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_MW_BIND;

// The text after a key of /proc/self/status, or null.
const char* status_entry(const char* key) {
  static char text[8192];
  const Int fd = VG_(fd_open)("/proc/self/status", VKI_O_RDONLY, 0);
  if (fd < 0) return nullptr;
  const Int length = VG_(read)(fd, text, sizeof text - 1);
  VG_(close)(fd);
  text[VG_MAX(length, 0)] = '\0';
  const char* found = VG_(strstr)(text, key);
  return found ? found + VG_(strlen)(key) : nullptr;
}

void explain_rights(Refusal& refusal, UInt access) {
  constexpr UInt known = 0x3ff | 0x3ff00000, flushes = 0x300;
  const UInt remote = access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC);
  if (refusal.is(EINVAL) && remote && !(access & IBV_ACCESS_LOCAL_WRITE)) {
    refusal.causes.fact().add(
        "access has %s, which needs IBV_ACCESS_LOCAL_WRITE too",
        remote & IBV_ACCESS_REMOTE_WRITE ? "IBV_ACCESS_REMOTE_WRITE" : "IBV_ACCESS_REMOTE_ATOMIC");
  }
  if (refusal.is(EINVAL) && access & ~known)
    refusal.causes.fact().add("access has 0x%x, which is no right", access & ~known);
  if (!refusal.is(EOPNOTSUPP)) return;
  const UInt optional =
      access & (IBV_ACCESS_ON_DEMAND | IBV_ACCESS_ZERO_BASED | IBV_ACCESS_HUGETLB | flushes);
  const auto blame = [&](UInt bits, const char* name) {
    if (optional & bits) {
      refusal.causes.fact_if(!(optional & ~bits))
          .add("access has %s, which the device does not support", name);
    }
  };
  blame(IBV_ACCESS_ON_DEMAND, "IBV_ACCESS_ON_DEMAND");
  blame(IBV_ACCESS_ZERO_BASED, "IBV_ACCESS_ZERO_BASED");
  blame(IBV_ACCESS_HUGETLB, "IBV_ACCESS_HUGETLB");
  blame(flushes, "a right to flush");
}

void explain_pages(Causes& causes, Range range, bool is_written) {
  const Line what = Line().add("Of the %lu bytes at addr 0x%lx, the one", range.size, range.start);
  for (Addr at = range.start; range.contains(at);) {
    const NSegment* segment = VG_(am_find_nsegment)(at);
    const char* fault =
        !segment || !(segment->kind & (SkAnonC | SkFileC | SkShmC)) ? "is not mapped"
        : is_written && !segment->hasW ? "is not writable, and access lets the device write"
                                       : nullptr;
    if (fault) {
      causes.fact().add("%s at 0x%lx %s", what.c_str(), at, fault);
      return;
    }
    at = segment->end + 1;
  }
  causes.guess().add("The memory is a device's, such as a GPU's, and needs ibv_reg_dmabuf_mr");
  causes.guess().add("It is a writable shared mapping of a file, or lies past the file's end");
}

}  // namespace

void explain_locked_memory(Refusal& refusal, ULong bytes) {
  constexpr Int locked_memory = 8;
  vki_rlimit limit;
  const char* capabilities = status_entry("CapEff:");
  if (VG_(getrlimit)(locked_memory, &limit) != 0 || limit.rlim_cur == ~0UL) return;
  // In a user namespace the capability does not count.
  const bool may_be_exempt =
      capabilities && VG_(strtoull16)(capabilities, nullptr) >> CAP_IPC_LOCK & 1;
  const char* pinned_text = status_entry("VmPin:");
  const ULong pinned = pinned_text ? VG_(strtoull10)(pinned_text, nullptr) : 0,
              most = limit.rlim_cur / 1024;
  const bool is_past = pinned + bytes / 1024 > most;
  if (bytes && !is_past) return;
  Line& line =
      refusal.causes.fact_if(is_past && !may_be_exempt)
          .add("The limit on locked memory (ulimit -l) is %llu KiB, and %llu KiB are pinned", most,
               pinned);
  if (bytes) line.add(" already: this needs %llu KiB more", bytes / 1024);
}

void explain_registration(Refusal& refusal, const Decoded& command) {
  const UInt access = command["access_flags"];
  if (command.has("access_flags")) explain_rights(refusal, access);
  if (command.has("flags") && command["flags"] == 0 && refusal.is(EINVAL))
    refusal.causes.fact().add("flags is 0, so nothing is to change");
  if (!command.has("start")) return;

  const Range range{command["start"], command["length"]};
  const bool is_pinned = !(access & IBV_ACCESS_ON_DEMAND);
  if (refusal.is(EINVAL)) {
    if ((range.start ^ command["hca_va"]) % VKI_PAGE_SIZE) {
      refusal.causes.fact().add(
          "addr (0x%lx) and iova (0x%llx) lie at different offsets in their pages", range.start,
          command["hca_va"]);
    }
    if (range.size == 0) refusal.causes.fact().add("length is 0");
    if (is_pinned && (range.end() < range.start || range.size / VKI_PAGE_SIZE > ~UInt{0})) {
      refusal.causes.fact().add("length is %lu, which is more than can be registered at addr 0x%lx",
                                range.size, range.start);
    }
  }
  if (refusal.is(EOPNOTSUPP) && command.has("flags") && refusal.is_on(abi_model::Driver::Rxe)) {
    refusal.causes.fact().add(
        "flags has IBV_REREG_MR_CHANGE_TRANSLATION, which the device does not support");
  }
  if (refusal.is(EFAULT)) explain_pages(refusal.causes, range, access & writing_rights);
  if (is_pinned && (refusal.is(ENOMEM) || refusal.is(EPERM))) {
    explain_locked_memory(refusal, VG_PGROUNDUP(range.end()) - VG_PGROUNDDN(range.start));
  }
}

}  // namespace uverbscheck::explain
