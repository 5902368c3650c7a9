// SPDX-License-Identifier: GPL-2.0-or-later
// A context's doorbell page. Rings overwrite one another, so the page only hints at where to look.
#pragma once

#include <set>

#include "verbs-runtime/base/event_loop.h"

namespace runtime {

class Cq;
class Fabric;
class Qp;

class Doorbells {
 public:
  explicit Doorbells(Fabric& fabric);
  Doorbells(const Doorbells&) = delete;
  ~Doorbells();

  const Fd& page() const { return file_; }

  // Wakes the QPs that were posted to, and announces completions to newly armed CQs. Unless
  // `thorough`, the search for overwritten rings may be put off.
  void listen(Nanoseconds time, bool thorough);

  std::set<Qp*> qps;
  // CQs that hold completions which arming them would announce.
  std::set<Cq*> unannounced;

 private:
  uint32_t take(size_t offset);
  bool wake_posted_qps();

  Fabric& fabric_;
  Fd file_;
  uint32_t* words_;
  bool search_owed_ = false;
  Nanoseconds next_search_ = 0;
};

}  // namespace runtime
