// SPDX-License-Identifier: GPL-2.0-or-later
// The shadow memory of a client that runs under the tool. It is read from outside, and changed only
// by telling the tool: it packs four bytes into one, and its pages are shared until written.
#pragma once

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

  void write(Caller&, uint64_t /*buffer*/, uint64_t /*count*/) override { outbox_.refill(); }

  // Adds the state of these bytes, as it will be once the tool has applied every record. What is
  // unaddressable, partly defined or out of reach counts as defined. False if any is unaddressable.
  bool read(uint64_t address, uint64_t length, Definedness& into);

  void post(const Record& record) { outbox_.post(record); }

 private:
  // Within one shadow page. Returns 0 unless some byte is unaddressable.
  uint64_t read_page(uint64_t address, uint64_t end, std::span<uint64_t> undefined);
  bool fetch(uint64_t address, std::span<uint64_t> states);

  std::shared_ptr<Memory> memory_;
  const dma_exchange::Offer offer_;
  Outbox outbox_;

  // What entries of the directory last held, by their index modulo its size.
  uint64_t recent_pages_[256] = {};
};

}  // namespace runtime
