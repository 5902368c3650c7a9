// write() on an rdma_cm descriptor: ucma_write.
#include "abi-model/commands/catalog.h"
#include "abi-model/walk/framing.h"
#include "abi-model/walk/wire.h"

namespace abi_model {
namespace {

void find_response(Context& context, const Command& command, const CmHeader& header,
                   Range request) {
  const Scope scope{.members = command.request.members};
  const uint64_t offset = resolve(scope, "response").offset;
  Address response = 0;
  if (offset + sizeof response > request.length ||
      !context.host.read(request.address + offset, &response, sizeof response)) {
    return;
  }
  const bool ignores_out = command.quirk == Command::IgnoresOutLength;
  context.state.response = {response, ignores_out ? command.response.size() : header.out};
}

}  // namespace

void walk_cm_request(Context& context) {
  const Call& call = context.state.call;
  CmHeader header{};
  const bool framed =
      call.count >= sizeof header && context.host.read(call.buffer, &header, sizeof header);
  const Command* command = framed ? find_cm_command(header.cmd) : nullptr;
  announce(context, command, "write");
  if (command == nullptr) {
    check_unparsed(context, "request", {call.buffer, call.count}, Use::Undecoded);
    return;
  }

  const bool responds = !command->response.empty() || command->responses.size() != 0;
  if (responds && command->quirk != Command::IgnoresOutLength) context.set(Var::SizedResponse, 1);
  check_header(context, "hdr", kCmHeader, {call.buffer, sizeof header});

  // Once hdr.in fits the write, a handler copies its struct even from beyond the write's end.
  const uint64_t written = call.count - sizeof header;
  Range request{call.buffer + sizeof header, command->request.size()};
  if (command->quirk == Command::HonoursLength) request.length = smaller(request.length, header.in);
  if (header.in > written) request.length = smaller(request.length, written);

  if (responds) find_response(context, *command, header, request);
  check_core(context, {request}, Use::Unread);
  if (written > request.length) {
    check_unparsed(context, "tail", {request.address + request.length, written - request.length},
                   Use::Unread);
  }
}

}  // namespace abi_model
