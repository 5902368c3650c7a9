#include <nlohmann/json.hpp>

#include "abi-model/cli/output.h"
#include "abi-model/commands/catalog.h"

namespace abi_cli {
namespace {

using Json = nlohmann::ordered_json;

// Names from headers and paths need not be UTF-8.
std::string dumped(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json release(const char* since) {
  return since != nullptr ? Json(since) : Json();
}

Json summary(const Command& command) {
  Json json{{"name", listed_name(command)},   {"report_name", command.name},
            {"family", family_name(command)}, {"form", form_name(command.form)},
            {"uapi", uapi_name(command)},     {"opcode", command.opcode},
            {"handler", command.handler},     {"since", release(command.since)}};
  const DriverModel* driver = find_driver(command.driver);
  json["driver"] = driver != nullptr ? Json(driver->name) : Json();
  if (command.form == Form::Method) {
    json["object"] = object_name(command);
    json["object_id"] = command.object;
  }
  return json;
}

Json row_as_json(const Row& row, Direction direction) {
  constexpr const char* kRequest[] = {"ignored", "depends", "used"};
  constexpr const char* kResponse[] = {"unwritten", "depends", "written"};
  const auto standing = static_cast<size_t>(row.standing);
  Json json{{"name", row.name},
            {"offset", row.offset},
            {"within", text_or_null(row.within)},
            {"size", row.size ? Json(*row.size) : Json()},
            {"verdict", (direction == Direction::In ? kRequest : kResponse)[standing]},
            {"when", when_text(row, direction)},
            {"conditions", row.conditions},
            {"exceptions", row.exceptions},
            {"must_be_zero", row.use == Use::Zero},
            {"function", row.source},
            {"since", release(row.since)}};
  if (row.attribute) json["attribute_id"] = *row.attribute;
  return json;
}

Json section_as_json(const Section& section) {
  Json json{{"direction", section.direction == Direction::In ? "request" : "response"},
            {"driver", text_or_null(section.driver)},
            {"struct", text_or_null(section.uapi)},
            {"size", section.size},
            {"condition", text_or_null(section.condition)},
            {"note", section.note},
            {"since", release(section.since)},
            {"fields", Json::array()}};
  for (const Row& row : section.rows) json["fields"].push_back(row_as_json(row, section.direction));
  if (section.direction == Direction::In && section.size != 0) json["byte_map"] = byte_map(section);
  return json;
}

}  // namespace

std::string list_as_json() {
  Json json = Json::array();
  for (const Command* command : all_commands()) json.push_back(summary(*command));
  return dumped(json);
}

std::string as_json(const std::vector<DriverSummary>& drivers) {
  Json json = Json::array();
  for (const DriverSummary& summary : drivers) {
    const DriverModel& driver = *summary.driver;
    json.push_back(
        {{"name", driver.name},
         {"uapi", uapi_name(driver)},
         {"id", static_cast<uint32_t>(driver.id)},
         {"since", release(driver.since)},
         {"headers", std::vector<std::string>(driver.headers.begin(), driver.headers.end())},
         {"calls_with_data", summary.with_data},
         {"calls_not_decoded", summary.undecoded},
         {"methods", summary.methods},
         {"extended_methods", summary.extended_methods}});
  }
  return dumped(json);
}

std::string as_json(const Description& description) {
  Json json = summary(*description.command);
  if (description.mask) {
    json["mask"] = {{"member", description.mask->member}, {"value", description.mask->value}};
  }
  json["sections"] = Json::array();
  for (const Section& section : description.sections) {
    json["sections"].push_back(section_as_json(section));
  }
  return dumped(json);
}

std::string as_json(const Audit& audit) {
  Json json{{"directory", audit.directory},
            {"constants", audit.constants},
            {"structs", audit.structs},
            {"members", audit.members},
            {"findings", Json::array()},
            {"absent_from_headers", audit.absent},
            {"absent_without_since", audit.undated}};
  for (const Finding& finding : audit.findings) {
    json["findings"].push_back(
        {{"kind", finding.kind}, {"name", finding.name}, {"detail", finding.detail}});
  }
  return dumped(json);
}

}  // namespace abi_cli
