#include "tests/commands/sweep.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <set>
#include <utility>

namespace commands {
namespace {

struct Scenario {
  std::string family;
  std::string command;
  Body body;
};

std::vector<Scenario>& scenarios() {
  static std::vector<Scenario> all;
  return all;
}

void sweep_fields(const Wire& wire);

void (*g_sweep)(const Wire&) = sweep_fields;  // A case may put the scenarios to another use.
std::string g_report_prefix;                  // As in "uverbs(MODIFY_QP."
std::set<std::string> g_shown;  // Valgrind shows a report once for each name and stack.
alignas(8) uint8_t g_response[1024];

// Sends the command as poisoned, and leaves it defined.
unsigned errors_from(const Wire& wire) {
  for (const Bytes& output : wire.outputs) poison(output);
  const unsigned before = error_count();
  wire.send();
  const unsigned errors = error_count() - before;
  for (const Bytes& region : wire.regions) define(region);
  return errors;
}

void expect_one_report(const Wire& wire, const Field& field) {
  const std::string name = g_report_prefix + field.name + ')';
  if (g_shown.insert(wire.route + name).second) {
    char address[40];
    snprintf(address, sizeof address, "Address %p ", field.bytes.data);
    expect_report(name, address);
    expect_report(name);
  }
  for (const size_t offset : {size_t{0}, field.bytes.size - 1}) {
    poison(field.bytes.from(offset).first(1));
    const unsigned errors = errors_from(wire);
    if (errors != 1) {
      fail_later(wire.route + ": " + std::to_string(errors) + " reports for byte " +
                 std::to_string(offset) + " of " + field.name);
    }
  }
}

void expect_the_rest_silent(const Wire& wire) {
  for (const Bytes& region : wire.regions) poison(region);
  for (const Field& field : wire.used.list) define(field.bytes);
  if (errors_from(wire) != 0) fail_later(wire.route + ": an ignored byte was reported");
}

void sweep_fields(const Wire& wire) {
  for (const Field& field : wire.used.list) expect_one_report(wire, field);
  expect_the_rest_silent(wire);
}

// Prints the names that sweep_fields wants reported, and how many bytes it wants silent.
void print_fields(const Wire& wire) {
  std::set<const uint8_t*> silent;
  for (const Bytes& region : wire.regions) {
    for (size_t i = 0; i < region.size; ++i) silent.insert(region.data + i);
  }
  for (const Field& field : wire.used.list) {
    printf("reported %s\n", field.name.c_str());
    for (size_t i = 0; i < field.bytes.size; ++i) silent.erase(field.bytes.data + i);
  }
  printf("silent %zu\n", silent.size());
}

void expect_every_byte_reported(const Wire& wire) {
  if (!wire.regions.empty()) expect_error("Syscall param " + g_report_prefix);
  for (const Bytes& region : wire.regions) {
    for (size_t offset = 0; offset < region.size; ++offset) {
      poison(region.from(offset).first(1));
      if (errors_from(wire) != 0) continue;
      fail_later(wire.route + ": no report for byte " + std::to_string(offset) + " of " +
                 std::to_string(region.size) + " in " + g_report_prefix);
      break;
    }
  }
}

void sweep_by_write(int fd, const WriteCommand& command, const Fields& used) {
  const std::vector<uint8_t> frame = frame_for_write(command);
  const Bytes body =
      Bytes(frame).from(frame.size() - command.request.size - command.driver_request.size);
  const Fields in_frame = moved(moved(used, command.request, body.data), command.driver_request,
                                body.data + command.request.size);
  sweep({"write", {body}, in_frame, [&] { write_bytes(fd, frame); }});
}

void sweep_by_ioctl(int fd, const WriteCommand& command, const Fields& used, uint32_t driver) {
  Method method = frame_for_ioctl(command, driver);
  Wire wire = {"ioctl", {}, used, [&] { method.send(fd); }};
  for (auto [id, part] : {std::pair<int, Bytes>{UVERBS_ATTR_CORE_IN, command.request},
                          {UVERBS_ATTR_UHW_IN, command.driver_request}}) {
    if (part.size > sizeof(uint64_t)) {
      wire.regions.push_back(part);
    } else if (part.size > 0) {
      const Bytes slot = method.attribute(id).data;
      wire.regions.push_back(slot);
      wire.used = moved(wire.used, part, slot.data);
    }
  }
  sweep(wire);
}

void run(const Scenario& scenario) {
  const std::string name = scenario.command.substr(scenario.command.starts_with("EX_") ? 3 : 0);
  g_report_prefix = (scenario.family == "cm" ? "rdma_cm(" : "uverbs(") + name + '.';
  scenario.body();
}

}  // namespace

Fields::Fields(std::string name, Bytes bytes) : list{{std::move(name), bytes}} {}

Fields::Fields(const char* names, std::initializer_list<Bytes> members) {
  for (const Bytes& member : members) {
    const size_t length = strcspn(names, ",");
    list.push_back({std::string(names, length), member});
    names += length + strspn(names + length, ", ");
  }
}

Fields Fields::operator+(const Fields& more) const {
  Fields sum = *this;
  sum.list.insert(sum.list.end(), more.list.begin(), more.list.end());
  return sum;
}

Fields Fields::under(const std::string& prefix) const {
  Fields named = *this;
  for (Field& field : named.list) field.name = prefix + '.' + field.name;
  return named;
}

Fields moved(Fields fields, Bytes from, const uint8_t* to) {
  for (Field& field : fields.list) {
    const uint64_t offset = field.bytes.address() - from.address();
    if (offset < from.size) field.bytes = {to + offset, field.bytes.size};
  }
  return fields;
}

void sweep(const Wire& wire) {
  g_sweep(wire);
}

void sweep(const Write& write) {
  const Bytes response = Bytes(g_response).first(write.response_size);
  const Bytes driver_response = {response.data + response.size, write.driver_response_size};
  const WriteCommand command = {write.command, write.request, response, write.driver_request,
                                driver_response};
  Fields used_by_write = write.used;
  if ((write.command & kExtended) == 0 && write.response_size > 0) {
    const uint64_t address = response.address();
    memcpy(write.request.data, &address, sizeof address);
    used_by_write = write.used + Fields("response", write.request.first(sizeof address));
  }
  const int fd = write.fd >= 0 ? write.fd : uverbs_fd();
  if (write.driver == RDMA_DRIVER_MLX4) sweep_by_write(fd, command, used_by_write);
  sweep_by_ioctl(fd, command, write.used, write.driver);
}

void sweep_rdma_cm(uint32_t command, Bytes request, size_t response_size, const Fields& used,
                   Bytes pointed_to) {
  const std::vector<uint8_t> frame = frame_for_rdma_cm(command, request, response_size);
  const Bytes body = Bytes(frame).from(frame.size() - request.size);
  sweep({"write", {body, pointed_to}, moved(used, request, body.data), [&] {
           write_bytes(rdma_cm_fd(), frame);
         }});
}

int uverbs_fd() {
  static const int fd = open_uverbs();
  return fd;
}

int rdma_cm_fd() {
  static const int fd = [] {
    const int opened = open_rdma_cm();
    CHECK_EQ(fcntl(opened, F_SETFL, O_NONBLOCK), 0);
    return opened;
  }();
  return fd;
}

uint64_t scratch_response() {
  return address_of(g_response);
}

void add_scenario(const std::string& family, const std::string& command, const std::string& variant,
                  const Body& body) {
  const Scenario scenario = {family, command, body};
  scenarios().push_back(scenario);
  add_case(family + '.' + command + '.' + variant, [scenario] { run(scenario); });
}

// Has Valgrind translate the sweep once, not in every case. Its descriptor is its own, since cases
// must not share one.
CASES(sweep_warm_up) {
  add_warm_up([] {
    g_sweep = [](const Wire& wire) {
      std::set<std::string> names;
      for (const Field& field : wire.used.list) {
        names.insert(wire.route + field.name + ')');
        poison(field.bytes.from(0).first(1));
        errors_from(wire);
      }
    };
    ib_uverbs_query_port r = {};
    Write write = {IB_USER_VERBS_CMD_QUERY_PORT, r, 40,
                   MEMBERS(r, port_num, reserved).under("r") + Fields()};
    write.fd = open_uverbs();
    sweep(write);
    close(write.fd);
    g_sweep = sweep_fields;
  });
}

// Under --uverbs-check=all, no byte of any scenario is silent.
CASES(every_byte) {
  for (const std::string family : {"write", "ioctl", "cm"}) {
    add_case("all.every_byte_of_" + family, [family] {
      g_sweep = expect_every_byte_reported;
      for (const Scenario& scenario : scenarios()) {
        if (scenario.family == family) run(scenario);
      }
    });
  }
}

// What the scenarios cover, for test_coverage.py.
CASE(inventory) {
  g_sweep = print_fields;
  for (const Scenario& scenario : scenarios()) {
    printf("command %s %s\n", scenario.family.c_str(), scenario.command.c_str());
    run(scenario);
  }
}

}  // namespace commands
