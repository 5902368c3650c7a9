// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/cable.h"

namespace runtime {

namespace {

// A step of SplitMix64. Unlike a generator of <random>, it can start anywhere in its sequence.
uint64_t scramble(uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

}  // namespace

double Cable::draw(const PacketName& packet) const {
  const uint64_t stream =
      uint64_t{packet.attempt} << 32 | uint64_t{packet.qpn} << 1 | (packet.is_answer ? 1 : 0);
  const uint64_t bits = scramble(scramble(scramble(seed_) ^ stream) ^ packet.ordinal);
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

void Cable::set_delay(Nanoseconds delay) {
  delay_ = delay;
  await_first();
}

bool Cable::carry(EventLoop& loop, uint64_t bytes, std::function<void()> arrive) {
  constexpr uint64_t kBookkeeping = 512;
  if (load_ >= kCapacity) return false;
  if (!timer_) timer_.emplace(loop);
  under_way_.push_back({now(), bytes + kBookkeeping, std::move(arrive)});
  load_ += under_way_.back().bytes;
  if (under_way_.size() == 1) await_first();
  return true;
}

void Cable::await_first() {
  if (!timer_ || under_way_.empty()) return;
  const Nanoseconds left = delay_ - (now() - under_way_.front().sent);
  timer_->start(std::max<Nanoseconds>(left, 0), [this] { deliver(); });
}

void Cable::deliver() {
  constexpr uint64_t kBytesAtOnce = 1 << 20;
  const Nanoseconds latest = now() - delay_;
  uint64_t moved = 0;
  do {
    const Load first = std::move(under_way_.front());
    under_way_.pop_front();
    load_ -= first.bytes;
    moved += first.bytes;
    first.arrive();
  } while (!under_way_.empty() && under_way_.front().sent <= latest && moved < kBytesAtOnce);
  await_first();
}

Losses::Run Losses::next_run(const Cable& cable, PacketName first, uint32_t count) {
  if (!cable.is_lossy()) return {count, Fate::kArrives};
  PacketName packet = first;
  for (uint32_t passed = 0; passed < count; ++passed, ++packet.ordinal) {
    const auto known = times_.find(packet.ordinal);
    packet.attempt = known == times_.end() ? 0 : known->second;
    if (!cable.loses(packet)) continue;
    if (passed != 0) return {passed, Fate::kArrives};
    ++times_[packet.ordinal];
    return {1, Fate::kLost};
  }
  return {count, Fate::kArrives};
}

}  // namespace runtime
