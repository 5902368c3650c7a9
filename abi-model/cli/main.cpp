// uverbs-abi: shows what the model says about a command, and audits it against uapi headers.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "abi-model/cli/output.h"

namespace abi_cli {
namespace {

enum ExitStatus { kDone = 0, kFindings = 1, kTrouble = 2 };

void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw std::runtime_error("cannot write to standard output");
  }
}

int run(int argc, char** argv) {
  CLI::App app("What the kernel does with each byte of a uverbs or rdma_cm command.", "uverbs-abi");
  app.set_version_flag("--version", "uverbs-abi " PACKAGE_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 done, 1 the audit has findings, 2 bad usage or an error.");

  std::string name, mask, driver, directory = "/usr/include";
  bool json = false;
  CLI::App* list = app.add_subcommand("list", "List the commands and methods");
  CLI::App* drivers = app.add_subcommand("drivers", "List the drivers, their data and methods");
  CLI::App* show = app.add_subcommand("show", "Show a command's fields, and when each is used");
  CLI::App* audit = app.add_subcommand("audit", "Hold the model against a kernel's uapi headers");
  show->add_option("COMMAND", name, "In any letter case, with or without its prefix")->required();
  const CLI::Option* masked =
      show->add_option("--mask", mask, "Keep the fields that FLAGS select, and draw a byte map")
          ->type_name("FLAGS");
  const CLI::Option* narrowed =
      show->add_option("--driver", driver, "Leave out what concerns other drivers")
          ->type_name("NAME");
  audit->add_option("INCLUDE_DIR", directory, "Headers, or a kernel tree (default: /usr/include)");
  for (CLI::App* level : {&app, list, drivers, show, audit}) {
    level->add_flag("--json", json, "Print JSON");
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kTrouble;
  }

  if (*list) {
    print(json ? list_as_json() : list_as_text());
  } else if (*drivers) {
    print(json ? as_json(summarise_drivers()) : as_text(summarise_drivers()));
  } else if (*show) {
    const Command& command = command_named(name);
    const Description description =
        describe(command, *masked ? std::optional(mask_for(command, mask)) : std::nullopt,
                 *narrowed ? &driver_called(driver) : nullptr);
    print(json ? as_json(description) : as_text(description));
  } else if (*audit) {
    const Audit result = audit_headers(directory);
    print(json ? as_json(result) : as_text(result));
    return result.findings.empty() ? kDone : kFindings;
  } else {
    std::fputs(app.help().c_str(), stderr);
    return kTrouble;
  }
  return kDone;
}

}  // namespace
}  // namespace abi_cli

int main(int argc, char** argv) {
  try {
    return abi_cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "uverbs-abi: %s\n", error.what());
    return abi_cli::kTrouble;
  }
}
