// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <rdma/ib_user_ioctl_cmds.h>

#include <memory>

#include "verbs-runtime/base/numbered.h"

namespace runtime {

// What a handle names. An object holds those it depends on, which keeps them from being destroyed.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  virtual ~Object() = default;

  // Whether something other than another object keeps it from being destroyed.
  virtual bool busy() const { return false; }
};

class Pd : public Object {
 public:
  static constexpr uint16_t kType = UVERBS_OBJECT_PD;

  explicit Pd(Numbered<Pd>& table) : number(table, this) {}

  const Number<Pd> number;
};

// The kernel's ib_event_type.
enum AsyncEvent : uint32_t {
  kCqError = 0,
  kQpFatal = 1,
  kQpRequestError = 2,
  kQpAccessError = 3,
  kCommunicationEstablished = 4,
  kSendQueueDrained = 5,
  kSrqLimitReached = 15,
  kLastWqeReached = 16,
  kGidChange = 18,
};

}  // namespace runtime
