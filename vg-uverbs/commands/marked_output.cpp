#include "vg-uverbs/commands/marked_output.h"

namespace uverbscheck {
namespace {

constexpr UChar mark_byte = 0xa5;
// A byte can be written with the mark's value, so bytes are judged together with their neighbours.
constexpr SizeT word_size = 4;

template <typename Visit>
void for_each_undefined_word(Range buffer, Visit visit) {
  for (Range run = first_undefined_run(buffer); run.size;
       run = first_undefined_run(buffer.from(run.end()))) {
    for (Addr at = run.start; at < run.end();) {
      const Range word = run.overlap({at, word_size - (at - buffer.start) % word_size});
      visit(word);
      at = word.end();
    }
  }
}

bool holds_marks(Range word) {
  UChar bytes[word_size];
  if (!read_program(word.start, bytes, word.size)) return true;
  for (SizeT i = 0; i < word.size; ++i) {
    if (bytes[i] != mark_byte) return false;
  }
  return true;
}

}  // namespace

bool MarkedOutput::needs_marks(Range buffer) {
  return buffer.end() > buffer.start && first_undefined_run(buffer).size;
}

void MarkedOutput::mark(Range buffer) {
  buffer_ = buffer;
  before_ = static_cast<UChar*>(VG_(malloc)("uverbs.marks", buffer.size));
  // Where a mark could not be stored, the old value would pass for the kernel's work.
  if (!read_program(buffer.start, before_, buffer.size) ||
      !write_program(buffer.start, before_, buffer.size)) {
    buffer_ = {};
  }
  constexpr UChar marks[word_size] = {mark_byte, mark_byte, mark_byte, mark_byte};
  for_each_undefined_word(buffer_,
                          [&](Range word) { write_program(word.start, marks, word.size); });
}

void MarkedOutput::settle() {
  if (!before_) return;
  for_each_undefined_word(buffer_, [&](Range word) {
    if (holds_marks(word)) {
      write_program(word.start, before_ + (word.start - buffer_.start), word.size);
    } else {
      define_if_addressable(word);
    }
  });
  VG_(free)(before_);
  before_ = nullptr;
}

}  // namespace uverbscheck
