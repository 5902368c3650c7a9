// Prints the declarations of abi-model/library/ as assertions about the libraries' headers, for
// test_declarations.py to compile. Comments give the names that they expect of the commands.
#include <cstdio>
#include <set>
#include <string>

#include "abi-model/library/function.h"

using namespace abi_model;

namespace {

std::set<const void*> g_seen;

void assert_symbols(const Condition& condition) {
  for (const Term& term : condition) {
    const Symbols* table = term.symbols.table;
    if (table == nullptr || *table->prefix == '\0') continue;
    for (uint32_t i = 0; i < table->symbols.size(); ++i) {
      const Symbol& symbol = table->symbols.begin()[i];
      if ((term.symbols.positions >> i & 1) == 0) continue;
      printf("CONSTANT(%s%s, %u)\n", table->prefix, symbol.name, symbol.value);
    }
  }
}

void assert_members(const char* tag, const Layout& layout, uint32_t offset) {
  for (const Member& member : layout.members) {
    if (member.hidden && member.shape == Shape::Struct) {
      assert_members(tag, *member.layout, offset);
    } else if (!member.hidden && member.size != 0) {
      printf("MEMBER(%s, %s, %u, %u)\n", tag, member.name, offset, member.size);
    }
    offset += member.size;
  }
}

void visit(const Member& member) {
  assert_symbols(member.condition);
  if (member.fields != nullptr) printf("// sent as %s\n", member.fields);
  const Layout* layout = member.layout;
  if (layout == nullptr || !g_seen.insert(layout).second) return;
  if (layout->uapi != nullptr) {
    printf("STRUCT(%s, %u)\n", layout->uapi, layout->size());
    assert_members(layout->uapi, *layout, 0);
  }
  for (const Member& inner : layout->members) visit(inner);
}

}  // namespace

int main() {
  for (const auto& list : {library::kVerbsFunctions, library::kCmFunctions}) {
    for (const library::Function& function : list) {
      if (function.own_commands != nullptr) printf("// sends %s\n", function.own_commands);
      int index = 0;
      for (const Member& argument : function.arguments) {
        const Layout* target = argument.layout;
        printf("ARGUMENT(%s, %d, %u)\n", function.symbol, index, argument.size);
        if (target != nullptr && target->uapi != nullptr) {
          printf("TARGET(%s, %d, %s)\n", function.symbol, index, target->uapi);
        }
        visit(argument);
        ++index;
      }
    }
  }
}
