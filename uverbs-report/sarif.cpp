// SARIF 2.1.0: a result for each finding, and a notification for each problem.
#include <cctype>
#include <cstdio>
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

Json location(const Frame& frame, const std::string& source_root) {
  Json result = Json::object();
  // The relative paths in a system library's debug information do not start at the user's root.
  const bool has_source =
      frame.source.starts_with('/') || (!frame.source.empty() && !is_systems(frame));
  const std::string& path = has_source ? frame.source : frame.object;
  if (!path.empty()) result["physicalLocation"]["artifactLocation"] = artifact(path, source_root);
  if (has_source && frame.line) result["physicalLocation"]["region"]["startLine"] = frame.line;
  if (!frame.function.empty()) {
    result["logicalLocations"].push_back({{"name", frame.function}, {"kind", "function"}});
  }
  return result;
}

Json stacks(const Error& error, const std::string& source_root) {
  Json all = Json::array();
  const auto add = [&](const std::string& text, const Stack& stack) {
    Json frames = Json::array();
    for (const Frame& frame : stack) frames.push_back({{"location", location(frame, source_root)}});
    if (!stack.empty()) all.push_back({{"message", message(text)}, {"frames", frames}});
  };
  add(error.message, error.stack);
  for (const Detail& detail : error.details) add(detail.text, detail.stack);
  return all;
}

std::string fingerprint(const Identity& identity) {
  std::string text = identity.kind + '|' + identity.message;
  for (const std::string& place : identity.where) text += '|' + place;
  return text;
}

Json result_of(const Finding& finding, bool has_baseline, const std::string& source_root) {
  std::string text = finding.example.message;
  for (const Detail& detail : finding.example.details) text += '\n' + detail.text;
  Json result = {{"ruleId", finding.example.kind},
                 {"level", finding.in_baseline ? "note" : "error"},
                 {"message", message(text)},
                 {"locations", Json::array({location(finding.frame, source_root)})},
                 {"stacks", stacks(finding.example, source_root)},
                 {"occurrenceCount", finding.occurrences},
                 {"partialFingerprints", {{"uverbsReport/v1", fingerprint(finding.identity)}}},
                 {"properties", {{"logs", finding.logs}}}};
  if (has_baseline) result["baselineState"] = finding.in_baseline ? "unchanged" : "new";
  return result;
}

Json invocation(const Verdict& verdict) {
  Json notifications = Json::array();
  for (const Check& check : verdict.checks) {
    if (check.problem.empty()) continue;
    notifications.push_back({{"level", "error"}, {"message", message(describe(check))}});
  }
  return {{"executionSuccessful", notifications.empty()},
          {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string sarif_json(const Verdict& verdict, const std::string& source_root) {
  Json results = Json::array();
  Json rules = Json::array();
  std::set<std::string> kinds;
  for (const Finding& finding : verdict.findings) {
    results.push_back(result_of(finding, verdict.has_baseline, source_root));
    if (kinds.insert(finding.example.kind).second) rules.push_back({{"id", finding.example.kind}});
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
