// The functions of libibverbs and librdmacm as data: what each does with its arguments, and with
// the structs behind them. Names are those of the libraries' headers.
#pragma once

#include "abi-model/declare/command.h"

namespace abi_model::library {

// What the first argument points to, and so which facts the conditions can ask for.
enum class Receiver : uint8_t {
  Other,
  Context,
  Object,  // a PD, a CQ or the like, which begins with its context
  Qp,
  CmId,
};

struct Function {
  const char* symbol;  // or the member of the context that an inline function calls
  Receiver receiver;
  std::initializer_list<Member> arguments;
  // The commands that do its work, if it sends others on the way. With spaces between.
  const char* own_commands = nullptr;
};

extern const List<Function> kVerbsFunctions;
extern const List<Function> kCmFunctions;

inline constexpr Symbols kLinkLayer{"", Symbols::Values, {{"InfiniBand", 1}, {"Ethernet", 2}}};

// A pointer whose target is the library's own, or is only written.
constexpr Member pointer(const char* name) {
  return u64(name).hex();
}
constexpr Member cookie(const char* name) {
  return pointer(name).cookie();
}
constexpr Member padding(uint32_t size) {
  return bytes("", size).unread();
}
// A null pointer has no target.
constexpr Member pointer_to(const char* name, const Layout& target) {
  return pointer_in(name, target, {Amount::Fixed, target.size()});
}

inline constexpr Layout kBytes{nullptr, {opaque("").copied()}};
inline constexpr Layout kCharacters{nullptr, {opaque("")}};

constexpr Member pointer_to_bytes(const char* name, Operand length) {
  return pointer_in(name, kBytes, times(length, 1));
}
constexpr Member string(const char* name) {
  return pointer_to(name, kCharacters).with(&Member::is_string, true);
}

}  // namespace abi_model::library
