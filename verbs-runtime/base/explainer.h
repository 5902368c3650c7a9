// SPDX-License-Identifier: GPL-2.0-or-later
// Whoever wants to hear of each failure as it happens.
#pragma once

#include "verbs-runtime/base/reason.h"

namespace runtime {

struct Incident {
  uint32_t process;
  Reason what, why;
  // What a tool inside the process would know by itself. It may be empty.
  std::string detail{};
};

class Explainer {
 public:
  virtual ~Explainer() = default;

  virtual void tell(const Incident& incident) = 0;
  // A request was flushed because of something that has been told.
  virtual void count_flush(const Incident& cause) = 0;
};

}  // namespace runtime
