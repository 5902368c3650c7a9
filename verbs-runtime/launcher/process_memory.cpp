// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/process_memory.h"

#include <map>

namespace runtime {

namespace {

// One image of one process. It dies at exit and at exec, though the process id may live on.
class AddressSpace : public ThreadMemory {
 public:
  AddressSpace(pid_t process, pid_t thread) : ThreadMemory(process) {
    follow(thread);
    image_ = Fd::open("/proc/" + std::to_string(thread) + "/mem", O_RDWR);
    if (!image_)
      refuse(errno == EMFILE ? ENFILE : EFAULT,
             "uverbs-run could not open the process's memory ({})", ErrorName{errno});
  }

  // The main thread's id reaches no memory once that thread has ended. Another's does.
  void follow(pid_t thread) { latest_thread_ = thread; }

  bool alive() override {
    // No process can be replaced by another this fast.
    constexpr Nanoseconds kTrusted = 100 * kMicrosecond;
    const Nanoseconds time = now();
    if (alive_ && time - checked_ > kTrusted) check(time);
    return alive_;
  }
  bool alive_now() override {
    check(now());
    return alive_;
  }

  size_t gather(std::span<const iovec> ranges, void* into, size_t total) override {
    return transfer([&] { return ThreadMemory::gather(ranges, into, total); }, ranges,
                    static_cast<char*>(into), pread);
  }
  size_t scatter(std::span<const iovec> ranges, const void* from, size_t total) override {
    return transfer([&] { return ThreadMemory::scatter(ranges, from, total); }, ranges,
                    static_cast<const char*>(from), pwrite);
  }
  bool mapped(uint64_t address, uint64_t length, bool writable) override {
    return ThreadMemory(latest_thread_).mapped(address, length, writable);
  }

 private:
  // A live image answers with a byte or an error, a dead one with end of file.
  void check(Nanoseconds time) {
    char byte = 0;
    alive_ = pread(image_.get(), &byte, 1, 0) != 0;
    checked_ = time;
  }

  template <class Fast, class Byte, class Slow>
  size_t transfer(Fast by_id, std::span<const iovec> ranges, Byte* bytes, Slow by_file) {
    if (!alive()) return 0;
    errno = 0;
    size_t done = by_id();
    if (done != 0 || (errno != ESRCH && errno != EPERM)) return done;
    for (const iovec& part : ranges) {
      const ssize_t moved =
          by_file(image_.get(), bytes + done, part.iov_len, reinterpret_cast<off_t>(part.iov_base));
      done += std::max<ssize_t>(moved, 0);
      if (moved != static_cast<ssize_t>(part.iov_len)) break;
    }
    return done;
  }

  Fd image_;
  pid_t latest_thread_ = 0;
  bool alive_ = true;
  Nanoseconds checked_ = 0;
};

}  // namespace

size_t ThreadMemory::gather(std::span<const iovec> ranges, void* into, size_t total) {
  const iovec local{into, total};
  return std::max<ssize_t>(process_vm_readv(id_, &local, 1, ranges.data(), ranges.size(), 0), 0);
}

size_t ThreadMemory::scatter(std::span<const iovec> ranges, const void* from, size_t total) {
  const iovec local{const_cast<void*>(from), total};
  return std::max<ssize_t>(process_vm_writev(id_, &local, 1, ranges.data(), ranges.size(), 0), 0);
}

bool ThreadMemory::mapped(uint64_t address, uint64_t length, bool writable) {
  const std::string maps = read_file(proc_file("maps"));
  const uint64_t wanted_end = address + length;
  // Lines read "START-END rwxp ...", in rising order.
  for (const char* line = maps.c_str(); line && *line && address < wanted_end;) {
    char* rest = nullptr;
    const uint64_t start = std::strtoull(line, &rest, 16), end = std::strtoull(rest + 1, &rest, 16);
    if (end > address) {
      if (start > address || (writable ? rest[2] != 'w' : rest[1] != 'r')) return false;
      address = end;
    }
    line = std::strchr(rest, '\n');
    if (line) ++line;
  }
  return address >= wanted_end;
}

std::optional<pid_t> ThreadMemory::thread_group() const {
  const std::string status = read_file(proc_file("status"));
  const size_t label = status.find("\nTgid:");
  if (label == std::string::npos) return std::nullopt;
  return std::stoi(status.substr(label + std::strlen("\nTgid:")));
}

std::shared_ptr<Memory> ThreadMemory::address_space() const {
  static std::map<pid_t, std::weak_ptr<AddressSpace>> known;
  const std::optional<pid_t> group = thread_group();
  if (!group) refuse(EFAULT, "uverbs-run could not read the status of thread {} in /proc", id_);
  const pid_t process = *group;

  std::shared_ptr<AddressSpace> space = known[process].lock();
  if (!space || !space->alive_now()) {
    std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
    space = std::make_shared<AddressSpace>(process, id_);
    known[process] = space;
  }
  space->follow(id_);
  return space;
}

std::string memory_access_advice(int error) {
  return std::string("(process_vm_readv: ") + std::strerror(error) +
         "). Set the sysctl kernel.yama.ptrace_scope to 0 or 1; in a container, add the capability "
         "SYS_PTRACE; and do not make the program set-user-ID or non-dumpable";
}

}  // namespace runtime
