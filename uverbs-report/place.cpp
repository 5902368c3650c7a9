#include "uverbs-report/place.h"

#include "uverbs-report/identity.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

// Where the last bracketed part of `text` opens, or npos.
size_t last_opening(std::string_view text, char open, char close) {
  int depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    if (text[at] == close) depth++;
    if (text[at] == open && --depth == 0) return at;
  }
  return std::string_view::npos;
}

bool has_parameters(std::string_view function) {
  return contains(function, ")") && !function.ends_with("operator()") && !function.ends_with('>');
}

// Valgrind calls "int net::Link::open<char>(int) const" just "open<char>" where it was inlined.
std::string bare_name(std::string_view name) {
  if (has_parameters(name)) name = name.substr(0, last_opening(name, '(', ')'));
  if (name.ends_with('>')) name = name.substr(0, last_opening(name, '<', '>'));
  while (name.ends_with(']') && contains(name, "[abi:")) name = name.substr(0, name.rfind("[abi:"));
  name = trimmed(name);
  return std::string(name.substr(name.find_last_of(": ") + 1));
}

}  // namespace

Place::Place(std::string text) : text_(std::move(text)) {
  const size_t open = text_.ends_with(')') ? last_opening(text_, '(', ')') : std::string::npos;
  function_ = trimmed(std::string_view(text_).substr(0, open));
  bare_function_ = bare_name(function_);
  if (open != std::string::npos) file_ = text_.substr(open + 1);
  has_source_ = !file_.starts_with("in ");
}

Place::Place(const Frame& frame)
    : Place(std::string(stable_function(frame.function)) + (frame.source.empty() ? " (in " : " (") +
            std::string(stable_file(frame)) + ")") {
  line = frame.line;
}

bool Place::is_in_function_of(const Place& other) const {
  if (has_source_ == other.has_source_ && file_ != other.file_) return false;
  if (!has_name() || !other.has_name()) return function_ == other.function_ && mark == other.mark;
  // Link-time optimisation can lose the name.
  if (function_ == "UnknownInlinedFun" || other.function_ == "UnknownInlinedFun") {
    return mark.empty() || other.mark.empty() ? line == other.line : mark == other.mark;
  }
  // Two whole signatures tell overloads and namespaces apart.
  if (has_parameters(function_) && has_parameters(other.function_)) {
    return function_ == other.function_;
  }
  return bare_function_ == other.bare_function_;
}

}  // namespace report
