// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/base/shared_memory.h"

#include <sys/mman.h>

#include "verbs-runtime/base/error.h"

namespace runtime {

SharedMemory::SharedMemory(const char* name, size_t size)
    : file_(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING)), size_(size) {
  // Sealed, or a client could shrink it under our mapping.
  require_resource(
      file_ && ftruncate(file_.get(), size) == 0 &&
          fcntl(file_.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0,
      ENFILE, "a memfd");
  start_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  require_resource(start_ != MAP_FAILED, ENOMEM, "a shared mapping");
}

SharedMemory::~SharedMemory() {
  munmap(start_, size_);
}

Fd SharedMemory::open_for_client() const {
  // Appending to a sealed file fails, so a write() that is not trapped changes nothing.
  Fd opened = file_.reopen(O_RDWR | O_APPEND);
  require_resource(static_cast<bool>(opened), ENFILE, "a descriptor");
  return opened;
}

}  // namespace runtime
