// SPDX-License-Identifier: GPL-2.0-or-later
// Polls the doorbells of all contexts. What finds nothing gets a fixed share of the time, so that
// traffic costs the same among any number of idle queues and contexts.
#pragma once

#include <set>

#include "verbs-runtime/device/doorbells.h"

namespace runtime {

class Lookout {
 public:
  void insert(Doorbells* page) { pages_.push_back(page); }
  void erase(Doorbells* page);
  bool empty() const { return pages_.empty(); }

  // Acts on the rings that have not been overwritten.
  void listen();
  // Does a little of the search for the others. False if none is owed, or its time is used up.
  bool search();
  // Finds every ring so far, whatever that takes.
  void catch_up();

 private:
  // The contexts that owe one part of the search, and the time that is left for it.
  class Backlog {
   public:
    explicit Backlog(Search part) : part_(part) {}

    void add(Doorbells* page) { pages_.insert(page); }
    void erase(Doorbells* page) { pages_.erase(page); }
    bool search();

   private:
    Search part_;
    std::set<Doorbells*> pages_;
    Doorbells* last_ = nullptr;  // they take turns
    Nanoseconds credit_ = 0, credited_at_ = 0;
  };

  void hear(Doorbells* page, Nanoseconds time);

  std::vector<Doorbells*> pages_;
  // Those that have rung lately, and when. The rest are heard only in rounds.
  std::map<Doorbells*, Nanoseconds> busy_;
  Nanoseconds next_round_ = 0;
  Backlog recent_{Search::kRecent}, sweeps_{Search::kSweep};
};

}  // namespace runtime
