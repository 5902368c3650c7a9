// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/questions.h"

namespace runtime {

void answer_question(Caller& caller, uint64_t buffer, uint64_t count,
                     const std::function<Finding(const Question&)>& look_up) {
  using dma_exchange::reasons::kVersion;
  const auto version = caller.memory().load<uint32_t>(buffer + offsetof(Question, version));
  require(version == kVersion, EPROTONOSUPPORT,
          "The question has version {}, and the device has version {}", version, kVersion);
  require(count == sizeof(Question), "The question has {} bytes, and needs {}", count,
          sizeof(Question));
  const auto question = caller.memory().load<Question>(buffer);
  require(question.kind <= Question::kAsyncEvent, "There is no question of kind {}", question.kind);

  // Looking a reason up can use it up, so the answer's place is tried first.
  dma_exchange::reasons::Answer answer{};
  caller.memory().store(question.answer, answer);
  const Finding finding = look_up(question);
  if (!finding.reason) return;
  answer.was_asked_for = finding.was_asked_for;
  std::string_view(finding.reason->text()).copy(answer.text, sizeof answer.text - 1);
  caller.memory().store(question.answer, answer);
}

}  // namespace runtime
