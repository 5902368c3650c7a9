// SPDX-License-Identifier: GPL-2.0-or-later
// uverbs-run: the command line.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "verbs-runtime/launcher/listeners.h"
#include "verbs-runtime/launcher/supervisor.h"
#include "verbs-runtime/mlx4/driver.h"

namespace runtime {
namespace {

enum ExitStatus { kTimedOut = 1, kBadUsage = 2, kOwnFailure = 125 };

struct Options {
  std::string abi = "ioctl", link = "roce";
  Settings settings;
  uint16_t port = 0;
  double seconds = 60;
};

void declare_options(CLI::App& app, Options& options) {
  app.set_version_flag("--version", "uverbs-run " PACKAGE_VERSION);
  app.add_option("--abi", options.abi,
                 "Answer as a current kernel (the default), or as one from before the ioctl")
      ->check(CLI::IsMember({"ioctl", "write"}));
  app.add_option("--link", options.link, "The port's link layer (default: roce)")
      ->check(CLI::IsMember({"roce", "ib"}));
  Topology::Shape& shape = options.settings.shape;
  app.add_option("--devices", shape.devices, "The number of devices (default: 1)")
      ->type_name("N")
      ->check(CLI::Range(1U, shape.kMostDevices).description(""));
  app.add_option("--ports", shape.ports, "The number of each device's ports (default: 1)")
      ->type_name("N")
      ->check(CLI::Range(1U, shape.kMostPorts).description(""));
  app.add_option("--memlock", options.settings.memlock, "Let each process pin at most BYTES")
      ->type_name("BYTES");
  app.add_option("--pcap", options.settings.capture_file,
                 "Write the data traffic as RoCEv2 packets")
      ->type_name("FILE")
      ->check([](const std::string& given) { return given.empty() ? "the name is empty" : ""; });
  app.add_flag(
      "--explain", options.settings.explain,
      "Say on stderr why each verb, request or connection failed, or a message was dropped");
  CLI::Option* wait = app.add_option("--wait-listen", options.port,
                                     "Inside uverbs-run: wait for an rdma_cm listener on PORT")
                          ->type_name("PORT")
                          ->check(CLI::Range(1, UINT16_MAX).description(""));
  app.add_option("--timeout", options.seconds, "Give up that wait after SECONDS (default: 60)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 86400.0).description(""))
      ->needs(wait);
  app.prefix_command();
  app.footer(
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

int run(int argc, char** argv) {
  Options options;
  options.settings.driver = &mlx4::driver();
  options.settings.shape.adapter = &options.settings.driver->adapter();
  const std::string device = options.settings.driver->adapter().identity.name;
  CLI::App app("Runs COMMAND and its descendants on a software RDMA device, " + device + ".",
               "uverbs-run");
  declare_options(app, options);
  try {
    options.settings.command = parse(app, argc, argv);
    if (options.settings.command.empty() == (options.port == 0)) {
      throw CLI::ValidationError(options.port == 0 ? "COMMAND is missing"
                                                   : "--wait-listen takes no COMMAND");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }

  if (options.port != 0) {
    if (wait_for_listener(options.port, options.seconds)) return 0;
    std::fprintf(stderr, "uverbs-run: nothing listened on port %u within %g s\n", options.port,
                 options.seconds);
    return kTimedOut;
  }
  options.settings.abi = options.abi == "write" ? Abi::kWrite : Abi::kIoctl;
  options.settings.shape.link = options.link == "ib" ? Link::kInfiniband : Link::kRoce;
  return supervise(options.settings);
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
