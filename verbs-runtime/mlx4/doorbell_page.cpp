// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx4/doorbell_page.h"

#include <sys/mman.h>

#include <atomic>

#include "verbs-runtime/mlx4/formats.h"

namespace runtime::mlx4 {

DoorbellPage::DoorbellPage(Fabric& fabric)
    : Doorbells(fabric), file_(memfd_create("uverbs0", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  // Sealed, or a client could shrink the page under our mapping.
  require(file_ && ftruncate(file_.get(), kPageSize) == 0 &&
              fcntl(file_.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0,
          ENFILE);
  void* mapping = mmap(nullptr, kPageSize, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  require(mapping != MAP_FAILED, ENOMEM);
  words_ = static_cast<uint32_t*>(mapping);
}

DoorbellPage::~DoorbellPage() {
  munmap(words_, kPageSize);
}

uint32_t DoorbellPage::take(size_t offset) {
  const std::atomic_ref word(words_[offset / sizeof *words_]);
  return word.load(std::memory_order_relaxed) == 0 ? 0 : be32toh(word.exchange(0));
}

Doorbells::Rung DoorbellPage::take_rings() {
  Rung rung{.cq_armed = take(kCqDoorbell) != 0};
  if (const uint32_t ring = take(kSendDoorbell)) rung.qpn = ring >> 8;
  return rung;
}

}  // namespace runtime::mlx4
