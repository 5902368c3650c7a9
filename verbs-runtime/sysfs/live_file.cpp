// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/sysfs/live_file.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <charconv>
#include <csetjmp>
#include <csignal>
#include <cstring>

namespace runtime {

namespace {

// Set while a mapping is touched, which faults if its file has been truncated.
sigjmp_buf* volatile escape = nullptr;

void on_bus_error(int number) {
  if (escape) siglongjmp(*escape, 1);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void catch_bus_errors() {
  struct sigaction action {};
  action.sa_handler = on_bus_error;
  action.sa_flags = SA_NODEFER;  // so that no signal mask has to be saved
  sigaction(SIGBUS, &action, nullptr);
  sigset_t bus_error;
  sigemptyset(&bus_error);
  sigaddset(&bus_error, SIGBUS);
  sigprocmask(SIG_UNBLOCK, &bus_error, nullptr);
}

// A reader that has read the old line would get the end of a longer one with its next read(). A
// write lease is granted only while nobody else has the file open, and holds new readers back. One
// who keeps the file open reads from the start each time, and is not waited for long.
void wait_for_readers(const Fd& file) {
  constexpr int kTries = 40, kMicrosecondsBetween = 50;
  fcntl(file.get(), F_SETSIG, SIGURG);  // which is ignored, while the default would end us
  for (int tries = 0; tries < kTries; ++tries) {
    if (fcntl(file.get(), F_SETLEASE, F_WRLCK) == 0 || errno != EAGAIN) return;
    usleep(kMicrosecondsBetween);
  }
}

}  // namespace

LiveFile::~LiveFile() {
  if (mapped_) munmap(const_cast<Line*>(mapped_), sizeof(Line));
}

void LiveFile::show(uint64_t number) {
  char text[2 * sizeof(Line)] = {};
  char* const end = std::to_chars(text, text + sizeof text - 1, number).ptr;
  *end = '\n';
  const size_t length = end + 1 - text;
  Line line;
  std::memcpy(&line, text, sizeof line);
  const bool fits = mapped_ && length == length_ && length <= sizeof line;
  if (!fits || !swap_mapped(line)) rewrite({text, length});
  shown_ = line;
}

// False if the file no longer holds what we left there.
bool LiveFile::swap_mapped(const Line& line) {
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0) {
    escape = nullptr;
    return false;
  }
  escape = &here;
  const Line found = *mapped_;
  const bool intact = found[0] == shown_[0] && found[1] == shown_[1];
  if (intact) *mapped_ = line;
  escape = nullptr;
  return intact;
}

bool LiveFile::open() {
  chmod(path_.c_str(), 0644);
  file_ = Fd::open(path_, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  chmod(path_.c_str(), 0444);
  if (!file_) return false;
  catch_bus_errors();
  void* const page =
      mmap(nullptr, sizeof(Line), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (page != MAP_FAILED) mapped_ = static_cast<Line*>(page);
  return true;
}

void LiveFile::rewrite(std::string_view text) {
  if (!file_ && !open()) return;
  if (text.size() != length_) wait_for_readers(file_);
  const auto size = static_cast<ssize_t>(text.size());
  const bool written = pwrite(file_.get(), text.data(), size, 0) == size;
  const bool has_no_tail = lseek(file_.get(), 0, SEEK_END) == size;
  length_ = written && (has_no_tail || ftruncate(file_.get(), size) == 0) ? size : 0;
  fcntl(file_.get(), F_SETLEASE, F_UNLCK);
}

}  // namespace runtime
