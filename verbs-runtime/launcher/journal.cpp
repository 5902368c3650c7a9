// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/journal.h"

namespace runtime {

namespace {

size_t note(std::vector<Journal::Access>& list, std::span<const iovec> ranges, const void* bytes,
            size_t moved) {
  const auto* next = static_cast<const uint8_t*>(bytes);
  size_t left = moved;
  for (const iovec& part : ranges) {
    const size_t size = std::min(left, part.iov_len);
    list.push_back({reinterpret_cast<uintptr_t>(part.iov_base), {next, next + size}});
    next += size;
    left -= size;
  }
  return moved;
}

}  // namespace

size_t Journal::gather(std::span<const iovec> ranges, void* into, size_t total) {
  return note(record.reads, ranges, into, memory_.gather(ranges, into, total));
}

size_t Journal::scatter(std::span<const iovec> ranges, const void* from, size_t total) {
  // Noted in full: a write may have failed only because the thread had been let go.
  note(record.writes, ranges, from, total);
  return memory_.scatter(ranges, from, total);
}

bool Journal::Record::replay(Memory& memory) const {
  const auto was_written = [this](uint64_t address) {
    return std::any_of(writes.begin(), writes.end(), [address](const Access& write) {
      return address - write.address < write.bytes.size();
    });
  };
  for (const Access& read : reads) {
    std::vector<uint8_t> current(read.bytes.size());
    if (!memory.read(read.address, current.data(), current.size())) return false;
    for (size_t index = 0; index < current.size(); ++index) {
      if (current[index] != read.bytes[index] && !was_written(read.address + index)) return false;
    }
  }
  for (const Access& write : writes)
    memory.write(write.address, write.bytes.data(), write.bytes.size());
  return true;
}

}  // namespace runtime
