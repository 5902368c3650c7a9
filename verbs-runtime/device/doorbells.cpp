// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/doorbells.h"

#include <sys/mman.h>

#include <atomic>

#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/qp.h"

namespace runtime {

Doorbells::Doorbells(Fabric& fabric)
    : fabric_(fabric), file_(memfd_create("uverbs0", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  // Sealed, or a client could shrink the page under our mapping.
  require(file_ && ftruncate(file_.get(), kPageSize) == 0 &&
              fcntl(file_.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0,
          ENFILE);
  void* mapping = mmap(nullptr, kPageSize, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  require(mapping != MAP_FAILED, ENOMEM);
  words_ = static_cast<uint32_t*>(mapping);
  fabric_.doorbells.insert(this);
}

Doorbells::~Doorbells() {
  fabric_.doorbells.erase(this);
  munmap(words_, kPageSize);
}

uint32_t Doorbells::take(size_t offset) {
  const std::atomic_ref word(words_[offset / sizeof *words_]);
  return word.load(std::memory_order_relaxed) == 0 ? 0 : be32toh(word.exchange(0));
}

bool Doorbells::wake_posted_qps() {
  std::vector<Qp*> idle;
  std::vector<iovec> owners;
  for (Qp* qp : qps) {
    if (!qp->waits_for_doorbell()) continue;
    idle.push_back(qp);
    owners.push_back(range(qp->send_queue.next_address(), sizeof(uint32_t)));
  }

  bool found = false;
  uint32_t words[Memory::kMaxRanges];
  for (size_t first = 0; first < idle.size();) {
    Memory& memory = idle[first]->send_queue.memory();
    size_t count = 1;
    while (count < std::size(words) && first + count < idle.size() &&
           &idle[first + count]->send_queue.memory() == &memory)
      ++count;
    const size_t got =
        memory.gather({&owners[first], count}, words, count * sizeof *words) / sizeof *words;
    // A queue that cannot be read is woken too, and fails by itself.
    const size_t seen = std::min(got + 1, count);
    for (size_t index = 0; index < seen; ++index) {
      Qp& qp = *idle[first + index];
      if (index < got && !qp.send_queue.is_posted(words[index])) continue;
      qp.wake();
      found = true;
    }
    first += seen;
  }
  return found;
}

void Doorbells::listen(Nanoseconds time, bool thorough) {
  if (take(mlx4::kCqDoorbell) != 0) {
    for (Cq* cq : std::exchange(unannounced, {})) cq->announce();
  }
  if (const uint32_t ring = take(mlx4::kSendDoorbell)) {
    Qp* qp = fabric_.qps.find(ring >> 8);
    if (qps.contains(qp)) qp->wake();
    search_owed_ = true;
  }
  if (search_owed_ && (thorough || time >= next_search_)) {
    // All contexts' fruitless searches share a tenth of the time, so idle QPs slow no busy one.
    search_owed_ = false;
    const Nanoseconds start = now();
    const bool found = wake_posted_qps();
    const Nanoseconds rest = 10 * (now() - start) * static_cast<int64_t>(fabric_.doorbells.size());
    next_search_ = found ? start : start + std::min(rest, 5 * kMillisecond);
  }
}

}  // namespace runtime
