// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "verbs-runtime/base/fd.h"
#include "verbs-runtime/base/memory.h"

struct pcap;
struct pcap_dumper;

namespace runtime::wire {

// A pcap file of Ethernet frames.
class Capture {
 public:
  // `path` is the file's name. Throws std::runtime_error, with that and the cause.
  Capture(const Fd& opened, const std::string& path);
  Capture(const Capture&) = delete;
  ~Capture();

  void write(Bytes frame);
  // Writes out what is buffered.
  void push();
  // Throws as the constructor does if any frame was lost.
  void flush();

 private:
  std::string path_;
  pcap* handle_ = nullptr;
  pcap_dumper* dumper_ = nullptr;
  int error_ = 0;  // of the first write that failed
};

}  // namespace runtime::wire
