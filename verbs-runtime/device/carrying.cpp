// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/carrying.h"

#include <bit>

#include "verbs-runtime/device/keys.h"
#include "verbs-runtime/shadow/shadow.h"

namespace runtime {

namespace {

Shadow* shadow_of(const Span& span) {
  return span.memory ? span.memory->shadow : nullptr;
}

bool is_remote_source(const Span& span) {
  return span.access == kRemoteRead || span.access == kRemoteAtomic;
}

// Also fetches the bytes, unless `data` is null. Empty on a fault.
Definedness definedness_of(const Span& span, uint32_t peer, uint8_t* data) {
  Shadow* shadow = shadow_of(span);
  if (data && (!shadow || span.held) && !fetch({&span, 1}, std::exchange(data, nullptr))) return {};
  if (!shadow) return {{span.length, 0}};
  Definedness stretches;
  const Shadow::Found found = shadow->read(span.address, span.length, stretches, data);
  if (found == Shadow::Found::kUnaddressable && is_remote_source(span)) {
    shadow->post({span.address, span.length, 0, peer, span.region,
                  span.access == kRemoteRead ? Record::kRemoteRead : Record::kRemoteAtomic});
  }
  return stretches;
}

// Tells the owners of a scatter list what is about to arrive along it.
class Announcer {
 public:
  explicit Announcer(const Spans& to) : next_(to.begin()) {}

  void announce(Stretch rest, uint32_t sender) {
    while (rest.length != 0) {
      if (room_.length == 0) room_ = *next_++;
      const uint64_t part = std::min(rest.length, room_.length);
      if (Shadow* shadow = shadow_of(room_)) {
        shadow->post({room_.address, part, std::rotl(rest.undefined, room_.address % 64), sender,
                      room_.region,
                      room_.access == kRemoteWrite ? Record::kRemoteWrite : Record::kDelivery});
      }
      room_.address += part;
      room_.length -= part;
      rest = {rest.length - part, std::rotr(rest.undefined, part % 64)};
    }
  }

 private:
  Spans::const_iterator next_;
  Span room_{};
};

}  // namespace

bool concerns_a_tool(const Spans& from, const Spans& to) {
  const auto may_be_reported = [](const Span& span) {
    return shadow_of(span) && is_remote_source(span);
  };
  return std::ranges::any_of(to, shadow_of) || std::ranges::any_of(from, may_be_reported);
}

bool fetch_and_announce(const Spans& from, uint8_t* into, const Spans& to) {
  // All is read before anything is announced, as the data is, for the two may overlap.
  std::vector<Definedness> sources;
  sources.reserve(from.size());
  for (const Span& span : from) {
    sources.push_back(definedness_of(span, to[0].memory->process(), into));
    if (sources.back().empty()) return false;
    into += span.length;
  }

  Announcer announcer(to);
  for (size_t index = 0; index < from.size(); ++index) {
    const uint32_t sender = from[index].memory ? from[index].memory->process() : 0;
    for (const Stretch& stretch : sources[index]) announcer.announce(stretch, sender);
  }
  return true;
}

bool fetch_with_provenance(const Spans& from, uint8_t* into, uint32_t reader, Provenance& found) {
  for (const Span& span : from) {
    if (span.length == 0) continue;
    const Definedness stretches = definedness_of(span, reader, into);
    if (stretches.empty()) return false;
    for (const Stretch& stretch : stretches)
      found.push_back({stretch, span.memory ? span.memory->process() : 0});
    into += span.length;
  }
  return true;
}

void announce_part(const Provenance& whole, uint64_t offset, const Spans& to) {
  Announcer announcer(to);
  uint64_t wanted = length_of(to);
  for (const auto& [stretch, sender] : whole) {
    const uint64_t skipped = std::min(offset, stretch.length);
    const uint64_t length = std::min(wanted, stretch.length - skipped);
    announcer.announce({length, std::rotr(stretch.undefined, skipped % 64)}, sender);
    offset -= skipped;
    wanted -= length;
  }
}

uint8_t undefined_in_word(const Span& word, uint32_t peer) {
  return definedness_of(word, peer, nullptr)[0].undefined;
}

void announce_word(const Spans& word, uint8_t undefined, uint32_t peer) {
  constexpr uint64_t kInEveryByte = 0x0101010101010101;
  Announcer(word).announce({sizeof(uint64_t), undefined * kInEveryByte}, peer);
}

}  // namespace runtime
