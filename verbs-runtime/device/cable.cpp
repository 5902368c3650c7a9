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

}  // namespace runtime
