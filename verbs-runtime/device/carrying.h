// SPDX-License-Identifier: GPL-2.0-or-later
// Moves definedness along with data, for clients that run under the tool.
#pragma once

#include "verbs-runtime/device/spans.h"

namespace runtime {

// Both have the same length, and no empty span.
void carry_definedness(const Spans& from, const Spans& to);

// For the word of an atomic: a bit for each undefined byte. `peer` is the process at the other end.
uint8_t undefined_in_word(const Span& word, uint32_t peer);
void announce_word(const Spans& word, uint8_t undefined, uint32_t peer);

}  // namespace runtime
