// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/doorbells.h"

#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/qp.h"

namespace runtime {

Doorbells::Doorbells(Fabric& fabric) : fabric_(fabric) {
  fabric_.doorbells.insert(this);
}

Doorbells::~Doorbells() {
  fabric_.doorbells.erase(this);
}

bool Doorbells::wake_posted_qps() {
  std::vector<Qp*> idle;
  std::vector<iovec> owners;
  for (Qp* qp : qps) {
    if (!qp->waits_for_doorbell()) continue;
    idle.push_back(qp);
    owners.push_back(range(qp->send_ring->telltale_address(), sizeof(uint32_t)));
  }

  bool found = false;
  uint32_t words[Memory::kMaxRanges];
  for (size_t first = 0; first < idle.size();) {
    Memory& memory = idle[first]->send_ring->memory();
    size_t count = 1;
    while (count < std::size(words) && first + count < idle.size() &&
           &idle[first + count]->send_ring->memory() == &memory)
      ++count;
    const size_t got =
        memory.gather({&owners[first], count}, words, count * sizeof *words) / sizeof *words;
    // A queue that cannot be read is woken too, and fails by itself.
    const size_t seen = std::min(got + 1, count);
    for (size_t index = 0; index < seen; ++index) {
      Qp& qp = *idle[first + index];
      if (index < got && !qp.send_ring->is_posted(words[index])) continue;
      qp.wake();
      found = true;
    }
    first += seen;
  }
  return found;
}

void Doorbells::listen(Nanoseconds time, bool thorough) {
  const Rung rung = take_rings();
  if (rung.cq_armed) {
    for (Cq* cq : std::exchange(unannounced, {})) cq->announce();
  }
  if (rung.qpn) {
    Qp* qp = fabric_.qps.find(*rung.qpn);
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
