#include "abi-model/walker.h"

namespace abi_model {
namespace {

Text& write_number(Text& out, uint64_t value, unsigned radix) {
  char digits[21] = {};
  char* first = digits + sizeof digits - 1;
  do {
    *--first = "0123456789abcdef"[value % radix];
    value /= radix;
  } while (value != 0);
  return out << first;
}

}  // namespace

Text& Text::operator<<(const char* text) {
  while (*text != '\0' && length_ + 1 < sizeof text_) text_[length_++] = *text++;
  return *this;
}

Text& Text::decimal(uint64_t value) {
  return write_number(*this, value, 10);
}

Text& Text::hex(uint64_t value) {
  return write_number(*this << "0x", value, 16);
}

}  // namespace abi_model
