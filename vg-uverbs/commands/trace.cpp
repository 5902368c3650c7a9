#include "vg-uverbs/commands/trace.h"

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/base/text.h"

namespace uverbscheck {
namespace {

using abi_model::Field;
using abi_model::Verdict;

Line name_and_value(const Field& field) {
  abi_model::Text name, value;
  field.name(name);
  field.value(value);
  Line line;
  line.add("%s", name.c_str());
  if (field.index >= 0) line.add(" #%lld", static_cast<Long>(field.index));
  return line.add(" = %s", value.c_str());
}

class Tracer final : public abi_model::Observer {
 public:
  explicit Tracer(int fd = -1) : fd_(fd) {}

  void command(const abi_model::CommandSeen& command) override {
    VG_(umsg)("%s %s on fd %d, by %s\n", command.family, command.name, fd_, command.form);
  }

  bool buffer(const Field& /*bytes*/, abi_model::Direction /*direction*/) override { return true; }

  void field(const Field& field) override {
    Line line = name_and_value(field);
    if (const Flaw flaw = first_flaw({field.address, field.size})) {
      line.add(flaw.kind == Flaw::Undefined ? "  [undefined]" : "  [unaddressable]");
    }
    if (field.verdict == Verdict::Ignored) line.add("  [ignored]");
    if (field.verdict == Verdict::Undecoded) line.add("  [undecoded]");
    VG_(umsg)("    %s\n", line.c_str());
  }

  void unknown_attribute(uint16_t id) override {
    VG_(umsg)("    attribute 0x%x  [unknown, not checked]\n", UInt{id});
  }

  bool written(const Field& /*bytes*/) override { return true; }

  void response_field(const Field& field) override {
    VG_(umsg)("    -> %s\n", name_and_value(field).c_str());
  }

 private:
  int fd_;
};

}  // namespace

void trace_request(int fd, const abi_model::Call& call, abi_model::Host& host) {
  Tracer tracer(fd);
  abi_model::Pending unused;
  abi_model::walk_request(call, host, tracer, unused);
}

void trace_response(const abi_model::CommandSeen& command, const abi_model::Pending& pending,
                    int error, abi_model::Host& host) {
  Line result;
  result.add(error ? "failed with " : "succeeded");
  if (error) add_errno_name(result, error);
  VG_(umsg)("%s %s %s\n", command.family, command.name, result.c_str());
  Tracer tracer;
  abi_model::walk_response(pending, error, host, tracer);
}

}  // namespace uverbscheck
