#include "uverbs-report/identity.h"

#include <algorithm>
#include <cctype>

#include "uverbs-report/text.h"

namespace report {
namespace {

constexpr size_t kLeakFrames = 3;
constexpr uint64_t kPageSize = 4096;

bool is_word_character(unsigned char character) {
  return std::isalnum(character) || character == '_';
}

// "memcpy(0x4a2, 0x4a6, 1,024)" becomes "memcpy(N, N, N)". The size of an access stays.
std::string without_numbers(std::string_view message) {
  const auto is_digit_at = [&](size_t at) {
    return at < message.size() && std::isdigit(static_cast<unsigned char>(message[at]));
  };
  std::string result;
  for (size_t at = 0; at < message.size();) {
    const bool starts_word = result.empty() || !is_word_character(result.back());
    if (!is_digit_at(at) || !starts_word || result.ends_with("of size ")) {
      result += message[at++];
      continue;
    }
    result += 'N';
    while (at < message.size() &&
           (is_word_character(message[at]) || (message[at] == ',' && is_digit_at(at + 1)))) {
      at++;
    }
  }
  return result;
}

std::string stable_message(const Error& error) {
  if (error.is_leak()) return "";
  if (error.kind == "SyscallParam") return error.message;
  // After the colon comes the path of the open file, often a temporary one.
  if (error.kind.starts_with("Fd")) return without_numbers(before(error.message, ": "));
  return without_numbers(error.message);
}

}  // namespace

Stack leading_frames(const Error& error, Stack own_frames) {
  own_frames.resize(std::min(own_frames.size(), error.is_leak() ? kLeakFrames : 1));
  return own_frames;
}

Identity identity_of(const Error& error, const Stack& frames) {
  Identity identity{error.kind, stable_message(error), {}};
  for (const Frame& frame : frames) {
    identity.where.push_back(std::string(stable_function(frame.function)) + " (" +
                             std::string(stable_file(frame)) + ")");
  }
  return identity;
}

// Without line numbers, the offset in the page is what all processes agree on.
std::string site_of(const Frame& frame) {
  if (frame.line) return ':' + std::to_string(frame.line);
  return '+' + std::to_string(frame.address % kPageSize);
}

std::string site_of(const Stack& frames) {
  std::string site;
  for (const Frame& frame : frames) site += site_of(frame);
  return site;
}

std::string_view stable_function(std::string_view function) {
  for (const char* suffix :
       {"@", " [clone ", ".constprop", ".isra", ".part", ".cold", ".lto_priv", ".llvm."}) {
    function = before(function, suffix);
  }
  return function.empty() ? "???" : function;
}

std::string_view stable_file(const Frame& frame) {
  return frame.source.empty() ? before(base_name(frame.object), ".so.") : base_name(frame.source);
}

}  // namespace report
