// A test program made of cases. Each case runs in a child of one process, so Valgrind starts once.
// A case states the errors that it expects, and tests/support/verdict.py holds its log against
// them: a case that expects nothing must be silent.
#pragma once

#include <functional>
#include <string>
#include <type_traits>

namespace support {

using Body = std::function<void()>;

void add_case(std::string name, Body body);

// Runs once before the first fork, with errors off. What it loads and what Valgrind translates for
// it is inherited by every case.
void add_warm_up(Body body);

enum class Fault { uninitialised, unaddressable };

// Expects "Syscall param NAME points to FAULT byte(s)", with `text` somewhere in the report.
void expect_report(const std::string& name, const std::string& text = "");
void expect_report(const std::string& name, Fault fault, const std::string& text = "");

// Expects any other error, by a part of its first line.
void expect_error(const std::string& first_line, const std::string& text = "");

// Expects `text` anywhere in the case's log, or nowhere in it.
void expect_log(const std::string& text);
void expect_not_in_log(const std::string& text);

// For a child that dies before fork returns. Other children's logs count by themselves.
void include_log_of(int pid);

// Errors raised so far, repeats included.
unsigned error_count();

[[noreturn]] void fail(const std::string& why);
void fail_later(const std::string& why);  // The case goes on, to show what else is wrong.
[[noreturn]] void skip(const std::string& why);

namespace detail {

struct AtStart {
  explicit AtStart(void (*action)()) { action(); }
};

[[noreturn]] void check_failed(const char* file, int line, const std::string& what);

template <class T>
std::string describe(const T& value) {
  if constexpr (std::is_convertible_v<T, std::string>) {
    return value;
  } else if constexpr (std::is_pointer_v<T>) {
    return std::to_string(reinterpret_cast<unsigned long>(value));
  } else {
    return std::to_string(static_cast<long long>(value));
  }
}

template <class A, class B>
void check_equal(const A& a, const B& b, const char* file, int line, const char* text) {
  if (describe(a) != describe(b)) {
    check_failed(file, line, std::string(text) + ": " + describe(a) + " != " + describe(b));
  }
}

}  // namespace detail
}  // namespace support

// A block that runs before main, to call add_case in a loop.
#define CASES(group)                                                     \
  static void add_##group();                                             \
  static const ::support::detail::AtStart at_start_##group(add_##group); \
  static void add_##group()

#define CASE(name)                           \
  static void case_##name();                 \
  CASES(case_##name) {                       \
    ::support::add_case(#name, case_##name); \
  }                                          \
  static void case_##name()

#define CHECK(condition) \
  ((condition) ? void() : ::support::detail::check_failed(__FILE__, __LINE__, #condition))

// For integers, enumerators, pointers and strings.
#define CHECK_EQ(a, b) ::support::detail::check_equal(a, b, __FILE__, __LINE__, #a " == " #b)
