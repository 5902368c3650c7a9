// SPDX-License-Identifier: GPL-2.0-or-later
// A connection request or a SIDR request on its way to a listener.
#pragma once

#include <array>

#include "verbs-runtime/base/memory.h"
#include "verbs-runtime/cm/path.h"

namespace runtime::cm {

struct Id;

// Over IP, the private data starts with both addresses, which the listener is chosen by.
class Request {
 public:
  // `target` is where the path leads. Refuses with EINVAL if the private data does not fit.
  Request(const Id& sender, const Path& path, Port& target, Bytes private_data);

  bool service_exists() const;
  // Null if no listener on the service takes this address and QP type.
  Id* find_listener() const;
  // Why there is none.
  Reason why_no_listener() const;
  // The listener's new id. Null if there is no room for it at present.
  Id* create_receiver(Id& listener) const;
  // What is left for the receiver's owner.
  Bytes private_data(const Id& receiver) const;

 private:
  bool is_for(const Id& listener) const;
  uint8_t receiver_qp_type() const;

  const Id& sender_;
  Path path_;
  Port& target_;
  uint64_t service_id_;
  size_t size_;
  std::array<uint8_t, kSidrRequestData> data_{};
};

}  // namespace runtime::cm
