#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

#include "abi-model/cli/abi.h"

namespace abi_cli {
namespace {

template <typename Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

uint64_t number(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&die, name, &attribute), &value) == 0 ? value : 0;
}

// A flexible array has none.
uint64_t size_of(Dwarf_Die type) {
  Dwarf_Word size = 0;
  return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

bool is_aggregate(Dwarf_Die type) {
  return dwarf_tag(&type) == DW_TAG_structure_type || dwarf_tag(&type) == DW_TAG_union_type;
}

void add_members(Dwarf_Die aggregate, const std::string& prefix, uint64_t base,
                 StructFacts& facts) {
  for_each_child(aggregate, [&](Dwarf_Die member) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (dwarf_tag(&member) != DW_TAG_member ||
        dwarf_formref_die(dwarf_attr(&member, DW_AT_type, &attribute), &type) == nullptr ||
        dwarf_peel_type(&type, &type) != 0) {
      return;
    }
    const uint64_t offset = base + number(member, DW_AT_data_member_location) +
                            number(member, DW_AT_data_bit_offset) / 8;
    const char* name = dwarf_diename(&member);
    if (name != nullptr) facts.members[prefix + name] = {offset, size_of(type)};
    if (is_aggregate(type) && dwarf_diename(&type) == nullptr) {
      add_members(type, name != nullptr ? prefix + name + "." : prefix, offset, facts);
    }
  });
}

void add_declaration(Dwarf_Die die, Abi& abi) {
  const char* name = dwarf_diename(&die);
  if (dwarf_tag(&die) == DW_TAG_enumeration_type) {
    for_each_child(die, [&](Dwarf_Die enumerator) {
      abi.constants[dwarf_diename(&enumerator)] = number(enumerator, DW_AT_const_value);
      if (name != nullptr) abi.enums[dwarf_diename(&enumerator)] = name;
    });
  }
  const char* file = dwarf_decl_file(&die);
  if (is_aggregate(die) && name != nullptr && file != nullptr && std::strstr(file, "/rdma/")) {
    StructFacts facts{size_of(die), {}};
    add_members(die, "", 0, facts);
    abi.structs.emplace(name, facts);
  }
}

}  // namespace

Abi read_debug_info(const std::string& binary) {
  const int fd = open(binary.c_str(), O_RDONLY | O_CLOEXEC);
  Dwarf* dwarf = fd >= 0 ? dwarf_begin(fd, DWARF_C_READ) : nullptr;
  Abi abi;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  while (dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0) {
    for_each_child(root, [&](Dwarf_Die die) { add_declaration(die, abi); });
  }
  dwarf_end(dwarf);
  if (fd >= 0) close(fd);
  // An audit of nothing would pass.
  if (abi.structs.count("ib_uverbs_cmd_hdr") == 0) {
    throw std::runtime_error("the compiler's debug information has no struct ib_uverbs_cmd_hdr");
  }
  return abi;
}

}  // namespace abi_cli
