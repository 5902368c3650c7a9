// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/lookout.h"

namespace runtime {

namespace {

// Each kind of fruitless looking gets one part in so many of the time.
constexpr int kParts = 8;

// What was not ours, because another process had the core, is not held against the search.
Nanoseconds spent_since(Nanoseconds start, size_t looks, Nanoseconds most_for_each) {
  return std::min(now() - start, static_cast<Nanoseconds>(looks) * most_for_each);
}

}  // namespace

bool Lookout::Backlog::search() {
  // What is saved up lets a sweep after a quiet time run at full speed, and so does what it finds.
  constexpr Nanoseconds kMostSaved = 4 * kMillisecond, kReward = 200 * kMicrosecond;
  if (pages_.empty()) return false;
  const Nanoseconds start = now();
  credit_ = std::min(credit_ + (start - std::exchange(credited_at_, start)) / kParts, kMostSaved);
  if (credit_ <= 0) return false;

  const auto next = pages_.upper_bound(last_);
  last_ = next == pages_.end() ? *pages_.begin() : *next;
  const auto [queues, found] = last_->search_some(part_, start);
  credit_ +=
      static_cast<Nanoseconds>(found) * kReward - spent_since(start, queues + 2, kMicrosecond);
  if (!last_->owes(part_)) pages_.erase(last_);
  return true;
}

void Lookout::erase(Doorbells* page) {
  std::erase(pages_, page);
  busy_.erase(page);
  recent_.erase(page);
  sweeps_.erase(page);
}

void Lookout::hear(Doorbells* page, Nanoseconds time) {
  if (!page->listen(time)) return;
  busy_[page] = time;
  recent_.add(page);
  sweeps_.add(page);
}

void Lookout::listen() {
  constexpr Nanoseconds kBusyFor = 10 * kMillisecond, kMostForOne = 100;
  const Nanoseconds time = now();
  if (time < next_round_) {
    for (const auto& entry : busy_) hear(entry.first, time);
    return;
  }
  std::erase_if(busy_,
                [since = time - kBusyFor](const auto& entry) { return entry.second < since; });
  for (Doorbells* page : pages_) hear(page, time);
  next_round_ = time + kParts * spent_since(time, pages_.size(), kMostForOne);
}

bool Lookout::search() {
  const bool searched = recent_.search();
  return sweeps_.search() || searched;
}

void Lookout::catch_up() {
  const Nanoseconds time = now();
  for (Doorbells* page : pages_) {
    hear(page, time);
    if (page->owes(Search::kSweep)) page->search_all(time);
  }
}

}  // namespace runtime
