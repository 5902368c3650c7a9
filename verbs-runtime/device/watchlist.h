// SPDX-License-Identifier: GPL-2.0-or-later
// The queues behind one doorbell, and which of them have not been looked at since it last rang.
#pragma once

#include <map>
#include <vector>

#include "verbs-runtime/base/event_loop.h"

namespace runtime {

// A search for overwritten rings has two parts, so that idle queues do not hold up the busy ones.
enum class Search { kRecent, kSweep };

template <class Queue>
class Watchlist {
 public:
  void insert(Queue* queue) {
    all_.emplace(queue->number, queue);
    if (unswept_ != 0) ++unswept_;
  }
  void erase(const Queue* queue) {
    all_.erase(queue->number);
    recent_.erase(queue->number);
  }
  Queue* find(uint32_t number) const {
    const auto found = all_.find(number);
    return found == all_.end() ? nullptr : found->second;
  }
  bool contains(const Queue* queue) const { return queue && find(queue->number) == queue; }

  // The queue must be in the list.
  void note_use(Queue& queue, Nanoseconds time) {
    if (all_.size() <= kSlice) return;
    Recent& entry = remember(queue, time);
    entry.time = time;
    if (std::exchange(entry.was_used, true)) return;
    // Programs go through their queues in the order that they made them, so these rang just before.
    auto earlier = all_.find(queue.number);
    for (size_t count = 0; count < kNeighbours && earlier != all_.begin(); ++count)
      remember(*(--earlier)->second, time);
  }

  // The bell has rung, and may have rung for any of them.
  void suspect_all() {
    owes_recent_ = true;
    unswept_ = all_.size();
  }
  bool owes(Search search) const {
    return search == Search::kRecent ? owes_recent_ : unswept_ != 0;
  }

  // The next to look at. They count as seen.
  std::vector<Queue*> take(Search search, Nanoseconds time) {
    if (!owes(search)) return {};
    return search == Search::kRecent && all_.size() > kSlice ? take_recent(time)
                                                             : take_next(kSlice);
  }
  std::vector<Queue*> take_all() { return take_next(all_.size()); }

 private:
  static constexpr size_t kSlice = 32, kMostRecent = 256, kNeighbours = 8;
  static constexpr Nanoseconds kMemory = 100 * kMillisecond;

  struct Recent {
    Queue* queue;
    Nanoseconds time;
    bool was_used = false;
  };

  Recent& remember(Queue& queue, Nanoseconds time) {
    const uint32_t number = queue.number;
    if (recent_.size() == kMostRecent && !recent_.contains(number))
      recent_.erase(number < recent_.begin()->first ? --recent_.end() : recent_.begin());
    return recent_.try_emplace(number, Recent{&queue, time}).first->second;
  }

  std::vector<Queue*> take_recent(Nanoseconds time) {
    owes_recent_ = false;
    std::erase_if(recent_, [time](auto& entry) { return time - entry.second.time > kMemory; });
    std::vector<Queue*> queues;
    queues.reserve(recent_.size());
    for (const auto& entry : recent_) queues.push_back(entry.second.queue);
    return queues;
  }

  std::vector<Queue*> take_next(size_t most) {
    unswept_ = std::min(unswept_, all_.size());
    std::vector<Queue*> queues(std::min(most, unswept_));
    auto next = all_.upper_bound(last_swept_);
    for (Queue*& queue : queues) {
      if (next == all_.end()) next = all_.begin();
      last_swept_ = next->first;
      queue = next++->second;
    }
    unswept_ -= queues.size();
    if (unswept_ == 0) owes_recent_ = false;
    return queues;
  }

  std::map<uint32_t, Queue*> all_;
  std::map<uint32_t, Recent> recent_;
  bool owes_recent_ = false;
  // So many are owed a look, going round from this number.
  size_t unswept_ = 0;
  uint32_t last_swept_ = 0;
};

}  // namespace runtime
