// One frame of the way to an error, in the form that a baseline keeps.
#pragma once

#include <cstdint>
#include <string>

#include "uverbs-report/log.h"

namespace report {

class Place {
 public:
  // "connect_qp (connect.c)" or, with no line numbers, "connect_qp (in app)".
  explicit Place(std::string text);
  explicit Place(const Frame& frame);

  const std::string& text() const { return text_; }
  bool has_source() const { return has_source_; }
  bool has_name() const { return function_ != "???"; }
  // However it was compiled.
  bool is_in_function_of(const Place& other) const;

  uint64_t line = 0;
  // The statement's checksum or, in a function with no name, the offset. Either may be unknown.
  std::string mark;

 private:
  std::string text_;
  std::string function_;
  std::string bare_function_;
  std::string file_;
  bool has_source_ = true;
};

}  // namespace report
