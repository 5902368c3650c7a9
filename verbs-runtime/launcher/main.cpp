// SPDX-License-Identifier: GPL-2.0-or-later
// uverbs-run: the command line.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "verbs-runtime/control/sockets.h"
#include "verbs-runtime/lab/injection.h"
#include "verbs-runtime/launcher/supervisor.h"
#include "verbs-runtime/launcher/visit.h"
#include "verbs-runtime/mlx4/driver.h"
#include "verbs-runtime/mlx5/driver.h"

namespace runtime {
namespace {

enum ExitStatus { kTimedOut = 1, kBadUsage = 2, kOwnFailure = 125 };

struct Options {
  Settings settings;
  uint16_t port = 0;
  double seconds = 60;
  // Those that mean nothing without a command.
  std::vector<const CLI::Option*> of_command;
};

template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Value& value,
                        const std::map<std::string, Value>& choices, const std::string& help) {
  const auto choose = [&value, choices](const std::string& word) { value = choices.at(word); };
  return app.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(choices));
}

CLI::Option* add_device_option(CLI::App& app, Settings& settings) {
  const std::map<std::string, const Driver*> drivers{{"mlx4", &mlx4::driver()},
                                                     {"mlx5", &mlx5::driver()}};
  const auto choose = [&settings, drivers](const std::string& word) {
    settings.driver = drivers.at(word);
    settings.asked.driver = settings.driver->adapter().identity.driver_id;
  };
  return app
      .add_option_function<std::string>("--device", choose, "The kind of adapter (default: mlx4)")
      ->check(CLI::IsMember(drivers));
}

std::string check_fabric_name(const std::string& name) {
  if (name.empty()) return "the name is empty";
  if (name.starts_with('-')) return "it needs a name before " + name;
  if (name.size() <= control::Address::kLongestName) return "";
  return "the name is longer than " + std::to_string(control::Address::kLongestName) + " bytes";
}

std::vector<const CLI::Option*> declare_command_options(CLI::App& app, Settings& settings) {
  const auto asked = [](Link link) { return 1 + static_cast<uint32_t>(link); };
  return {
      add_device_option(app, settings),
      add_choice(app, "--abi", settings.abi, {{"ioctl", Abi::kIoctl}, {"write", Abi::kWrite}},
                 "Answer as a current kernel (the default), or as one from before the ioctl"),
      add_choice(app, "--link", settings.asked.link,
                 {{"roce", asked(Link::kRoce)}, {"ib", asked(Link::kInfiniband)}},
                 "The ports' link layer (default: roce)"),
      app.add_option("--devices", settings.asked.devices, "The number of devices (default: 1)")
          ->type_name("N")
          ->check(CLI::Range(1U, Topology::Shape::kMostDevices).description("")),
      app.add_option("--ports", settings.asked.ports,
                     "The number of each device's ports (default: 1)")
          ->type_name("N")
          ->check(CLI::Range(1U, Topology::Shape::kMostPorts).description("")),
      app.add_option_function<std::string>(
             "--memlock", [&](const std::string& text) { settings.memlock = parse_memlock(text); },
             "Let each process pin at most BYTES, such as 64K (default: unlimited)")
          ->type_name("BYTES"),
      add_choice(app, "--trap", settings.trap,
                 {{"auto", std::nullopt},
                  {"device", Trap::kDevice},
                  {"paths", Trap::kPaths},
                  {"all", Trap::kAll}},
                 "Trap only calls about the device, also those that look up a path, or also every "
                 "write (default: auto, the fewest that the machine allows)"),
      app.add_option("--pcap", settings.capture_file, "Write the data traffic as RoCEv2 packets")
          ->type_name("FILE")
          ->check(
              [](const std::string& given) { return given.empty() ? "the name is empty" : ""; }),
      app.add_flag(
          "--explain", settings.explain,
          "Say on stderr why each verb, request or connection failed, or a message was dropped")};
}

void declare_options(CLI::App& app, Options& options) {
  app.set_version_flag("--version", "uverbs-run " PACKAGE_VERSION);
  options.of_command = declare_command_options(app, options.settings);
  app.add_option("--fabric", options.settings.fabric,
                 "Share one fabric with your other uverbs-run commands that give this NAME")
      ->type_name("NAME")
      ->check(check_fabric_name);
  app.add_option("--inject", options.settings.injections,
                 "Cause EVENT before COMMAND starts. With no COMMAND, cause it at once: inside "
                 "uverbs-run, or with --fabric")
      ->type_name("EVENT")
      ->allow_extra_args(false);
  CLI::Option* wait =
      app.add_option("--wait-listen", options.port,
                     "Inside uverbs-run, or with --fabric: wait for an rdma_cm listener on PORT")
          ->type_name("PORT")
          ->check(CLI::Range(1, UINT16_MAX).description(""));
  app.add_option("--timeout", options.seconds, "Give up that wait after SECONDS (default: 60)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 86400.0).description(""))
      ->needs(wait);
  app.prefix_command();
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  // It would run the columns of the events together.
  app.get_formatter()->enable_footer_formatting(false);
#endif
  app.footer(
      injection_help() +
      "\n"
      "Usage in full: uverbs-run [OPTIONS] [--] COMMAND [ARGUMENT...]\n"
      "Exit status: COMMAND's; 125 if uverbs-run failed, 126 or 127 if COMMAND could not be run, 2 "
      "for bad usage.");
}

// The command's own words are kept from the parser, which would read meanings into them.
std::vector<std::string> parse(CLI::App& app, int argc, char** argv) {
  char** const end = argv + argc;
  char** const separator = std::find(argv, end, std::string_view("--"));
  app.parse(static_cast<int>(separator - argv), argv);
  const std::vector<std::string> rest = app.remaining();
  if (rest.empty()) return {separator == end ? end : separator + 1, end};
  if (rest[0].starts_with('-')) throw CLI::ValidationError("there is no option " + rest[0]);
  return {separator - rest.size(), end};
}

void check_usage(const Options& options) {
  const Settings& settings = options.settings;
  const bool has_own_fabric = !settings.command.empty() && settings.fabric.empty();
  for (const std::string& event : settings.injections)
    check_injection(event, has_own_fabric ? std::optional(settings.shape()) : std::nullopt);
  if (!settings.command.empty()) {
    if (options.port != 0) throw CLI::ValidationError("--wait-listen takes no COMMAND");
    return;
  }
  if (options.port != 0) return;
  if (settings.injections.empty()) throw CLI::ValidationError("COMMAND is missing");
  for (const CLI::Option* option : options.of_command) {
    if (*option)
      throw CLI::ValidationError("COMMAND is missing, which " + option->get_name() + " needs");
  }
}

int run(int argc, char** argv) {
  Options options;
  Settings& settings = options.settings;
  settings.driver = &mlx4::driver();
  CLI::App app("Runs COMMAND and its descendants on a software RDMA device, mlx4_0 or mlx5_0.",
               "uverbs-run");
  declare_options(app, options);
  try {
    settings.command = parse(app, argc, argv);
    check_usage(options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  } catch (const std::invalid_argument& error) {
    app.exit(CLI::ValidationError(error.what()));
    return kBadUsage;
  }

  if (!settings.command.empty()) return supervise(settings);
  if (options.port != 0 && !await_listener(settings.fabric, options.port, options.seconds)) {
    std::fprintf(stderr, "uverbs-run: nothing listened on port %u within %g s\n", options.port,
                 options.seconds);
    return kTimedOut;
  }
  if (!settings.injections.empty()) inject_at_once(settings);
  return 0;
}

}  // namespace
}  // namespace runtime

int main(int argc, char** argv) {
  try {
    return runtime::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "uverbs-run: %s\n", error.what());
  } catch (const runtime::Refusal& refusal) {
    std::fprintf(stderr, "uverbs-run: out of resources: %s\n", refusal.reason.text());
  }
  return runtime::kOwnFailure;
}
