// mock-kernel: answers the commands of stock rdma-core providers as their kernel drivers would.
// It moves no data, and so never completes a request or raises an event.
#include <getopt.h>

#include <cstdio>

#include "tests/providers/kernel/supervisor.h"

namespace mock {
namespace {

constexpr int kBadUsage = 2, kOwnFailure = 125;

int print_usage() {
  std::fputs(
      "Usage: mock-kernel [--linux=7.3|6.12] [--reuse-keys] --device=DRIVER... [--] COMMAND...\n"
      "Drivers:",
      stderr);
  for (const auto& [name, driver] : drivers()) std::fprintf(stderr, " %s", name.c_str());
  std::fputs("\n", stderr);
  return kBadUsage;
}

int run_command_line(int argc, char** argv) {
  const option options[] = {{"linux", required_argument, nullptr, 'l'},
                            {"reuse-keys", no_argument, nullptr, 'r'},
                            {"device", required_argument, nullptr, 'd'},
                            {}};
  Behaviour behaviour;
  std::vector<const Driver*> chosen;
  for (int letter = 0; (letter = getopt_long(argc, argv, "+", options, nullptr)) != -1;) {
    const std::string value = optarg ? optarg : "";
    if (letter == 'l' && (value == "6.12" || value == "7.3")) {
      behaviour.release = value == "6.12" ? Release::k6_12 : Release::k7_3;
    } else if (letter == 'r') {
      behaviour.reuses_keys = true;
    } else if (letter == 'd' && drivers().contains(value)) {
      chosen.push_back(&drivers().at(value));
    } else {
      return print_usage();
    }
  }
  if (chosen.empty() || optind == argc) return print_usage();
  Devices devices;
  for (const Driver* driver : chosen) devices.emplace_back(*driver, devices.size(), behaviour);
  return supervise(devices, argv + optind);
}

}  // namespace
}  // namespace mock

int main(int argc, char** argv) {
  try {
    return mock::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mock-kernel: %s\n", error.what());
    return mock::kOwnFailure;
  }
}
