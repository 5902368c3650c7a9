// SPDX-License-Identifier: GPL-2.0-or-later
// Asks the device for reasons, and tells test_reasons.py what --explain must print.
// In a pattern, * stands for any text.
#pragma once

#include "dma-exchange/reasons.h"
#include "tests/device/rig.h"

namespace device {

using dma_exchange::reasons::Answer;
using dma_exchange::reasons::Question;

// Never destroyed: a rig leaves its regions behind, so releasing its PD would be refused and told.
template <class... Type>
Rig& lasting_rig(Type... type) {
  return *new Rig(type...);
}

Question question_about(Question::Kind kind, uint32_t code, uint64_t object, Answer& answer);
Answer ask(int fd, Question::Kind kind, uint32_t code, uint64_t object = 0);
void check_matches(const std::string& text, const std::string& pattern);
std::string hex(uint64_t number);
std::string name_of(const ibv_qp* qp);

// --explain prints this for the calling process, and nothing that no case has announced.
void expect_told(const std::string& what, const std::string& why);

// These check the answer to a question as well.
void expect_refusal(int fd, const std::string& verb, int error, const std::string& why);
// Takes the completion. `request` is an opcode, or "A receive".
void expect_failure(ibv_qp* qp, const std::string& request, ibv_wc_status status,
                    const std::string& why);
// Takes the event.
void expect_event(ibv_qp* qp, ibv_event_type type, const std::string& why);

// For the calls that fail by returning null, or -1.
inline int error_of(const void* made) {
  return made ? 0 : errno;
}
inline int error_of(int result) {
  return result < 0 ? errno : result;
}

}  // namespace device
