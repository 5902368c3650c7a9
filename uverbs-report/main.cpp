// uverbs-report: turns the XML logs of a run into a verdict.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <stdexcept>

#include "uverbs-report/acceptance.h"
#include "uverbs-report/files.h"
#include "uverbs-report/gate.h"
#include "uverbs-report/log_search.h"
#include "uverbs-report/outputs.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

enum ExitStatus { kPassed = 0, kFailed = 1, kCannotJudge = 2 };

struct Options {
  std::vector<std::string> paths;
  Policy policy;
  std::string baseline;
  std::string new_baseline;
  std::string junit;
  std::string sarif;
  bool stacks = false;
};

void declare_options(CLI::App& app, Options& options) {
  // An unset shell variable must not quietly turn an option off.
  const auto path_option = [&](const char* name, std::string& path, const char* help) {
    return app.add_option(name, path, help)->type_name("FILE")->check([](const std::string& given) {
      return given.empty() ? "the name is empty" : "";
    });
  };
  const auto glob_option = [&](const char* name, std::vector<std::string>& globs,
                               const char* help) {
    app.add_option(name, globs, help)->type_name("GLOB")->allow_extra_args(false);
  };
  app.set_version_flag("--version", "uverbs-report " PACKAGE_VERSION);
  app.add_option("logs", options.paths, "XML logs, and directories to search for them")
      ->type_name("FILE|DIR")
      ->required();
  CLI::Option* baseline =
      path_option("--baseline", options.baseline, "Fail only on findings that FILE does not hold");
  path_option("--write-baseline", options.new_baseline, "Accept all findings, and save them")
      ->excludes(baseline);
  app.add_flag("--require-commands", options.policy.require_commands,
               "Fail if no RDMA command was checked, or something was not followed");
  app.add_flag("--allow-unfollowed", options.policy.allow_unfollowed,
               "Only warn of what was not followed");
  app.add_option("--min-logs", options.policy.min_logs, "Fail if there are fewer than N logs")
      ->type_name("N")
      ->check(CLI::Range(0, INT32_MAX).description(""));
  app.add_option("--min-payload", options.policy.min_payload,
                 "Fail if less payload was followed; takes units such as kB and MiB")
      ->type_name("BYTES")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""));
  path_option("--junit", options.junit, "Also write JUnit XML");
  path_option("--sarif", options.sarif, "Also write SARIF 2.1.0");
  path_option("--source-root", options.policy.source_root, "The top of the source (default: .)")
      ->type_name("DIR");
  glob_option("--own", options.policy.own_code.own, "Objects or sources that are your code");
  glob_option("--foreign", options.policy.own_code.foreign, "Objects or sources that are not");
  app.add_flag("--stacks", options.stacks, "Print each finding in full");
  app.footer("Exit status: 0 passed, 1 findings or a bad log, 2 bad usage, baseline or output.");
}

// "--junit logs/*.xml" would otherwise destroy the first log.
void refuse_to_overwrite_inputs(const Options& options) {
  for (const std::string& output : {options.junit, options.sarif, options.new_baseline}) {
    if (output.empty()) continue;
    if (holds_valgrind_log(output)) {
      throw std::runtime_error(output + " is a Valgrind log, and will not be overwritten");
    }
    if (!options.baseline.empty() && absolute_path(output) == absolute_path(options.baseline)) {
      throw std::runtime_error(output + " is the baseline, and will not be overwritten");
    }
  }
}

// A baseline from an incomplete run would drop findings that are still there.
std::string accept_findings(Verdict& verdict, const std::string& path) {
  if (verdict.failed_checks()) return "The baseline is not written while there are problems.\n";
  const Baseline previous = has_content(path) ? read_baseline(path) : Baseline();
  write_file(path, baseline_text(entries_for(verdict.sightings(), previous)));
  verdict.has_baseline = true;
  for (Sighting* sighting : verdict.sightings()) sighting->in_baseline = true;
  return "Wrote " + printable(path) + ".\n";
}

void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) == EOF || std::fflush(stdout) == EOF) {
    throw std::system_error(errno, std::generic_category(), "cannot write the summary");
  }
}

ExitStatus run(Options& options) {
  refuse_to_overwrite_inputs(options);
  if (!options.baseline.empty()) options.policy.baseline = read_baseline(options.baseline);
  Verdict verdict = judge(options.paths, options.policy);
  if (!options.new_baseline.empty()) print(accept_findings(verdict, options.new_baseline));
  print(summary_text(verdict, options.stacks));
  if (!options.junit.empty()) write_file(options.junit, junit_xml(verdict));
  if (!options.sarif.empty())
    write_file(options.sarif, sarif_json(verdict, options.policy.source_root));
  return verdict.passed() ? kPassed : kFailed;
}

}  // namespace
}  // namespace report

int main(int argc, char** argv) try {
  CLI::App app("Merges the XML logs of a Valgrind run, and fails on findings.", "uverbs-report");
  report::Options options;
  report::declare_options(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? report::kPassed : report::kCannotJudge;
  }
  return report::run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "uverbs-report: %s\n", report::printable(error.what()).c_str());
  return report::kCannotJudge;
}
