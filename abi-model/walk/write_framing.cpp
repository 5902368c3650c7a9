// write() on a uverbs descriptor: ib_uverbs_write and verify_hdr.
#include "abi-model/commands/catalog.h"
#include "abi-model/walk/framing.h"
#include "abi-model/walk/wire.h"

namespace abi_model {
namespace {

// Takes up to `length` bytes off the front.
Range take(Range& bytes, uint64_t length) {
  const Range taken{bytes.address, smaller(length, bytes.length)};
  bytes = {bytes.address + taken.length, bytes.length - taken.length};
  return taken;
}

void walk_legacy(Context& context, const Command& command, const WriteHeader& header, Range& rest) {
  Pending& state = context.state;
  constexpr uint64_t kLongest = UINT16_MAX * 4 - sizeof header;
  Range body = take(rest, kLongest);
  if (command.quirk == Command::ShortWrite && body.length == 8 && header.in_words == 4) {
    body.length = command.request.size();
  }
  const Range core = take(body, command.inline_driver_data ? command.request.size() : kLongest);

  Address response = 0;
  if (!command.response.empty() && core.length >= sizeof response &&
      context.host.read(core.address, &response, sizeof response)) {
    Range out{response, header.out_words * 4U};
    state.response = take(out, command.inline_driver_data ? command.response.size() : out.length);
    state.driver_response = out;
  }
  check_core(context, {core}, Use::Zero);
  check_driver_data(context, {body});
}

void walk_extended(Context& context, const WriteHeader& header, Range& rest) {
  ExtendedHeader extended{};
  const Range bytes = take(rest, sizeof extended);
  check_header(context, "ex_hdr", kExtendedHeader, bytes);
  if (bytes.length < sizeof extended ||
      !context.host.read(bytes.address, &extended, sizeof extended)) {
    return;
  }
  if (extended.response != 0) {
    Range out{extended.response, (header.out_words + extended.provider_out_words) * 8U};
    context.state.response = take(out, header.out_words * 8U);
    context.state.driver_response = out;
  }
  check_core(context, {take(rest, header.in_words * 8U)}, Use::Zero);
  check_driver_data(context, {take(rest, extended.provider_in_words * 8U)});
}

}  // namespace

void walk_write_request(Context& context) {
  Range rest{context.state.call.buffer, context.state.call.count};
  WriteHeader header{};
  const bool framed =
      rest.length >= sizeof header && context.host.read(rest.address, &header, sizeof header);
  const Command* command = framed ? find_write_command(header.command) : nullptr;
  const bool extended = command != nullptr && command->form == Form::Extended;
  announce(context, command, extended ? "extended write" : "write");
  if (command == nullptr) {
    check_unparsed(context, "request", rest, Use::Undecoded);
    return;
  }

  if (extended || !command->response.empty()) context.set(Var::SizedResponse, 1);
  check_header(context, "hdr", kWriteHeader, take(rest, sizeof header));
  if (extended) {
    walk_extended(context, header, rest);
  } else {
    walk_legacy(context, *command, header, rest);
  }
  check_unparsed(context, "tail", rest, Use::Unread);
}

}  // namespace abi_model
