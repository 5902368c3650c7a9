#include <algorithm>

#include "abi-model/cli/output.h"
#include "abi-model/walk/scoped_field.h"

namespace abi_cli {
namespace {

using Table = std::vector<std::vector<std::string>>;

// A long cell pushes the rest of its line along, instead of widening the column for all.
std::string aligned(const Table& table, size_t numeric_columns, const char* indent) {
  constexpr size_t kWidest = 64;
  std::vector<size_t> widths(table.front().size());
  for (const auto& line : table) {
    for (size_t i = 0; i < line.size(); ++i) {
      if (line[i].size() <= kWidest) widths[i] = std::max(widths[i], line[i].size());
    }
  }
  std::string text;
  for (const auto& line : table) {
    text += indent;
    for (size_t i = 0; i + 1 < line.size(); ++i) {
      const std::string gap(widths[i] - std::min(widths[i], line[i].size()), ' ');
      text += (i < numeric_columns ? gap + line[i] : line[i] + gap) + "  ";
    }
    text += line.back() + "\n";
  }
  return text;
}

std::string id_text(uint16_t id) {
  Text text;
  return (id >= kUhwIn ? text.hex(id) : text.decimal(id)).c_str();
}

std::string since_text(const char* since) {
  return since != nullptr ? std::string(" (since Linux ") + since + ")" : "";
}

// Nothing if there are no names.
std::string labelled(const std::string& label, const std::vector<std::string>& names) {
  constexpr size_t kIndent = 19, kWidth = 100;
  if (names.empty()) return "";
  std::string text, line = "  " + label + ":";
  line.resize(kIndent, ' ');
  for (const std::string& name : names) {
    if (line.size() + 1 + name.size() > kWidth) {
      text += line + "\n";
      line.assign(kIndent, ' ');
    }
    line += " " + name;
  }
  return text + line + "\n";
}

std::string heading(const Section& section) {
  std::string text = section.direction == Direction::In ? "Request" : "Response";
  if (!section.driver.empty()) text += ", " + section.driver;
  if (!section.condition.empty()) text += ", if " + section.condition;
  text += ": ";
  if (!section.uapi.empty()) text += "struct " + section.uapi + ", ";
  if (section.size != 0) text += std::to_string(section.size) + " bytes; ";
  return text + section.note + since_text(section.since) + "\n";
}

std::string rows_as_text(const Section& section, bool narrowed) {
  const bool is_request = section.direction == Direction::In;
  const bool has_ids = !section.rows.empty() && section.rows[0].attribute.has_value();
  Table table{{"offset", "size", "field", is_request ? "used" : "written", "kernel function"}};
  if (has_ids) table[0].insert(table[0].begin(), "id");
  std::string footnotes;
  for (const Row& row : section.rows) {
    if (narrowed && is_request && row.standing == Standing::Ignored) continue;
    table.push_back({(row.within.empty() ? "" : "+") + std::to_string(row.offset),
                     row.size ? std::to_string(*row.size) : "any", row.name,
                     when_text(row, section.direction), row.source + since_text(row.since)});
    if (row.attribute) table.back().insert(table.back().begin(), id_text(*row.attribute));
    for (const std::string& exception : row.exceptions) {
      footnotes += "  " + row.name + " is used " + exception + ".\n";
    }
  }
  return table.size() > 1 ? aligned(table, has_ids ? 3 : 2, "  ") + footnotes : "";
}

std::string map_as_text(const Section& section) {
  constexpr size_t kPerLine = 32, kPerGroup = 8;
  const std::string map = byte_map(section);
  Table table;
  for (size_t at = 0; at < map.size(); at += kPerGroup) {
    if (at % kPerLine == 0) table.push_back({std::to_string(at), ""});
    table.back()[1] += (at % kPerLine == 0 ? "" : " ") + map.substr(at, kPerGroup);
  }
  return "\n  Byte map (U used, ? depends on another value, . ignored)\n" +
         aligned(table, 1, "    ");
}

}  // namespace

std::string list_as_text() {
  Table table{{"command", "form", "number", "kernel function"}};
  for (const Command* command : all_commands()) {
    const std::string object = command->form == Form::Method ? id_text(command->object) + "." : "";
    table.push_back({listed_name(*command), form_name(command->form),
                     object + id_text(command->opcode),
                     command->handler + since_text(command->since)});
  }
  return aligned(table, 0, "");
}

std::string as_text(const std::vector<DriverSummary>& drivers) {
  std::string text;
  for (const DriverSummary& summary : drivers) {
    const DriverModel& driver = *summary.driver;
    if (!text.empty()) text += "\n";
    text += driver.name + (": " + uapi_name(driver)) + " = " +
            std::to_string(static_cast<uint32_t>(driver.id)) + since_text(driver.since) + "\n" +
            labelled("Driver data in", summary.with_data) +
            labelled("Not decoded in", summary.undecoded) + labelled("Methods", summary.methods) +
            labelled("Attributes on", summary.extended_methods);
  }
  return text;
}

std::string as_text(const Description& description) {
  const Command& command = *description.command;
  std::string text = listed_name(command) + ": " + form_name(command.form) + ", " +
                     uapi_name(command) + " = " + id_text(command.opcode);
  if (command.form == Form::Method) text += " of " + object_name(command);
  text += since_text(command.since);
  text += std::string("\nReported as ") + family_name(command) + "(" + command.name + ".FIELD)\n";
  for (const Command* other : all_commands()) {
    if (other != &command && same_text(other->name, command.name)) {
      text += "Other form: " + listed_name(*other) + "\n";
    }
  }
  if (description.mask) {
    Text value;
    write_symbolic(value, *description.mask->table, description.mask->value);
    text += "With " + description.mask->member + " = " + value.c_str() + "\n";
  }
  if (description.driver != nullptr) text += std::string("On ") + description.driver->name + "\n";
  for (const Section& section : description.sections) {
    text += "\n" + heading(section) + rows_as_text(section, description.mask.has_value());
    if (description.mask && &section == &description.sections.front()) text += map_as_text(section);
  }
  return text;
}

std::string as_text(const Audit& audit) {
  std::string text;
  for (const Finding& finding : audit.findings) {
    text += finding.kind + ": " + finding.name + " (" + finding.detail + ")\n";
  }
  text += audit.directory + ": compared " + std::to_string(audit.constants) + " constants and " +
          std::to_string(audit.members) + " members of " + std::to_string(audit.structs) +
          " structs.\n";
  if (!audit.absent.empty()) {
    text += "The model has " + std::to_string(audit.absent.size()) +
            " more that these headers lack; --json lists them.\n";
  }
  if (audit.findings.empty()) return text + "The model covers these headers.\n";
  return text + "The model lacks or contradicts " + std::to_string(audit.findings.size()) +
         " of the headers' declarations.\n";
}

}  // namespace abi_cli
