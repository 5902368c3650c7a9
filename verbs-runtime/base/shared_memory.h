// SPDX-License-Identifier: GPL-2.0-or-later
// Memory that the device and a client both map.
#pragma once

#include "verbs-runtime/base/fd.h"

namespace runtime {

class SharedMemory {
 public:
  SharedMemory(const char* name, size_t size);
  SharedMemory(const SharedMemory&) = delete;
  ~SharedMemory();

  void* start() const { return start_; }
  // A client's own open file on it.
  Fd open_for_client() const;

 private:
  Fd file_;
  void* start_;
  size_t size_;
};

}  // namespace runtime
