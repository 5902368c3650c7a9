// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/shadow/backlog.h"

namespace runtime {

Backlog::Writes::iterator Backlog::split_at(uint64_t address) {
  const auto next = writes_.lower_bound(address);
  if (next == writes_.begin() || std::prev(next)->second.end() <= address) return next;
  Record& front = std::prev(next)->second;
  Record back = front;
  back.address = address;
  back.length = front.end() - address;
  front.length -= back.length;
  return writes_.emplace_hint(next, address, back);
}

void Backlog::join_with_next(Writes::iterator write) {
  const auto next = std::next(write);
  if (next == writes_.end()) return;
  Record& front = write->second;
  const Record& back = next->second;
  if (front.end() != back.address || front.undefined != back.undefined ||
      front.process != back.process || front.region != back.region || front.kind != back.kind)
    return;
  front.length += back.length;
  writes_.erase(next);
}

void Backlog::add(const Record& record) {
  if (!record.writes()) {
    reads_.try_emplace({record.region, record.kind}, record);
    return;
  }
  const auto first = split_at(record.address);
  const auto after = writes_.erase(first, split_at(record.end()));
  const auto added = writes_.emplace_hint(after, record.address, record);
  join_with_next(added);
  if (added != writes_.begin()) join_with_next(std::prev(added));
}

Record Backlog::take() {
  return writes_.empty() ? reads_.extract(reads_.begin()).mapped()
                         : writes_.extract(writes_.begin()).mapped();
}

}  // namespace runtime
