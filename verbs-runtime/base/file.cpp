// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/base/file.h"

#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

namespace runtime {

Inode inode_of(const Fd& fd) {
  struct stat status {};
  fstat(fd.get(), &status);
  return {status.st_dev, status.st_ino};
}

Inode inode_behind(const std::string& link) {
  // A stale attribute will do, and a network file system is then not asked.
  struct statx status {};
  if (statx(AT_FDCWD, link.c_str(), AT_STATX_DONT_SYNC, STATX_INO, &status) != 0) return {};
  return {makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino};
}

FileTable::FileTable(EventLoop& loop)
    : loop_(loop), inotify_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
  if (!inotify_) fail_with_errno("inotify_init1 (raise the sysctl fs.inotify.max_user_instances)");
  loop_.watch(inotify_.get(), EPOLLIN, [this](uint32_t) { collect_closed(); });
}

FileTable::~FileTable() {
  loop_.forget(inotify_.get());
}

void FileTable::add(const Fd& stand_in, std::shared_ptr<File> file) {
  files_[inode_of(stand_in)] = std::move(file);
}

void FileTable::add_until_closed(const Fd& stand_in, std::shared_ptr<File> file) {
  const int watch =
      inotify_add_watch(inotify_.get(), stand_in.path().c_str(), IN_CLOSE_WRITE | IN_ONESHOT);
  require_resource(watch >= 0, ENFILE, "an inotify watch");
  watches_[watch] = inode_of(stand_in);
  add(stand_in, std::move(file));
}

void FileTable::remove(const Inode& inode) {
  const auto destroyed_outside_the_map = files_.extract(inode);
}

void FileTable::clear() {
  while (!files_.empty()) remove(files_.begin()->first);
}

std::shared_ptr<File> FileTable::find(const Inode& inode) const {
  const auto found = files_.find(inode);
  return found == files_.end() ? nullptr : found->second;
}

void FileTable::collect_closed() {
  inotify_event event{};
  while (read(inotify_.get(), &event, sizeof event) == sizeof event) {
    if (const auto watch = watches_.extract(event.wd)) remove(watch.mapped());
  }
}

Pipe::Pipe(FileTable& table) : table_(table) {
  int ends[2];
  require_resource(pipe2(ends, O_CLOEXEC) == 0, ENFILE, "a pipe");
  client_end_ = Fd(ends[0]);
  writer_ = Fd(ends[1]);
  fcntl(writer_.get(), F_SETFL, O_NONBLOCK | O_DIRECT);
  watch(0);
}

void Pipe::watch(uint32_t events) {
  table_.loop().watch(writer_.get(), events, [this](uint32_t ready) {
    if (ready & EPOLLERR) {
      const Inode inode = inode_of(writer_);
      table_.loop().forget(writer_.get());
      writer_ = Fd();
      table_.remove(inode);
      return;
    }
    watch(0);
    std::exchange(on_writable_, nullptr)();
  });
}

bool Pipe::put(const void* record, size_t size) {
  if (closed()) return false;
  if (::write(writer_.get(), record, size) > 0) return true;
  // A record takes a page. The pipe grows as far as the user's limits allow.
  constexpr int kLargest = 1 << 20;
  const int larger = errno == EAGAIN ? 2 * fcntl(writer_.get(), F_GETPIPE_SZ) : 0;
  return larger > 0 && larger <= kLargest && fcntl(writer_.get(), F_SETPIPE_SZ, larger) > 0 &&
         ::write(writer_.get(), record, size) > 0;
}

size_t Pipe::unread_bytes() const {
  int bytes = 0;
  return !closed() && ::ioctl(writer_.get(), FIONREAD, &bytes) == 0 ? bytes : 0;
}

size_t Pipe::drain() {
  // A reader that stayed open here would hide the client's close.
  const Fd reader = closed() ? Fd() : writer_.reopen(O_RDONLY | O_NONBLOCK);
  size_t records = 0;
  for (char record[64]; reader && read(reader.get(), record, sizeof record) > 0;) ++records;
  return records;
}

void Pipe::when_writable(std::function<void()> action) {
  if (closed()) return;
  on_writable_ = std::move(action);
  watch(EPOLLOUT);
}

}  // namespace runtime
