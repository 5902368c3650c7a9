// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/cq.h"

#include <bit>

#include "verbs-runtime/device/fabric.h"

namespace runtime {

using mlx4::Cqe;
using mlx4::CqRecord;

void Cq::check_entries(uint32_t entries) {
  require(entries >= 1 && entries <= kMaxCqEntries);
}

Cq::Cq(Fabric& fabric, std::shared_ptr<Doorbells> doorbells, const Setup& setup, QueueMemory place)
    : number(fabric.cqs, this),
      completion_events(setup.channel, setup.cookie),
      async_events(setup.async_file, setup.cookie),
      fabric_(fabric),
      doorbells_(std::move(doorbells)),
      place_(std::move(place)),
      timestamps_(setup.flags & IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION) {
  check_entries(setup.entries);
  require(!(setup.flags & ~IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION));
  size_ = std::bit_ceil(setup.entries + 1);
  require_pinnable(*place_.memory, place_.record, sizeof(CqRecord), false);
  hand_over_empty(place_.buffer, size_, 0);
}

Cq::~Cq() {
  doorbells_->unannounced.erase(this);
}

// Gives each slot the owner bit of the lap before the one that starts at `first`.
void Cq::hand_over_empty(uint64_t buffer, uint32_t size, uint32_t first) const {
  require_pinnable(*place_.memory, buffer, uint64_t{size} * sizeof(Cqe), true);
  std::vector<Cqe> block(std::min(size, 4096U));
  for (uint32_t done = 0; done < size; done += block.size()) {
    for (uint32_t slot = done; slot < done + block.size(); ++slot) {
      const uint32_t index = first + ((slot - first) & (size - 1));
      block[slot - done].owner_opcode = index & size ? 0 : Cqe::kOwner;
    }
    place_.memory->copy_out(buffer + done * sizeof(Cqe), block.data(), block.size() * sizeof(Cqe));
  }
}

void Cq::resize(uint32_t entries, uint64_t buffer) {
  check_entries(entries);
  const uint32_t size = std::bit_ceil(entries + 1);
  if (size == size_) return;
  CqRecord record{};
  require(!failed_ && read_record(record) && unconsumed() < std::min(size, size_));
  hand_over_empty(buffer, size, produced_ + 1);

  // The provider moves what lies before this mark to the new buffer, each entry up by one.
  const Cqe mark{.owner_opcode = static_cast<uint8_t>(Cqe::kResize | owner_bit(produced_))};
  place_.memory->store(place_.buffer + (produced_ & (size_ - 1)) * sizeof(Cqe), mark);
  ++produced_;
  for (uint64_t* through : {&through_any_, &through_solicited_}) {
    if (*through > consumed_) ++*through;
  }
  place_.buffer = buffer;
  size_ = size;
}

uint64_t Cq::widen(uint32_t count) const {
  return produced_ - ((produced_ - count) & kLow24);
}

bool Cq::read_record(CqRecord& record) {
  if (!place_.memory->read_steady(place_.record, record)) return false;
  consumed_ = widen(be32toh(record.consumed));
  return true;
}

void Cq::fail() {
  if (!std::exchange(failed_, true)) async_events.raise(kCqError);
}

bool Cq::add(Cqe entry, bool solicited) {
  CqRecord record{};
  if (!failed_ && unconsumed() >= size_ && (!read_record(record) || unconsumed() >= size_)) fail();
  if (failed_) return false;

  if (timestamps_) {
    const uint64_t time = now();
    entry.sl_lid = htobe32(time >> 16);
    entry.time_low[0] = time >> 8;
    entry.time_low[1] = time;
  }
  entry.owner_opcode |= owner_bit(produced_ + held_.size());
  if (held_.empty()) fabric_.publish_later(*this);
  held_.push_back(entry);
  through_any_ = produced_ + held_.size();
  if (solicited || entry.status != mlx4::Status::kOk) through_solicited_ = through_any_;
  return true;
}

void Cq::publish() {
  // The client reads in order, so only the first entry's owner byte has to land last.
  const uint32_t slot = produced_ & (size_ - 1);
  const size_t total = held_.size() * sizeof(Cqe);
  const size_t before_wrap = std::min(total, (size_ - slot) * sizeof(Cqe));
  const uint64_t first = place_.buffer + slot * sizeof(Cqe);
  const iovec ranges[] = {
      range(first, sizeof(Cqe) - 1), range(first + sizeof(Cqe), before_wrap - sizeof(Cqe)),
      range(place_.buffer, total - before_wrap), range(first + sizeof(Cqe) - 1, 1)};
  auto* bytes = reinterpret_cast<uint8_t*>(held_.data());
  std::rotate(bytes + sizeof(Cqe) - 1, bytes + sizeof(Cqe), bytes + total);
  const bool written = place_.memory->scatter(ranges, bytes, total) == total;
  produced_ += held_.size();
  held_.clear();
  if (written) {
    announce(true);
  } else {
    fail();
  }
}

void Cq::announce(bool just_published) {
  CqRecord record{};
  if (!completion_events.connected() || !read_record(record)) return;
  // The provider's sequence number moves on when it takes an event; until then arming does nothing.
  const uint32_t arm = be32toh(record.arm), sequence = (arm >> CqRecord::kSequenceShift) & 3;
  const uint64_t seen = just_published ? widen(arm) : std::max(widen(arm), consumed_);
  const bool due = (arm & CqRecord::kArmNext && through_any_ > seen) ||
                   (arm & CqRecord::kArmSolicited && through_solicited_ > seen);
  if (due && sequence != announced_sequence_) {
    announced_sequence_ = sequence;
    completion_events.raise();
  }
  if (through_any_ > consumed_) doorbells_->unannounced.insert(this);
}

}  // namespace runtime
