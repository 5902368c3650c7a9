// SPDX-License-Identifier: GPL-2.0-or-later
// A file of one line that changes while programs read it, or keep it open. Nothing tells us of a
// read, so each value is stored at once, through a mapping. Only a new length takes system calls.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "verbs-runtime/base/fd.h"

namespace runtime {

class LiveFile {
 public:
  // The file exists, and is first opened when it has something new to show.
  explicit LiveFile(std::string path) : path_(std::move(path)) {}
  LiveFile(const LiveFile&) = delete;
  ~LiveFile();

  // Neither fails. A file that a client has truncated or overwritten is mended.
  void show(uint64_t number);
  void show(const std::string& line) { rewrite(line + "\n"); }

 private:
  // What one instruction stores: up to 15 digits, a newline, and zeros.
  using Line [[gnu::vector_size(16)]] = uint64_t;

  bool swap_mapped(const Line& line);
  bool open();
  void rewrite(std::string_view text);

  std::string path_;
  Fd file_;
  volatile Line* mapped_ = nullptr;
  Line shown_{};
  size_t length_ = 0;
};

}  // namespace runtime
