#include "uverbs-report/baseline.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "uverbs-report/files.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "uverbs-report baseline";
constexpr uint64_t kVersion = 1;

void require(bool condition, const std::string& complaint) {
  if (!condition) throw std::invalid_argument(complaint);
}

Json parse(const std::string& text) {
  require(!trimmed(text).empty(), "it is empty; make one with --write-baseline");
  require(!contains(text, {"\0", 1}), "it is not UTF-8 text; save it as UTF-8");
  try {
    return Json::parse(text, nullptr, true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();  // "[json.exception...] parse error at line 3"
    throw std::invalid_argument("it is not JSON: " +
                                std::string(reason.substr(reason.find(' ') + 1)));
  }
}

const Json& member(const Json& object, const char* name) {
  static const Json absent;
  return object.contains(name) ? object[name] : absent;
}

// Some JSON tools write 1 as 1.0.
uint64_t whole_number(const Json& object, const char* name, const std::string& label) {
  const double value = member(object, name).is_number() ? object[name].get<double>() : -1;
  require(value >= 0 && value <= UINT32_MAX && value == std::floor(value),
          label + " needs a whole number as \"" + name + '"');
  return static_cast<uint64_t>(value);
}

std::string trimmed_string(const Json& value) {
  return std::string(trimmed(value.get<std::string>()));
}

void add_entry(Baseline& baseline, const Json& entry, const std::string& label) {
  const auto text = [&](const char* name, bool optional) {
    const Json& value = member(entry, name);
    if (optional && value.is_null()) return std::string();
    require(value.is_string(), label + " needs a string as \"" + name + '"');
    return trimmed_string(value);
  };
  Identity identity{text("kind", false), text("message", true), {}};
  const Json& where = member(entry, "where");
  require(where.is_array() && std::ranges::all_of(where, &Json::is_string),
          label + " needs a list of strings as \"where\"");
  for (const Json& place : where) identity.where.push_back(trimmed_string(place));

  // Merging two branches can leave an entry twice. That must not accept more.
  Accepted& accepted = baseline[identity];
  accepted.places = std::max(accepted.places, whole_number(entry, "places", label));
  if (accepted.note.empty()) accepted.note = text("note", true);
}

Baseline baseline_of(const Json& document) {
  require(member(document, "format") == kFormat,
          std::string("it lacks \"format\": \"") + kFormat + "\"; make one with --write-baseline");
  const uint64_t version = whole_number(document, "version", "it");
  require(version > 0, "there is no format version 0");
  require(version <= kVersion, "it has format version " + std::to_string(version) +
                                   ", and this uverbs-report reads up to " +
                                   std::to_string(kVersion) + ": upgrade uverbscheck");
  const Json& entries = member(document, "findings");
  require(entries.is_array(), "it needs a list as \"findings\"");

  Baseline baseline;
  for (size_t index = 0; index < entries.size(); index++) {
    add_entry(baseline, entries[index], "finding " + std::to_string(index + 1));
  }
  return baseline;
}

}  // namespace

Baseline read_baseline(const std::string& path) {
  try {
    return baseline_of(parse(read_file(path)));
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error("cannot use the baseline " + path + ": " + error.what());
  }
}

std::string baseline_text(const std::vector<Finding>& findings, const Baseline& previous) {
  std::map<Identity, uint64_t> places;
  for (const Finding& finding : findings) places[finding.identity]++;

  Json entries = Json::array();
  for (const auto& [identity, count] : places) {
    Json entry = {{"kind", identity.kind}};
    if (!identity.message.empty()) entry["message"] = identity.message;
    entry["where"] = identity.where;
    entry["places"] = count;
    const auto old = previous.find(identity);
    if (old != previous.end() && !old->second.note.empty()) entry["note"] = old->second.note;
    entries.push_back(std::move(entry));
  }
  return Json{{"format", kFormat}, {"version", kVersion}, {"findings", entries}}.dump(2) + '\n';
}

}  // namespace report
