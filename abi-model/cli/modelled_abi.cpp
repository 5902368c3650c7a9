#include <set>

#include "abi-model/cli/abi.h"
#include "abi-model/cli/declarations.h"
#include "abi-model/commands/catalog.h"

namespace abi_cli {
namespace {

void flatten(const Layout& layout, bool overlaid, const std::string& prefix, uint64_t offset,
             StructFacts& facts) {
  for (const Member& member : layout.members) {
    const bool named = member.name[0] != '\0';
    if (named) facts.members[prefix + member.name] = {offset, member.size};
    const bool has_members = member.shape == Shape::Struct || member.shape == Shape::Union;
    // An unnamed alternative is a way to read the bytes, such as an address family's.
    if (has_members && member.layout->uapi == nullptr && (named || !overlaid)) {
      flatten(*member.layout, member.shape == Shape::Union,
              named ? prefix + member.name + "." : prefix, offset, facts);
    }
    if (!overlaid) offset += member.size;
  }
}

class Collector {
 public:
  explicit Collector(Abi& abi) : abi_(abi) {}

  void add_layout(const Layout& layout) {
    if (layout.uapi == nullptr || !seen_.insert(layout.members.begin()).second) return;
    StructFacts facts{layout.size(), {}};
    flatten(layout, false, "", 0, facts);
    abi_.structs.emplace(layout.uapi, facts);
  }

  void add_members(List<Member> members) {
    for_each_member(members, [&](const Member& member) {
      if (member.layout != nullptr) add_layout(*member.layout);
      add_symbols(member.symbols);
      for (const Term& term : member.condition) add_symbols(term.symbols.table);
    });
  }

  void add_symbols(const Symbols* table) {
    if (table == nullptr) return;
    for (const Symbol& symbol : table->symbols) {
      abi_.constants[std::string(table->prefix) + symbol.name] = symbol.value;
    }
  }

 private:
  Abi& abi_;
  std::set<const Member*> seen_;
};

}  // namespace

Abi modelled_abi() {
  Abi abi;
  Collector collector(abi);
  for (const Layout* layout : outermost_layouts()) {
    collector.add_layout(*layout);
    collector.add_members(layout->members);
  }
  for (const auto& [enumerator, attribute] : all_attributes()) {
    abi.constants[enumerator] = attribute->id;
    collector.add_members(List<Member>(&attribute->member));
  }
  for (const Command* command : all_commands())
    abi.constants[uapi_name(*command)] = command->opcode;
  abi.constants["UVERBS_ATTR_UHW_IN"] = kUhwIn;
  abi.constants["UVERBS_ATTR_UHW_OUT"] = kUhwOut;
  for (const DriverModel* driver : driver_models()) {
    abi.constants["RDMA_DRIVER_" + upper(driver->name)] = static_cast<uint64_t>(driver->id);
    collector.add_symbols(driver->objects);
  }
  return abi;
}

}  // namespace abi_cli
