#include "abi-model/cli/abi.h"
#include "abi-model/cli/declarations.h"
#include "abi-model/commands/catalog.h"

namespace abi_cli {
namespace {

// Where a layout lies in its struct. `dated` here and below: something around it has a `since`.
struct Position {
  std::string prefix;
  uint64_t offset = 0;
  bool dated = false;
};

void flatten(const Layout& layout, bool overlaid, Position at, StructFacts& facts) {
  for (const Member& member : layout.members) {
    const bool named = member.name[0] != '\0';
    const std::string path = at.prefix + member.name;
    at.dated |= member.is_appended;
    const bool dated = at.dated || member.release != nullptr;
    if (named) facts.members[path] = {at.offset, member.size};
    if (named && dated) facts.dated.insert(path);
    if (member.former != nullptr) facts.renamed[at.prefix + member.former] = path;
    const bool has_members = member.shape == Shape::Struct || member.shape == Shape::Union;
    // An unnamed alternative is a way to read the bytes, such as an address family's.
    if (has_members && member.layout->uapi == nullptr && (named || !overlaid)) {
      flatten(*member.layout, member.shape == Shape::Union,
              {named ? path + "." : path, at.offset, dated}, facts);
    }
    if (!overlaid) at.offset += member.size;
  }
}

class Collector {
 public:
  explicit Collector(Abi& abi) : abi_(abi) {}

  void add_layout(const Layout& layout, bool dated) {
    dated |= layout.since != nullptr;
    if (layout.uapi != nullptr && !abi_.structs.contains(layout.uapi)) {
      StructFacts facts{layout.size(), {}};
      flatten(layout, false, {"", 0, dated}, facts);
      abi_.structs.emplace(layout.uapi, facts);
    }
    for (const Member& member : layout.members) {
      dated |= member.is_appended;
      add_member(member, dated);
    }
  }

  void add_command(const Command& command, bool dated) {
    dated |= command.since != nullptr;
    add_number(uapi_name(command), command.opcode, dated);
    if (command.form == Form::Method) add_number(object_name(command), command.object, dated);
    add_layout(command.request, dated);
    add_layout(command.response, dated);
    for (const Response& response : command.responses) add_layout(response.layout, dated);
    add_attributes(command.prefix, command.attributes, dated);
    for_each_extension(command, [&](const DriverModel& driver, const MethodExtension& extension) {
      add_attributes(extension.prefix, extension.attributes, dated || driver.since != nullptr);
    });
  }

  void add_driver(const DriverModel& driver) {
    const bool dated = driver.since != nullptr;
    add_number(uapi_name(driver), static_cast<uint64_t>(driver.id), dated);
    add_symbols(driver.objects);
    for (const DriverData& data : driver.data) {
      add_layout(data.request, dated);
      add_layout(data.response, dated);
    }
  }

  void add_number(const std::string& name, uint64_t value, bool dated) {
    abi_.constants[name] = value;
    abi_.numbering.insert(name);
    if (!dated) abi_.undated.insert(name);
  }

  // An object is as old as its methods, and a driver as its model, whatever table names them.
  void date_symbols() {
    for (const std::string& name : undated_symbols_) {
      if (!abi_.numbering.contains(name)) abi_.undated.insert(name);
    }
  }

 private:
  void add_member(const Member& member, bool dated) {
    if (member.layout != nullptr) add_layout(*member.layout, dated || member.release != nullptr);
    add_symbols(member.symbols);
    for (const Term& term : member.condition) add_symbols(term.symbols.table);
  }

  void add_attributes(const char* prefix, List<Attribute> attributes, bool dated) {
    for (const Attribute& attribute : attributes) {
      add_number(uapi_name(prefix, attribute), attribute.id,
                 dated || attribute.member.release != nullptr);
      add_member(attribute.member, dated);
    }
  }

  void add_symbols(const Symbols* table) {
    if (table == nullptr) return;
    for (const Symbol& symbol : table->symbols) {
      const std::string name = std::string(table->prefix) + symbol.name;
      abi_.constants[name] = symbol.value;
      if (symbol.since == nullptr) undated_symbols_.insert(name);
    }
  }

  Abi& abi_;
  std::set<std::string> undated_symbols_;
};

}  // namespace

Abi modelled_abi() {
  Abi abi;
  Collector collector(abi);
  for (const Layout* header : framing_layouts()) collector.add_layout(*header, false);
  collector.add_number("UVERBS_ATTR_UHW_IN", kUhwIn, false);
  collector.add_number("UVERBS_ATTR_UHW_OUT", kUhwOut, false);
  for (const Command* command : all_commands()) {
    const DriverModel* driver = find_driver(command->driver);
    collector.add_command(*command, driver != nullptr && driver->since != nullptr);
  }
  for (const DriverModel* driver : driver_models()) collector.add_driver(*driver);
  collector.date_symbols();
  return abi;
}

}  // namespace abi_cli
