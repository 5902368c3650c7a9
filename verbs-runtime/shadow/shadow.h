// SPDX-License-Identifier: GPL-2.0-or-later
// The shadow memory of a client that runs under the tool. It is read from outside, and changed only
// by telling the tool: it packs four bytes into one, and its pages are shared until written.
#pragma once

#include <optional>

#include "verbs-runtime/base/file.h"
#include "verbs-runtime/shadow/definedness.h"
#include "verbs-runtime/shadow/outbox.h"

namespace runtime {

class Shadow : public File {
 public:
  // Serves the write() of an offer. The client's memory then has a shadow until it closes the file.
  static void accept_offer(FileTable& files, Caller& caller, uint64_t buffer, uint64_t count);

  Shadow(std::shared_ptr<Memory> memory, const dma_exchange::Offer& offer);
  Shadow(const Shadow&) = delete;
  ~Shadow() override { memory_->shadow = nullptr; }

  void ioctl(Caller&, uint64_t /*argument*/) override { outbox_.refill(); }

  enum class Found { kAddressable, kUnaddressable, kFault };

  // Adds the state of these bytes, as it will be once the tool has applied every record. What is
  // unaddressable, partly defined or out of reach counts as defined. Unless `data` is null it gets
  // the bytes themselves, which saves a system call, and only they can fault.
  Found read(uint64_t address, uint64_t length, Definedness& into, uint8_t* data);

  void post(const Record& record) { outbox_.post(record); }

 private:
  // Both within one shadow page. The second gives the states of its blocks, which are none if they
  // cannot be read, or nothing if the data cannot.
  Found read_page(uint64_t address, uint64_t end, std::span<uint64_t> undefined, uint8_t* data);
  std::optional<std::span<const uint64_t>> fetch(uint64_t address, uint64_t end, uint8_t* data);

  std::shared_ptr<Memory> memory_;
  const dma_exchange::Offer offer_;
  Outbox outbox_;

  // What entries of the directory last held, by their index modulo its size.
  uint64_t recent_pages_[256] = {};
};

}  // namespace runtime
