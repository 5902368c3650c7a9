// JUnit XML: a test case for each finding, each log and each requirement.
#include "uverbs-report/outputs.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

std::string xml_escaped(std::string text) {
  constexpr std::pair<const char*, const char*> kEntities[] = {
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}};
  for (const auto& [character, entity] : kEntities) {
    text = replace_all(std::move(text), character, entity);
  }
  return text;
}

std::string attribute(const std::string& name, const std::string& value) {
  return ' ' + name + "=\"" + xml_escaped(value) + '"';
}

std::string attribute(const std::string& name, uint64_t value) {
  return attribute(name, std::to_string(value));
}

std::string test_case(const std::string& attributes, const std::string& result) {
  const std::string start = "    <testcase" + attributes + attribute("time", 0);
  return result.empty() ? start + "/>\n" : start + ">\n      " + result + "\n    </testcase>\n";
}

std::string finding_case(const Finding& finding) {
  std::string attributes = attribute("classname", finding.group) +
                           attribute("name", finding.title + " at " + describe(finding.frame()));
  if (!finding.frame().source.empty()) attributes += attribute("file", finding.frame().source);
  if (finding.frame().line) attributes += attribute("line", finding.frame().line);
  if (finding.in_baseline()) return test_case(attributes, "<skipped message=\"in the baseline\"/>");
  return test_case(attributes,
                   "<failure" + attribute("type", finding.example().kind) +
                       attribute("message", finding.example().message) + '>' +
                       xml_escaped(describe_new_sightings(finding) + describe_spread(finding)) +
                       "</failure>");
}

std::string check_case(const Check& check) {
  return test_case(
      attribute("classname", check.is_log ? "logs" : "run") + attribute("name", check.subject),
      check.problem.empty() ? "" : "<error" + attribute("message", describe(check)) + "/>");
}

}  // namespace

std::string junit_xml(const Verdict& verdict) {
  const std::string totals = attribute("name", "uverbscheck") +
                             attribute("tests", verdict.findings.size() + verdict.checks.size()) +
                             attribute("failures", verdict.new_findings()) +
                             attribute("errors", verdict.failed_checks());
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites" + totals + ">\n";
  xml += "  <testsuite" + totals +
         attribute("skipped", verdict.findings.size() - verdict.new_findings()) + ">\n";
  for (const Finding& finding : verdict.findings) xml += finding_case(finding);
  for (const Check& check : verdict.checks) xml += check_case(check);
  std::string warnings;
  for (const Unfollowed& unfollowed : verdict.unfollowed) {
    warnings += "Warning: " + describe(unfollowed) + '\n';
  }
  if (!warnings.empty()) xml += "    <system-out>" + xml_escaped(warnings) + "</system-out>\n";
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace report
