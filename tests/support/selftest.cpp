// Cases for test_runner.py, which runs them under Memcheck. Those named bad_* must be judged wrong.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/support/cases.h"
#include "tests/support/shadow.h"

using namespace support;

static void write_undefined_byte() {
  int ends[2];
  CHECK(pipe(ends) == 0);
  const char byte = 0;
  poison(byte);
  CHECK_EQ(write(ends[1], &byte, 1), 1);
}

CASE(good_silent) {
  CHECK_EQ(error_count(), 0);
}

CASE(good_reported) {
  expect_report("write(buf)", "is on thread 1's stack");
  write_undefined_byte();
}

CASE(good_reported_in_a_child) {
  expect_error("write(buf)");
  if (fork() == 0) {
    write_undefined_byte();
    _exit(0);
  }
  wait(nullptr);
}

CASE(good_shadow) {
  char bytes[8] = {};
  poison(Bytes(bytes).from(3));
  forbid(Bytes(bytes).from(7));
  CHECK_EQ(shadow_of(bytes), "3 defined, 4 undefined, 1 unaddressable");
  CHECK(!is_defined(bytes) && !is_undefined(bytes));
  define(bytes);
  CHECK(is_defined(bytes));
}

CASE(bad_unexpected) {
  write_undefined_byte();
}

CASE(bad_missing) {
  expect_report("write(buf)");
}

CASE(bad_fault) {
  expect_report("write(buf)", Fault::unaddressable);
  write_undefined_byte();
}

CASE(bad_text) {
  expect_report("write(buf)", "inside a block");
  write_undefined_byte();
}

CASE(bad_log) {
  expect_log("no such line");
}

CASE(bad_check) {
  CHECK_EQ(1 + 1, 3);
}

CASE(bad_crash) {
  abort();
}

CASE(hang) {
  pause();
}
