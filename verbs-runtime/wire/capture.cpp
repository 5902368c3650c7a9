// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/wire/capture.h"

#include <pcap/pcap.h>

#include <cstdio>
#include <ctime>

namespace runtime::wire {

Capture::Capture(const Fd& opened, const std::string& path) : path_(path) {
  constexpr int kSnapLength = 65535;
  FILE* const file = fdopen(fcntl(opened.get(), F_DUPFD_CLOEXEC, 0), "w");
  if (!file) fail_with_errno("cannot write " + path);
  handle_ =
      pcap_open_dead_with_tstamp_precision(DLT_EN10MB, kSnapLength, PCAP_TSTAMP_PRECISION_NANO);
  if (!handle_) {
    std::fclose(file);
    throw std::bad_alloc();
  }
  dumper_ = pcap_dump_fopen(handle_, file);
  if (!dumper_) {
    const std::string cause = pcap_geterr(handle_);
    pcap_close(handle_);
    throw std::runtime_error("cannot write " + path + ": " + cause);
  }
  // So that a file with no frame yet can be read.
  push();
}

Capture::~Capture() {
  pcap_dump_close(dumper_);
  pcap_close(handle_);
}

void Capture::write(Bytes frame) {
  if (error_ != 0) return;
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  const auto size = static_cast<bpf_u_int32>(frame.size());
  const pcap_pkthdr header{{time.tv_sec, time.tv_nsec}, size, size};
  pcap_dump(reinterpret_cast<u_char*>(dumper_), &header, frame.data());
  if (std::ferror(pcap_dump_file(dumper_))) error_ = errno;
}

void Capture::push() {
  if (error_ == 0 && pcap_dump_flush(dumper_) != 0) error_ = errno;
}

void Capture::flush() {
  push();
  if (error_ != 0) throw std::runtime_error("cannot write " + path_ + ": " + std::strerror(error_));
}

}  // namespace runtime::wire
