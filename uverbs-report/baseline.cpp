#include "uverbs-report/baseline.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "uverbs-report/files.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "uverbs-report baseline";
constexpr uint64_t kVersion = 2;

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
bool is_whole_number(const Json& number) {
  const double value = number.is_number() ? number.get<double>() : -1;
  return value >= 0 && value <= UINT32_MAX && value == std::floor(value);
}

uint64_t whole_number(const Json& object, const char* name, const std::string& label) {
  require(is_whole_number(member(object, name)),
          label + " needs a whole number as \"" + name + '"');
  return object[name].get<uint64_t>();
}

bool is_list_of_strings(const Json& value) {
  return value.is_array() && std::ranges::all_of(value, &Json::is_string);
}

std::string trimmed_string(const Json& value) {
  return std::string(trimmed(value.get<std::string>()));
}

// `lines` and `statements` may be longer than `where`, or absent.
void add_details(Entry& entry, const Json& object, const std::string& label) {
  const Json& lines = member(object, "lines");
  const Json& marks = member(object, "statements");
  require(lines.is_null() || (lines.is_array() && std::ranges::all_of(lines, is_whole_number)),
          label + " needs a list of whole numbers as \"lines\"");
  require(marks.is_null() || is_list_of_strings(marks),
          label + " needs a list of strings as \"statements\"");
  std::vector<Place>& places = entry.signature.places;
  for (size_t index = 0; index < places.size(); index++) {
    if (index < lines.size()) places[index].line = lines[index].get<uint64_t>();
    if (index < marks.size()) places[index].mark = lower_case(trimmed_string(marks[index]));
  }
  entry.is_shortened = lines.size() != places.size();
}

Entry entry_of(const Json& object, uint64_t version, const std::string& label) {
  const auto text = [&](const char* name, bool optional) {
    const Json& value = member(object, name);
    if (optional && value.is_null()) return std::string();
    require(value.is_string(), label + " needs a string as \"" + name + '"');
    return trimmed_string(value);
  };
  Entry entry{{text("kind", false), text("message", true), "", {}}, 0, text("note", true), false};
  const Json& where = member(object, "where");
  require(is_list_of_strings(where), label + " needs a list of strings as \"where\"");
  for (const Json& place : where) entry.signature.places.emplace_back(trimmed_string(place));
  entry.places = whole_number(object, "places", label);
  if (version >= 2) {
    entry.signature.address = text("address", true);
    add_details(entry, object, label);
  }
  return entry;
}

Json object_of(const Entry& entry) {
  const Signature& signature = entry.signature;
  Json where = Json::array(), lines = Json::array(), marks = Json::array();
  bool has_marks = false;
  for (const Place& place : signature.places) {
    where.push_back(place.text());
    lines.push_back(place.line);
    marks.push_back(place.mark);
    has_marks |= !place.mark.empty();
  }
  Json object = {{"kind", signature.kind}};
  if (!signature.message.empty()) object["message"] = signature.message;
  if (!signature.address.empty()) object["address"] = signature.address;
  object["where"] = where;
  if (!entry.is_shortened) object["lines"] = lines;
  if (has_marks) object["statements"] = marks;
  object["places"] = entry.places;
  if (!entry.note.empty()) object["note"] = entry.note;
  return object;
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

  Baseline baseline{version, {}};
  std::map<std::string, size_t> index_by_key;
  for (size_t index = 0; index < entries.size(); index++) {
    const Entry entry = entry_of(entries[index], version, "finding " + std::to_string(index + 1));
    // Merging two branches can leave an entry twice. That must not accept more.
    const auto [known, is_new] =
        index_by_key.try_emplace(entry.signature.key(), baseline.entries.size());
    if (is_new) baseline.entries.push_back(entry);
    Entry& kept = baseline.entries[known->second];
    kept.places = std::max(kept.places, entry.places);
    if (kept.note.empty()) kept.note = entry.note;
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

std::string baseline_text(const std::vector<Entry>& entries) {
  Json objects = Json::array();
  for (const Entry& entry : entries) objects.push_back(object_of(entry));
  return Json{{"format", kFormat}, {"version", kVersion}, {"findings", objects}}.dump(2) + '\n';
}

}  // namespace report
