// SPDX-License-Identifier: GPL-2.0-or-later
// Moves definedness along with data, for clients that run under the tool.
#pragma once

#include "verbs-runtime/device/spans.h"
#include "verbs-runtime/shadow/definedness.h"

namespace runtime {

bool concerns_a_tool(const Spans& from, const Spans& to);

// As fetch(), and tells the owners of `to` what is coming. That must precede the data, which they
// may be watching. Both lists have the same length, and no empty span.
bool fetch_and_announce(const Spans& from, uint8_t* into, const Spans& to);

// The same in two steps, for data that is placed later.
struct SentStretch {
  Stretch stretch;
  uint32_t sender;
};
using Provenance = std::vector<SentStretch>;
bool fetch_with_provenance(const Spans& from, uint8_t* into, uint32_t reader, Provenance& found);
// For as many bytes from `offset` on as `to` holds.
void announce_part(const Provenance& whole, uint64_t offset, const Spans& to);

// For the word of an atomic: a bit for each undefined byte. `peer` is the process at the other end.
uint8_t undefined_in_word(const Span& word, uint32_t peer);
void announce_word(const Spans& word, uint8_t undefined, uint32_t peer);

}  // namespace runtime
