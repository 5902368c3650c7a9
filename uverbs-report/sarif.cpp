// SARIF 2.1.0: a result for each finding, and a notification for each problem.
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "uverbs-report/files.h"
#include "uverbs-report/outputs.h"
#include "uverbs-report/own_code.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

using Json = nlohmann::ordered_json;

// In a message, SARIF reads {0} as a placeholder and [text](target) as a link.
Json message(std::string text) {
  text = replace_all(replace_all(std::move(text), "{", "{{"), "}", "}}");
  if (contains(text, "](")) {
    text = replace_all(replace_all(replace_all(text, "\\", "\\\\"), "[", "\\["), "]", "\\]");
  }
  return {{"text", text}};
}

std::string percent_encoded(std::string_view path) {
  std::string uri;
  for (const char character : path) {
    const auto byte = static_cast<unsigned char>(character);
    char escape[4];
    std::snprintf(escape, sizeof escape, "%%%02X", byte);
    const bool plain = std::isalnum(byte) || contains("/-._~", {&character, 1});
    uri += plain ? std::string(1, character) : escape;
  }
  return uri;
}

Json artifact(const std::string& path, const std::string& source_root) {
  // A relative source path comes from -ffile-prefix-map, and starts at the top of the source.
  const std::string full = path.starts_with('/') ? path : source_root + '/' + path;
  const std::string relative = relative_path(full, source_root);
  if (relative.empty()) return {{"uri", "file://" + percent_encoded(absolute_path(full))}};
  return {{"uri", percent_encoded(relative)}, {"uriBaseId", "SRCROOT"}};
}

// The relative paths in a system library's debug information do not start at the user's root.
bool has_usable_source(const Frame& frame) {
  return frame.source.starts_with('/') || (!frame.source.empty() && !is_systems(frame));
}

Json location(const Frame& frame, const std::string& source_root) {
  Json result = Json::object();
  const bool has_source = has_usable_source(frame);
  const std::string& path = has_source ? frame.source : frame.object;
  if (!path.empty()) result["physicalLocation"]["artifactLocation"] = artifact(path, source_root);
  if (has_source && frame.line) result["physicalLocation"]["region"]["startLine"] = frame.line;
  if (!frame.function.empty()) {
    result["logicalLocations"].push_back({{"name", frame.function}, {"kind", "function"}});
  }
  if (result.empty()) result["physicalLocation"]["address"]["absoluteAddress"] = frame.address;
  return result;
}

// GitHub wants a file and a line, and shows only files under the root. So without a line of the
// user's own, it is the first line of the nearest file there: the object, the program or the log.
Json result_location(const Finding& finding, const std::string& source_root) {
  const Stack& frames = finding.sightings.front().frames;
  const auto with_line = std::ranges::find_if(
      frames, [](const Frame& frame) { return frame.line && has_usable_source(frame); });
  const auto is_under_root = [&](const std::string& file) {
    return !relative_path(file, source_root).empty();
  };
  if (with_line != frames.end() && (!is_systems(*with_line) || is_under_root(with_line->source)))
    return location(*with_line, source_root);

  std::vector<std::string> files;
  for (const std::string& file : {finding.frame().object, finding.program}) {
    // The program's name is as it was typed, in a directory that the log does not give.
    std::error_code ignored;
    const bool is_here = file.starts_with('/') || std::filesystem::exists(file, ignored);
    if (is_here) files.push_back(absolute_path(file));
  }
  files.push_back(absolute_path(finding.logs.front()));
  const auto under_root = std::ranges::find_if(files, is_under_root);
  Json result = location(finding.frame(), source_root);
  result["physicalLocation"] = {
      {"artifactLocation",
       artifact(under_root == files.end() ? files.front() : *under_root, source_root)},
      {"region", {{"startLine", 1}}}};
  return result;
}

Json stacks(const Finding& finding, const std::string& source_root) {
  Json all = Json::array();
  const auto add = [&](const std::string& text, const Stack& stack) {
    Json frames = Json::array();
    for (const Frame& frame : stack) frames.push_back({{"location", location(frame, source_root)}});
    Json whole = {{"message", message(text)}, {"frames", frames}};
    // The schema wants them unique.
    if (!stack.empty() && std::ranges::count(all, whole) == 0) all.push_back(std::move(whole));
  };
  for (const Sighting& sighting : finding.sightings) {
    if (sighting.in_baseline != finding.in_baseline()) continue;
    add(sighting.example.message, sighting.example.stack);
    for (const Detail& detail : sighting.example.details) add(detail.text, detail.stack);
  }
  return all;
}

Json rule(const std::string& kind) {
  const Json description = message("Valgrind reports an error of the kind " + kind + '.');
  return {{"id", kind},
          {"shortDescription", message(kind)},
          {"fullDescription", description},
          {"help", description}};
}

std::string fingerprint(const Identity& identity) {
  std::string text = identity.kind + '|' + identity.message;
  for (const std::string& place : identity.where) text += '|' + place;
  return text;
}

Json result_of(const Finding& finding, bool has_baseline, const std::string& source_root) {
  std::string text = finding.example().message;
  for (const Detail& detail : finding.example().details) text += '\n' + detail.text;
  Json result = {{"ruleId", finding.example().kind},
                 {"level", finding.in_baseline() ? "note" : "error"},
                 {"message", message(text)},
                 {"locations", Json::array({result_location(finding, source_root)})},
                 {"stacks", stacks(finding, source_root)},
                 {"occurrenceCount", finding.occurrences},
                 {"partialFingerprints",
                  {{"uverbsReport/v1", fingerprint(finding.sightings.front().identity)}}},
                 {"properties", {{"logs", finding.logs}}}};
  if (has_baseline) result["baselineState"] = finding.in_baseline() ? "unchanged" : "new";
  return result;
}

Json invocation(const Verdict& verdict) {
  Json notifications = Json::array();
  for (const Check& check : verdict.checks) {
    if (check.problem.empty()) continue;
    notifications.push_back({{"level", "error"}, {"message", message(describe(check))}});
  }
  for (const Unfollowed& unfollowed : verdict.unfollowed) {
    notifications.push_back({{"level", "warning"}, {"message", message(describe(unfollowed))}});
  }
  return {{"executionSuccessful", verdict.failed_checks() == 0},
          {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string sarif_json(const Verdict& verdict, const std::string& source_root) {
  Json results = Json::array();
  Json rules = Json::array();
  std::set<std::string> kinds;
  for (const Finding& finding : verdict.findings) {
    results.push_back(result_of(finding, verdict.has_baseline, source_root));
    if (kinds.insert(finding.example().kind).second) rules.push_back(rule(finding.example().kind));
  }
  std::string root_uri = "file://" + percent_encoded(absolute_path(source_root));
  if (!root_uri.ends_with('/')) root_uri += '/';

  Json run;
  run["tool"]["driver"] = {{"name", PACKAGE_NAME}, {"version", PACKAGE_VERSION}, {"rules", rules}};
  run["originalUriBaseIds"]["SRCROOT"]["uri"] = root_uri;
  run["invocations"].push_back(invocation(verdict));
  run["results"] = std::move(results);
  const Json document = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                         {"version", "2.1.0"},
                         {"runs", Json::array({run})}};
  return document.dump(2) + '\n';
}

}  // namespace report
