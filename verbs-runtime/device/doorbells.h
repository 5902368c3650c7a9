// SPDX-License-Identifier: GPL-2.0-or-later
// A context's doorbells. Rings overwrite one another, so they only hint at where to look.
#pragma once

#include <set>

#include "verbs-runtime/base/event_loop.h"
#include "verbs-runtime/base/shared_memory.h"
#include "verbs-runtime/device/pinning.h"

namespace runtime {

class Cq;
class Fabric;
class Qp;

class Doorbells {
 public:
  explicit Doorbells(Fabric& fabric);
  Doorbells(const Doorbells&) = delete;
  virtual ~Doorbells();

  // What the client maps to ring them.
  virtual const SharedMemory& page() const = 0;

  // Wakes the QPs that were posted to, and announces completions to newly armed CQs. Unless
  // `thorough`, the search for overwritten rings may be put off.
  void listen(Nanoseconds time, bool thorough);

  std::set<Qp*> qps;
  // CQs that hold completions which arming them would announce.
  std::set<Cq*> unannounced;
  RecordPages record_pages;

 protected:
  // Since the last look.
  struct Rung {
    bool cq_armed = false;
    std::optional<uint32_t> qpn;
  };

 private:
  virtual Rung take_rings() = 0;
  bool wake_posted_qps();

  Fabric& fabric_;
  bool search_owed_ = false;
  Nanoseconds next_search_ = 0;
};

}  // namespace runtime
