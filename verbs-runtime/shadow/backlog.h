// SPDX-License-Identifier: GPL-2.0-or-later
// Records that wait for room in a mailbox. A later write replaces what it covers of earlier ones,
// so a process that sleeps costs memory by what is written in it, and not by how often.
#pragma once

#include <map>

#include "dma-exchange/exchange.h"

namespace runtime {

using dma_exchange::Record;

class Backlog {
 public:
  bool empty() const { return writes_.empty() && reads_.empty(); }
  void add(const Record& record);
  // In any order, since no two overlap.
  Record take();

  template <class Visit>
  void for_each_write_in(uint64_t address, uint64_t end, Visit visit) const {
    auto next = writes_.upper_bound(address);
    if (next != writes_.begin()) --next;
    for (; next != writes_.end() && next->first < end; ++next) visit(next->second);
  }

 private:
  using Writes = std::map<uint64_t, Record>;

  // Returns the first write that starts at or after the address.
  Writes::iterator split_at(uint64_t address);
  void join_with_next(Writes::iterator write);

  Writes writes_;
  // One report comes of all with the same region and kind, so the first is enough.
  std::map<std::pair<uint32_t, Record::Kind>, Record> reads_;
};

}  // namespace runtime
