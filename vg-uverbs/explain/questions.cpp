#include "vg-uverbs/explain/questions.h"

#include <linux/errno.h>

#include "vg-uverbs/base/syscall_numbers.h"
#include "vg-uverbs/known/ports.h"

namespace uverbscheck::explain {
namespace {

int errno_of(SysRes result) {
  return sr_isError(result) ? sr_Err(result) : 0;
}

template <typename Message>
int send(const File& file, const Message& message) {
  int error = EINTR;
  while (error == EINTR) {
    error = errno_of(own_syscall(__NR_write, any_descriptor_of(file),
                                 reinterpret_cast<UWord>(&message), sizeof message));
  }
  return error;
}

template <typename Request, typename Response>
int query(const File& file, UInt opcode, Request request, Response& response) {
  request.response = reinterpret_cast<Addr>(&response);
  struct {
    ib_uverbs_cmd_hdr header;
    UChar body[sizeof request];
  } message{{opcode, sizeof message / 4, sizeof response / 4}, {}};
  VG_(memcpy)(message.body, &request, sizeof request);
  return send(file, message);
}

Line gid_at(const File& file, UInt port, UInt index) {
  return port_attribute(file, port, Line().add("gids/%u", index));
}

}  // namespace

bool ask_device(const File& file, Question::Kind kind, UInt code, ULong object, Causes& causes) {
  namespace reasons = dma_exchange::reasons;
  reasons::Answer answer = {};
  const Question question{reasons::kQuestionCommand,      reasons::kVersion, kind, code, object,
                          reinterpret_cast<Addr>(&answer)};
  if (!file.gives_reasons || send(file, question) != 0) return true;
  answer.text[sizeof answer.text - 1] = '\0';
  if (*answer.text) causes.set_from_device(answer.text);
  return !answer.was_asked_for;
}

int query_device(const File& file, ib_uverbs_query_device_resp& device) {
  return query(file, IB_USER_VERBS_CMD_QUERY_DEVICE, ib_uverbs_query_device{}, device);
}

int query_port(const File& file, UInt port, ib_uverbs_query_port_resp& attributes) {
  ib_uverbs_query_port request = {};
  request.port_num = port;
  return query(file, IB_USER_VERBS_CMD_QUERY_PORT, request, attributes);
}

Line describe_gid(const UChar* gid) {
  Line text;
  for (int i = 0; i < 16; i += 2) text.add(i ? ":%02x%02x" : "%02x%02x", gid[i], gid[i + 1]);
  return text;
}

bool is_gid_at(const File& file, UInt port, UInt index, const UChar* gid) {
  return VG_STREQ(gid_at(file, port, index).c_str(), describe_gid(gid).c_str());
}

bool is_gid_entry_empty(const File& file, UInt port, UInt index) {
  constexpr UChar none[16] = {};
  return is_gid_at(file, port, index, none);
}

bool lacks_address(const void* socket_address, UInt size) {
  constexpr UWord datagram_socket = 2;
  const auto family = *static_cast<const UShort*>(socket_address);
  const SysRes socket = own_syscall(__NR_socket, family, datagram_socket, 0);
  if (sr_isError(socket)) return false;
  const int error = errno_of(
      own_syscall(__NR_bind, sr_Res(socket), reinterpret_cast<UWord>(socket_address), size));
  VG_(close)(sr_Res(socket));
  return error == EADDRNOTAVAIL;
}

}  // namespace uverbscheck::explain
