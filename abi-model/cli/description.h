// A command's declaration, flattened into the rows that `show` prints.
#pragma once

#include <optional>

#include "abi-model/cli/names.h"

namespace abi_cli {

// In the order of how much they demand of the program.
enum class Standing : uint8_t { Ignored, Depends, Used };

struct Row {
  std::string name;
  std::string within;  // the array entry, attribute or pointer target that `offset` counts from
  uint64_t offset = 0;
  std::optional<uint64_t> size;  // none if the request decides it
  Use use = Use::Used;
  Standing standing = Standing::Used;
  std::vector<std::string> conditions;  // all must hold; with a mask, those it leaves open
  std::vector<std::string> exceptions;  // "only if the driver is not ..."
  std::string limit;                    // the member that says how much of it is used
  uint64_t written_through = 0;         // bytes, if it points to an output
  std::string source;
  std::optional<uint16_t> attribute;
  const char* since = nullptr;
  const char* ruled_out_by = "mask";  // or "driver", if that is why it is ignored
};

struct Section {
  Direction direction = Direction::In;
  std::string driver;
  std::string uapi;
  std::string condition;
  std::string note;
  uint64_t size = 0;
  const char* since = nullptr;
  std::vector<Row> rows = {};
};

struct Mask {
  std::string member;
  const Symbols* table = nullptr;
  uint64_t value = 0;
};

struct Description {
  const Command* command = nullptr;
  std::optional<Mask> mask;
  const DriverModel* driver = nullptr;  // the only one that is wanted
  std::vector<Section> sections;
};

// Throws std::runtime_error if the command has no mask, or the text is not one.
Mask mask_for(const Command& command, const std::string& text);

Description describe(const Command& command, const std::optional<Mask>& mask = {},
                     const DriverModel* only = nullptr);

// "always", "must be zero", "if attr_mask has IBV_QP_AV"
std::string when_text(const Row& row, Direction direction);

// A character for each byte of the struct: U used, ? it depends, . ignored.
std::string byte_map(const Section& section);

}  // namespace abi_cli
