// Tells the tool of a call to a library function, and of its return if that matters.
#pragma once

#include "vg-uverbs/contract/library_functions.h"
#include "vg-uverbs/preload/stand_in.h"

// The preload is also put into programs that have no C library.
extern "C" int* __errno_location() noexcept __attribute__((weak));

namespace uverbscheck {

using Word = unsigned long;

enum class Failure {
  ReturnsNull,
  // Some providers negate it, and some return -1 and set errno.
  ReturnsErrno,
  SetsErrno,
  // Or returns a negated errno.
  Counts,
  // Or returns one of getaddrinfo's codes.
  Resolves,
};

PART_OF_CALLER int current_errno() {
  const int error = __errno_location ? *__errno_location() : 0;
  return error > 0 ? error : no_errno;
}

PART_OF_CALLER int error_in(Word result, Failure failure) {
  if (failure == Failure::ReturnsNull) return result ? 0 : current_errno();
  const int code = static_cast<int>(result);
  if (code == 0 || (failure == Failure::Counts && code > 0)) return 0;
  if (failure == Failure::SetsErrno || code == -1) return current_errno();
  if (failure == Failure::Resolves) return no_errno;
  return code > 0 ? code : static_cast<int>(-result);
}

PART_OF_CALLER void enter_library(LibraryFunction function, LibraryFrame& frame) {
  tell_tool(PreloadRequest::LibraryEntered, function, &frame);
}

PART_OF_CALLER Word leave_library(LibraryFrame& frame, Word result, Failure failure) {
  const int error = error_in(result, failure);
  if (error || frame.is_awaited) tell_tool(PreloadRequest::LibraryReturned, &frame, error, result);
  frame.serial = 0;
  return result;
}

}  // namespace uverbscheck
