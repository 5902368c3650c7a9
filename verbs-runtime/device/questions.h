// SPDX-License-Identifier: GPL-2.0-or-later
// Tells a client why something of its own failed.
#pragma once

#include <functional>

#include "dma-exchange/reasons.h"
#include "verbs-runtime/base/file.h"

namespace runtime {

using dma_exchange::reasons::kQuestionCommand;
using dma_exchange::reasons::Question;

struct Finding {
  std::optional<Reason> reason;
  bool was_asked_for = false;
};

// Serves the write() of a question.
void answer_question(Caller& caller, uint64_t buffer, uint64_t count,
                     const std::function<Finding(const Question&)>& look_up);

}  // namespace runtime
