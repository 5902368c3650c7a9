// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/pinning.h"

namespace runtime {

namespace {

uint64_t pages_under(uint64_t address, uint64_t length, const char* what) {
  const uint64_t end = end_of_page(address + length);
  require(address + length >= address && end >= address + length,
          "The {}, {} bytes at {x}, runs past the end of the address space", what, length, address);
  return (end - page_of(address)) / kPageSize;
}

void require_sensible(uint64_t pages, uint64_t length, const char* what) {
  require(pages != 0, "The {} has length 0", what);
  require(pages <= UINT32_MAX, "The {} has length {}, and the device's max_mr_size is {}", what,
          length, UINT32_MAX * kPageSize);
}

class ChargedPages {
 public:
  ChargedPages(std::shared_ptr<Memory> memory, uint64_t pages)
      : memory_(std::move(memory)), pages_(pages) {
    memory_->pinned_pages += pages_;
  }
  ChargedPages(const ChargedPages&) = delete;
  ~ChargedPages() { memory_->pinned_pages -= pages_; }

 private:
  std::shared_ptr<Memory> memory_;
  uint64_t pages_;
};

}  // namespace

void require_pinnable(Memory& memory, uint64_t address, uint64_t length, const char* what,
                      const char* writer) {
  const uint64_t first = page_of(address), pages = pages_under(address, length, what);
  require_sensible(pages, length, what);
  if (memory.mapped(first, pages * kPageSize, writer != nullptr)) return;
  if (writer && memory.mapped(first, pages * kPageSize, false))
    refuse(EFAULT, "The {}, {} at {x}, is not all writable, which {} needs", what,
           Count{length, "byte"}, address, writer);
  refuse(EFAULT, "The {}, {} at {x}, is not all mapped and readable", what, Count{length, "byte"},
         address);
}

Charge Account::charge(uint64_t address, uint64_t length, const char* what) const {
  if (!limit) return nullptr;
  const uint64_t pages = pages_under(address, length, what);
  require(*limit != 0, EPERM, "The {} has to be pinned, and --memlock is 0", what);
  require_sensible(pages, length, what);
  const uint64_t allowed = *limit / kPageSize;
  require(memory->pinned_pages + pages <= allowed, ENOMEM,
          "The {}, {} at {x}, takes {}. The process has pinned {} already, and --memlock {} allows "
          "{}",
          what, Count{length, "byte"}, address, Count{pages, "page"}, memory->pinned_pages, *limit,
          allowed);
  return std::make_shared<ChargedPages>(memory, pages);
}

Charge RecordPages::charge(const Account& account, uint64_t record) {
  if (!account.limit) return nullptr;
  if (const auto known = pages_.find(page_of(record)); known != pages_.end()) {
    if (Charge shared = known->second.lock()) return shared;
  }
  std::erase_if(pages_, [](const auto& entry) { return entry.second.expired(); });
  Charge charge = account.charge(page_of(record), kPageSize, "page of doorbell records");
  pages_[page_of(record)] = charge;
  return charge;
}

}  // namespace runtime
