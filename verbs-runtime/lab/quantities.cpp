// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/lab/quantities.h"

#include <arpa/inet.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "verbs-runtime/lab/words.h"

namespace runtime::lab {

namespace {

struct Unit {
  std::string_view name;
  uint64_t size;
};

constexpr Unit kTimeUnits[] = {{"ns", 1},
                               {"nsec", 1},
                               {"us", kMicrosecond},
                               {"usec", kMicrosecond},
                               {"ms", kMillisecond},
                               {"msec", kMillisecond},
                               {"s", kSecond},
                               {"sec", kSecond}};

const Unit* find_time_unit(std::string_view name) {
  const Unit* found = std::ranges::find(kTimeUnits, name, &Unit::name);
  return found == std::end(kTimeUnits) ? nullptr : found;
}

// "k", "kb" and "kib" are all the same.
std::optional<uint64_t> size_unit(std::string_view name) {
  if (name.empty() || name == "b") return 1;
  const size_t rank = std::string_view("kmgt").find(name[0]);
  name.remove_prefix(1);
  if (rank == std::string_view::npos || !(name.empty() || name == "b" || name == "ib"))
    return std::nullopt;
  return uint64_t{1} << 10 * (rank + 1);
}

template <class Number, class... Format>
std::errc read_whole(std::string_view text, Number& number, Format... format) {
  const char* const first = text.data();
  const auto [end, error] = std::from_chars(first, first + text.size(), number, format...);
  return end == first + text.size() ? error : std::errc::invalid_argument;
}

struct Quantity {
  double number;
  std::string_view unit;
};

Quantity split(std::string_view word) {
  if (word.starts_with('-')) reject("{} is negative", in_quotes(word));
  const auto unit = std::ranges::find_if_not(word.rbegin(), word.rend(), [](unsigned char letter) {
                      return std::isalpha(letter) || letter == '%';
                    }).base();
  std::string digits(word.begin(), unit);
  if (const size_t comma = digits.find(','); comma != std::string::npos) {
    if (comma != 0 && digits[0] != '0' && digits.size() - comma == sizeof ",000" - 1)
      reject("the comma in {} could mark thousands or decimals", in_quotes(word));
    digits[comma] = '.';
  }
  double number = 0;
  if (read_whole(digits, number) != std::errc{} || !std::isfinite(number))
    reject("{} is not a number", in_quotes(word));
  return {number, {unit, word.end()}};
}

// From here on they are the kernel's own, and some would restart the call.
constexpr int kFirstInternalErrno = 512;

// 0 if there is none.
int errno_named(std::string_view word) {
  if (word == "enotsup") return ENOTSUP;
  if (word == "ewouldblock") return EWOULDBLOCK;
  if (word == "edeadlock") return EDEADLOCK;
  for (int error = 1; error < kFirstInternalErrno; ++error) {
    const char* name = strerrorname_np(error);
    if (name && std::strlen(name) == word.size() &&
        strncasecmp(name, word.data(), word.size()) == 0)
      return error;
  }
  return 0;
}

}  // namespace

bool is_unit(std::string_view word) {
  return word == "%" || find_time_unit(word) || size_unit(word);
}

uint64_t parse_number(std::string_view word, const char* what, uint64_t least, uint64_t most) {
  const bool is_hexadecimal = word.starts_with("0x");
  uint64_t number = 0;
  const std::errc error =
      is_hexadecimal ? read_whole(word.substr(2), number, 16) : read_whole(word, number, 10);
  if (error == std::errc::invalid_argument)
    reject("{} is {}, and must be a whole number, decimal or with 0x", what, in_quotes(word));
  if (error != std::errc{} || number < least || number > most)
    reject("{} is {}, and must be from {} to {}", what, in_quotes(word), least, most);
  return number;
}

Nanoseconds parse_duration(std::string_view word) {
  constexpr Nanoseconds kLongest = 3600 * kSecond;
  const auto [number, name] = split(word);
  if (number == 0 && name.empty()) return 0;
  const Unit* unit = find_time_unit(name);
  if (!unit) reject("{} needs one of the units ns, us, ms and s", in_quotes(word));
  const double duration = number * static_cast<double>(unit->size);
  if (duration > kLongest) reject("{} is more than an hour", in_quotes(word));
  return std::llround(duration);
}

double parse_probability(std::string_view word) {
  const auto [number, unit] = split(word);
  if (unit.empty()) {
    if (number >= 1)
      reject("{} is no fraction below 1, and a percentage needs its %", in_quotes(word));
    return number;
  }
  if (unit != "%") reject("{} is neither a percentage nor a fraction", in_quotes(word));
  if (number > 100) reject("{} is more than 100%", in_quotes(word));
  return number / 100;
}

uint64_t parse_size(std::string_view word) {
  if (word.starts_with("0x")) return parse_number(word, "the size", 0, UINT64_MAX);
  const auto [number, name] = split(word);
  const std::optional<uint64_t> unit = size_unit(name);
  if (!unit) reject("{} has none of the units K, M, G and T", in_quotes(word));
  if (*unit == 1)
    return parse_number(word.substr(0, word.size() - name.size()), "the size", 0, UINT64_MAX);
  const double bytes = number * static_cast<double>(*unit);
  if (bytes >= 0x1p64) reject("{} does not fit 64 bits", in_quotes(word));
  return static_cast<uint64_t>(bytes);
}

Gid parse_gid(const std::string& word) {
  uint8_t bytes[sizeof(Gid)];
  if (inet_pton(AF_INET, word.c_str(), bytes) == 1) return Gid::from_ipv4(bytes);
  if (inet_pton(AF_INET6, word.c_str(), bytes) == 1) return Gid::from(bytes);
  reject("{} is no GID, such as fe80::1 or 127.0.0.2", in_quotes(word));
}

bool is_errno_name(std::string_view word) {
  return errno_named(word) != 0;
}

int parse_errno(std::string_view word) {
  // As the kernel's source writes them.
  if (word.starts_with('-')) word.remove_prefix(1);
  if (starts_with_digit(word))
    return static_cast<int>(parse_number(word, "the errno", 1, kFirstInternalErrno - 1));
  if (!is_errno_name(word)) reject("{} is not the name of an errno", in_quotes(word));
  return errno_named(word);
}

}  // namespace runtime::lab
