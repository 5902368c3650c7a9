// Sends every opcode and method with no arguments. The errno tells whether the kernel has the
// command, and so whether a scenario is missing. Prints "WHAT<tab>ERRNO<tab>NAME".
#include <cstdio>

#include "tests/kernel/judge/cm.h"
#include "tests/kernel/judge/trial.h"
#include "tests/kernel/judge/uverbs.h"

namespace judge {
namespace {

constexpr uint32_t kOpcodes = 64;
constexpr uint16_t kObjects = 24;
constexpr uint16_t kMethods = 10;

void probe(const std::string& what, support::Route route, const Prepare& prepare) {
  ModelView model;
  const Outcome outcome =
      run_trial({prepare, Validity::invalid, route}, {.observe = false, .model = &model});
  printf("%s\t%s\t%s(%s)\n", what.c_str(), errno_name(outcome.error).c_str(),
         outcome.reading.family.c_str(), outcome.reading.command.c_str());
}

}  // namespace

CASES(inventory) {
  support::add_case("errno.inventory", [] {
    for (uint32_t opcode = 0; opcode < kOpcodes; ++opcode) {
      const std::string number = std::to_string(opcode);
      for (const uint32_t flag : {0U, kExtended}) {
        probe((flag ? "extended " : "legacy ") + number, support::Route::invoke_write,
              [=](Stage& stage) { return Uverbs(stage).command(flag | opcode, {}); });
      }
      probe("rdma_cm " + number, support::Route::write, [=](Stage& stage) {
        const uint8_t zeros[512] = {};
        return CmId(stage, open_event_channel(stage), 0).command(opcode, zeros);
      });
    }
    for (uint16_t object = 0; object < kObjects; ++object) {
      for (uint16_t id = 0; id < kMethods; ++id) {
        probe("method " + std::to_string(object) + "." + std::to_string(id), support::Route::write,
              [=](Stage& stage) {
                support::Method call = method_of(object, id);
                return Uverbs(stage).method(call);
              });
      }
    }
  });
}

}  // namespace judge
