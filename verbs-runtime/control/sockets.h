// SPDX-License-Identifier: GPL-2.0-or-later
// The sockets by which a fabric's server is reached. Both ends belong to one user.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "verbs-runtime/base/fd.h"

namespace runtime::control {

// No filter of ours traps a sendmsg that has this as a fourth argument.
constexpr uint64_t kOwnSendmsg = 0x7576657262737275;

struct Packet {
  std::string bytes;
  std::vector<Fd> descriptors;
};

// Both leave an errno if they fail, which is 0 at the end of the file.
bool send_packet(const Fd& socket, std::string_view bytes, std::span<const Fd> descriptors = {});
bool receive_packet(const Fd& socket, size_t longest, Packet& packet);

std::array<Fd, 2> socket_pair();

class Address {
 public:
  static constexpr size_t kLongestName = 64;

  // The abstract name goes with the socket, so no kill leaves it behind.
  static Address of_fabric(const std::string& name);
  // For the fabric's own processes.
  static Address in_directory(const std::string& root);

  // No descriptor if the address is taken.
  Fd listen() const;
  // No descriptor if nobody listens. Throws if another user does.
  Fd connect() const;

 private:
  Address(std::string path, std::string description, Fd directory = {})
      : path_(std::move(path)),
        description_(std::move(description)),
        directory_(std::move(directory)) {}

  std::string path_, description_;
  Fd directory_;
};

// No descriptor if there is no caller, or it is another user.
Fd accept_own_user(const Fd& listener);

}  // namespace runtime::control
