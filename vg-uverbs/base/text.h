// Text for reports.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// A line built with printf formats. What does not fit is dropped.
class Line {
 public:
  Line() { text_[0] = '\0'; }
  Line& add(const char* format, ...) PRINTF_CHECK(2, 3);
  const char* c_str() const { return text_; }

 private:
  char text_[640];
};

// Prints one indented line and, if there is one, its stack; as <auxwhat> under --xml.
void print_note(const char* text, ExeContext* stack = nullptr);

// "EINVAL", or the number.
void add_errno_name(Line& line, int error);

template <SizeT count>
void add_name_or_number(Line& line, const char* const (&names)[count], UInt value) {
  if (value < count && names[value]) {
    line.add("%s", names[value]);
  } else {
    line.add("%u", value);
  }
}

}  // namespace uverbscheck
