// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers, with their units. All take one of Words' words, and throw std::invalid_argument.
#pragma once

#include <string_view>

#include "verbs-runtime/base/event_loop.h"
#include "verbs-runtime/wire/addresses.h"

namespace runtime::lab {

// Of time, size or probability.
bool is_unit(std::string_view word);

// Decimal, or hexadecimal after 0x. `what` names it: "the seed".
uint64_t parse_number(std::string_view word, const char* what, uint64_t least, uint64_t most);
Nanoseconds parse_duration(std::string_view word);
// "5%" or "0.05".
double parse_probability(std::string_view word);
// In bytes. Units are powers of 1024.
uint64_t parse_size(std::string_view word);
// As IPv6 writes an address, or an IPv4 address.
Gid parse_gid(const std::string& word);

bool is_errno_name(std::string_view word);
// By name or by number.
int parse_errno(std::string_view word);

}  // namespace runtime::lab
