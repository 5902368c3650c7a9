// SPDX-License-Identifier: GPL-2.0-or-later
// Another process's memory, reached from outside it as a device would.
#pragma once

#include <memory>

#include "verbs-runtime/base/event_loop.h"
#include "verbs-runtime/base/memory.h"

namespace runtime {

// Good for as long as the thread is held in a system call.
class ThreadMemory : public Memory {
 public:
  explicit ThreadMemory(pid_t thread) : id_(thread) {}

  size_t read_ranges(std::span<const iovec> ranges, void* into, size_t total) override;
  size_t write_ranges(std::span<const iovec> ranges, const void* from, size_t total) override;
  bool mapped(uint64_t address, uint64_t length, bool writable) override;
  uint32_t process() const override { return id_; }

  // Empty if the thread has gone.
  std::optional<pid_t> thread_group() const;
  // The thread's address space, shared with all who asked for it before.
  std::shared_ptr<Memory> address_space() const;

 protected:
  pid_t id_;
};

// Whether the thread's memory can be read, directly or by a loan. If not, errno says why.
bool can_reach(pid_t thread);
// Takes /proc/PID/mem, open for reading and writing, and /proc/PID/maps from one who may open them.
// They serve where the direct way is denied, until the process ends or runs another program. The
// oldest of too many loans is forgotten, except by the objects that use it.
void lend_memory(pid_t process, Fd mem, Fd maps);

// What to tell a user whose system keeps us out of a child's memory.
std::string memory_access_advice(int error);

}  // namespace runtime
