#include "uverbs-report/finding.h"

#include <algorithm>
#include <cctype>

#include "uverbs-report/text.h"

namespace report {
namespace {

// Valgrind reports an error once for its top frames, so the callers it shows are those that came
// first, and may differ between runs. Leaks are kept apart by whole stacks, and need their
// callers: the first frame is often an allocation wrapper.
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

// Without symbol versions, and without the suffixes of the compiler's specialised copies.
std::string_view stable_function(std::string_view function) {
  for (const char* suffix :
       {"@", " [clone ", ".constprop", ".isra", ".part", ".cold", ".lto_priv", ".llvm."}) {
    function = before(function, suffix);
  }
  return function.empty() ? "???" : function;
}

std::string stable_place(const Frame& frame) {
  const std::string_view file =
      frame.source.empty() ? before(base_name(frame.object), ".so.") : base_name(frame.source);
  return std::string(stable_function(frame.function)) + " (" + std::string(file) + ")";
}

// Without line numbers, the offset in the page is what all processes agree on.
std::string site_of(const Frame& frame) {
  if (frame.line) return ':' + std::to_string(frame.line);
  return '+' + std::to_string(frame.address % kPageSize);
}

// Splits "Syscall param uverbs(MODIFY_QP.dest.sl) points to ..." into command and field.
void set_group_and_title(Finding& finding) {
  constexpr std::string_view kPrefix = "Syscall param ";
  std::string_view text = finding.example.message;
  finding.group = finding.example.kind;
  finding.title = before(text, " in loss record ");
  if (!text.starts_with(kPrefix)) return;
  text.remove_prefix(kPrefix.size());
  const size_t open = text.find('(');
  const size_t close = text.find(") ");
  if (close == std::string_view::npos || open > close) return;

  finding.group = text.substr(0, open);
  std::string_view field = text.substr(open + 1, close - open - 1);
  if (finding.group == "uverbs" || finding.group == "rdma_cm") {
    const std::string_view command = before(field, ".");
    finding.group += '(' + std::string(command) + ')';
    if (command != field) field.remove_prefix(command.size() + 1);
  }
  finding.title = std::string(field) + std::string(text.substr(close + 1));
}

std::string describe_stack(const Stack& stack) {
  std::string text;
  for (const Frame& frame : stack) {
    text += (text.empty() ? "   at " : "   by ") + describe(frame) + '\n';
  }
  return text;
}

}  // namespace

Finding finding_of(const Error& error, const OwnCode& own_code) {
  Stack frames = own_code.frames(error.stack);
  frames.resize(std::min(frames.size(), error.is_leak() ? kLeakFrames : 1));

  Finding finding;
  finding.identity = {error.kind, stable_message(error), {}};
  finding.example = error;
  for (const Frame& frame : frames) {
    finding.identity.where.push_back(stable_place(frame));
    finding.site += site_of(frame);
  }
  if (!frames.empty()) finding.frame = frames.front();
  set_group_and_title(finding);
  return finding;
}

std::string describe(const Frame& frame) {
  const std::string function = frame.function.empty() ? "???" : frame.function;
  if (!frame.source.empty()) {
    return function + " (" + frame.source + (frame.line ? site_of(frame) : "") + ")";
  }
  return frame.object.empty() ? function : function + " (in " + frame.object + ")";
}

std::string describe(const Error& error) {
  std::string text = error.message + '\n' + describe_stack(error.stack);
  for (const Detail& detail : error.details) {
    text += ' ' + detail.text + '\n' + describe_stack(detail.stack);
  }
  return text;
}

std::string describe_spread(const Finding& finding) {
  const std::string times = counted(finding.occurrences, "time") + " in ";
  if (finding.logs.size() == 1) return times + finding.logs.front();
  return times + counted(finding.logs.size(), "log") + ", first in " + finding.logs.front();
}

}  // namespace report
