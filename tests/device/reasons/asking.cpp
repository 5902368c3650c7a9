// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/device/reasons/asking.h"

#include <fnmatch.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <map>

namespace device {

Question question_about(Question::Kind kind, uint32_t code, uint64_t object, Answer& answer) {
  using namespace dma_exchange::reasons;
  return {kQuestionCommand, kVersion, kind, code, object, reinterpret_cast<uintptr_t>(&answer)};
}

Answer ask(int fd, Question::Kind kind, uint32_t code, uint64_t object) {
  Answer answer;
  memset(&answer, '?', sizeof answer);
  const Question question = question_about(kind, code, object, answer);
  CHECK_EQ(write(fd, &question, sizeof question), sizeof question);
  CHECK(memchr(answer.text, 0, sizeof answer.text) != nullptr && answer.was_asked_for <= 1);
  return answer;
}

void check_matches(const std::string& text, const std::string& pattern) {
  std::string escaped;
  for (const char letter : pattern)
    escaped += letter == '[' ? std::string("\\[") : std::string(1, letter);
  if (fnmatch(escaped.c_str(), text.c_str(), 0) != 0) fail("got: " + text + "\nnot: " + pattern);
}

std::string hex(uint64_t number) {
  char text[32];
  snprintf(text, sizeof text, "0x%" PRIx64, number);
  return text;
}

std::string name_of(const ibv_qp* qp) {
  return "QP " + hex(qp->qp_num);
}

void expect_told(const std::string& what, const std::string& why) {
  dprintf(STDOUT_FILENO, "told\tpid %d: %s\t%s\n", getpid(), what.c_str(), why.c_str());
}

void expect_refusal(int fd, const std::string& verb, int error, const std::string& why) {
  CHECK(error != 0);
  check_matches(ask(fd, Question::kRefusal, error).text, why);
  expect_told(verb + " failed with " + strerrorname_np(error), why);
}

void expect_failure(ibv_qp* qp, const std::string& request, ibv_wc_status status,
                    const std::string& why) {
#define NAMED(constant) \
  { constant, #constant }
  static const std::map<ibv_wc_status, std::string> names = {
      NAMED(IBV_WC_LOC_LEN_ERR),   NAMED(IBV_WC_LOC_QP_OP_ERR),   NAMED(IBV_WC_LOC_PROT_ERR),
      NAMED(IBV_WC_MW_BIND_ERR),   NAMED(IBV_WC_REM_INV_REQ_ERR), NAMED(IBV_WC_REM_ACCESS_ERR),
      NAMED(IBV_WC_REM_OP_ERR),    NAMED(IBV_WC_RETRY_EXC_ERR),   NAMED(IBV_WC_RNR_RETRY_EXC_ERR),
      NAMED(IBV_WC_LOC_ACCESS_ERR)};
  CHECK_EQ(take(request == "A receive" ? qp->recv_cq : qp->send_cq, status).qp_num, qp->qp_num);
  check_matches(ask(qp->context->cmd_fd, Question::kCompletion, status, qp->qp_num).text, why);
  expect_told(request + " on " + name_of(qp) + " failed with " + names.at(status), why);
}

void expect_event(ibv_qp* qp, ibv_event_type type, const std::string& why) {
  static const std::map<ibv_event_type, std::string> names = {
      NAMED(IBV_EVENT_QP_FATAL), NAMED(IBV_EVENT_QP_REQ_ERR), NAMED(IBV_EVENT_QP_ACCESS_ERR)};
  take_event(qp->context, type, qp);
  const auto handle = reinterpret_cast<uintptr_t>(qp);
  check_matches(ask(qp->context->cmd_fd, Question::kAsyncEvent, type, handle).text, why);
  expect_told(name_of(qp) + " got " + names.at(type), why);
}

}  // namespace device
