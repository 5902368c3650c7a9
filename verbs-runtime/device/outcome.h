// SPDX-License-Identifier: GPL-2.0-or-later
// How a request ends. No status but success can be had without a reason.
#pragma once

#include "verbs-runtime/base/reason.h"

namespace runtime {

// With the numbers of ibv_wc_status.
enum class Status : uint8_t {
  kOk = 0,
  kLocalLength = 1,
  kLocalOperation = 2,
  kLocalProtection = 4,
  kFlushed = 5,
  kBindError = 6,
  kLocalAccess = 8,
  kRemoteInvalidRequest = 9,
  kRemoteAccess = 10,
  kRemoteOperation = 11,
  kNoAnswer = 12,
  kReceiverNotReady = 13,
};

class [[nodiscard]] Outcome {
 public:
  // Success.
  Outcome() = default;
  Outcome(Status status, const Reason& reason) : status_(status), reason_(reason) {}
  template <class... Values>
  Outcome(Status status, Wording<sizeof...(Values)> wording, const Values&... values)
      : status_(status), reason_(wording, values...) {}

  bool ok() const { return status_ == Status::kOk; }
  Status status() const { return status_; }
  const Reason& reason() const { return reason_; }

 private:
  // Named, because Clang 14 runs no consteval constructor in a member's initialiser.
  static constexpr Wording<0> kSuccess = "Nothing has failed";

  Status status_ = Status::kOk;
  Reason reason_{kSuccess};
};

// What a completion carries of an outcome.
class ExplainedStatus {
 public:
  ExplainedStatus() = default;
  ExplainedStatus(const Outcome& outcome) : status_(outcome.status()) {}

  operator Status() const { return status_; }

 private:
  Status status_ = Status::kOk;
};

}  // namespace runtime
