// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/server/process_memory.h"

#include <list>
#include <map>

#include "verbs-runtime/base/processes.h"
#include "verbs-runtime/server/mappings.h"

namespace runtime {

namespace {

// One image of one process, by its files in /proc. It dies at exit and at exec, though the process
// id may live on.
class Image {
 public:
  Image(pid_t process, Fd mem, Fd maps = {})
      : process_(process), mem_(std::move(mem)), maps_(std::move(maps)) {}

  const Fd& maps() const { return maps_; }
  // A live image answers with a byte or an error, a dead one with end of file.
  bool alive() const {
    char byte = 0;
    return pread(mem_.get(), &byte, 1, 0) != 0;
  }
  size_t transfer(std::span<const iovec> ranges, void* into) const {
    return transfer(ranges, static_cast<char*>(into), pread, false);
  }
  size_t transfer(std::span<const iovec> ranges, const void* from) const {
    return transfer(ranges, static_cast<const char*>(from), pwrite, true);
  }

 private:
  template <class Byte, class Call>
  size_t transfer(std::span<const iovec> ranges, Byte* bytes, Call call, bool writes) const {
    size_t done = 0;
    // The file overrides the protection of pages, so that is looked up first.
    uint64_t open_start = 0, open_end = maps_ ? 0 : UINT64_MAX;
    for (const iovec& part : ranges) {
      if (part.iov_len == 0) continue;
      const auto address = reinterpret_cast<uint64_t>(part.iov_base);
      const uint64_t end = address + std::min<uint64_t>(part.iov_len, UINT64_MAX - address);
      if (address < open_start || end > open_end) {
        open_start = address;
        open_end = end_of_access(maps_, process_, address, end, writes, Reuse::kAnyReading);
      }
      const ssize_t moved = call(mem_.get(), bytes + done, std::min(end, open_end) - address,
                                 static_cast<off_t>(address));
      done += std::max<ssize_t>(moved, 0);
      if (moved != static_cast<ssize_t>(part.iov_len)) {
        errno = EFAULT;
        break;
      }
    }
    return done;
  }

  pid_t process_;
  Fd mem_, maps_;
};

// By process, the latest last.
std::list<std::pair<pid_t, std::shared_ptr<const Image>>> loans;

bool is_denied() {
  return errno == EPERM || errno == EACCES;
}

// Null if there is none. It leaves errno alone.
std::shared_ptr<const Image> image_lent_for(pid_t thread) {
  if (loans.empty()) return nullptr;
  const int error = errno;
  const auto of = [](pid_t id) {
    return std::find_if(loans.begin(), loans.end(), [id](auto& loan) { return loan.first == id; });
  };
  auto loan = of(thread);
  if (loan == loans.end()) loan = of(ThreadMemory(thread).thread_group().value_or(thread));
  std::shared_ptr<const Image> image;
  if (loan != loans.end()) {
    if (loan->second->alive()) {
      image = loan->second;
    } else {
      loans.erase(loan);
    }
  }
  errno = error;
  return image;
}

ssize_t transfer_by_id(pid_t id, std::span<const iovec> ranges, void* into, size_t total) {
  const iovec local{into, total};
  return process_vm_readv(id, &local, 1, ranges.data(), ranges.size(), 0);
}

ssize_t transfer_by_id(pid_t id, std::span<const iovec> ranges, const void* from, size_t total) {
  const iovec local{const_cast<void*>(from), total};
  return process_vm_writev(id, &local, 1, ranges.data(), ranges.size(), 0);
}

template <class Void>
size_t transfer_for(pid_t thread, std::span<const iovec> ranges, Void* bytes, size_t total) {
  const ssize_t done = transfer_by_id(thread, ranges, bytes, total);
  if (done >= 0) return done;
  const auto image = is_denied() ? image_lent_for(thread) : nullptr;
  return image ? image->transfer(ranges, bytes) : 0;
}

std::shared_ptr<const Image> open_image(pid_t process, pid_t thread) {
  if (Fd mem = Fd::open(proc_path(thread, "mem"), O_RDWR))
    return std::make_shared<Image>(process, std::move(mem));
  if (auto lent = is_denied() ? image_lent_for(process) : nullptr) return lent;
  refuse(errno == EMFILE ? ENFILE : EFAULT, "uverbs-run could not open the process's memory ({})",
         ErrorName{errno});
}

// The memory of one image.
class AddressSpace : public ThreadMemory {
 public:
  AddressSpace(pid_t process, pid_t thread)
      : ThreadMemory(process), image_(open_image(process, thread)), latest_thread_(thread) {}

  // The main thread's id reaches no memory once that thread has ended. Another's does.
  void follow(pid_t thread) { latest_thread_ = thread; }

  bool alive() override {
    // No process can be replaced by another this fast.
    constexpr Nanoseconds kTrusted = 100 * kMicrosecond;
    return alive_ && (now() - checked_ <= kTrusted || alive_now());
  }
  bool alive_now() override {
    checked_ = now();
    alive_ = image_->alive();
    return alive_;
  }

  size_t read_ranges(std::span<const iovec> ranges, void* into, size_t total) override {
    return transfer(ranges, into, total);
  }
  size_t write_ranges(std::span<const iovec> ranges, const void* from, size_t total) override {
    return transfer(ranges, from, total);
  }
  bool mapped(uint64_t address, uint64_t length, bool writable) override {
    return ThreadMemory(latest_thread_).mapped(address, length, writable);
  }

 private:
  template <class Void>
  size_t transfer(std::span<const iovec> ranges, Void* bytes, size_t total) {
    if (!alive()) return 0;
    if (!only_by_file_) {
      const ssize_t done = transfer_by_id(id_, ranges, bytes, total);
      if (done >= 0) return done;
      if (errno != ESRCH && !is_denied()) return 0;
      only_by_file_ = true;
      // That one comes with the list of mappings.
      if (auto lent = image_lent_for(id_); lent && image_->alive()) image_ = std::move(lent);
    }
    return image_->transfer(ranges, bytes);
  }

  std::shared_ptr<const Image> image_;
  pid_t latest_thread_;
  bool alive_ = true, only_by_file_ = false;
  Nanoseconds checked_ = 0;
};

}  // namespace

size_t ThreadMemory::read_ranges(std::span<const iovec> ranges, void* into, size_t total) {
  return transfer_for(id_, ranges, into, total);
}

size_t ThreadMemory::write_ranges(std::span<const iovec> ranges, const void* from, size_t total) {
  return transfer_for(id_, ranges, from, total);
}

bool ThreadMemory::mapped(uint64_t address, uint64_t length, bool writable) {
  const Fd own = Fd::open(proc_path(id_, "maps"), O_RDONLY);
  const auto lent = !own && is_denied() ? image_lent_for(id_) : nullptr;
  const uint64_t end = address + length;
  return end_of_access(lent ? lent->maps() : own, id_, address, end, writable,
                       Reuse::kLongReadings) >= end;
}

std::optional<pid_t> ThreadMemory::thread_group() const {
  const pid_t group = id_in_status(id_, "Tgid");
  return group != 0 ? std::optional(group) : std::nullopt;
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

bool can_reach(pid_t thread) {
  // The kernel checks the right before the address.
  char byte = 0;
  const iovec nowhere = range(0, sizeof byte);
  if (transfer_by_id(thread, {&nowhere, 1}, static_cast<void*>(&byte), sizeof byte) >= 0 ||
      errno == EFAULT)
    return true;
  return is_denied() && image_lent_for(thread);
}

void lend_memory(pid_t process, Fd mem, Fd maps) {
  constexpr size_t kMostLoans = 256;
  loans.remove_if([process](auto& loan) { return loan.first == process || !loan.second->alive(); });
  if (loans.size() == kMostLoans) loans.pop_front();
  loans.emplace_back(process, std::make_shared<Image>(process, std::move(mem), std::move(maps)));
}

std::string memory_access_advice(int error) {
  return std::string("(process_vm_readv: ") + std::strerror(error) +
         "). Set the sysctl kernel.yama.ptrace_scope to 0 or 1; in a container, add the capability "
         "SYS_PTRACE; and do not make the program set-user-ID or non-dumpable";
}

}  // namespace runtime
