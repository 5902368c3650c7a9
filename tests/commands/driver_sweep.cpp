#include "tests/commands/driver_sweep.h"

#include <cstring>

#include "tests/commands/output.h"

namespace commands {

void answer(Bytes where, uint32_t value) {
  memcpy(where.data, &value, sizeof value);
  poison(where.first(sizeof value));
}

Vendor Vendor::in_context(Bytes request, Bytes response, bool robust_udata) const {
  const int file = accepting_copy_of(open_uverbs());
  uint64_t support = robust_udata ? 2 : 0;
  Method method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT, id);
  method.in(UVERBS_ATTR_UHW_IN, request);
  method.out(UVERBS_ATTR_UHW_OUT, response);
  method.out(UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, support);
  send_accepted(method, {UVERBS_ATTR_UHW_OUT, UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT}, file);
  return {id, name, file};
}

void Vendor::sweep(uint32_t command, Bytes request, size_t response_size, Bytes data,
                   const Fields& used, Bytes pointed_to) const {
  const Bytes response = {reinterpret_cast<void*>(scratch_response()), response_size};
  Method method =
      frame_for_ioctl({command, request, response, data, {response.data + 256, 256}}, id);
  Wire wire = {"ioctl", {data, pointed_to}, used.under(name), [&] {
                 method.send(fd >= 0 ? fd : uverbs_fd());
               }};
  if (data.size <= sizeof(uint64_t)) {
    wire.regions[0] = method.attribute(UVERBS_ATTR_UHW_IN).data;
    wire.used = moved(wire.used, data, wire.regions[0].data);
  }
  commands::sweep(wire);
}

void Vendor::expect_wrote(uint32_t command, Bytes request, size_t core_size, size_t written,
                          Bytes data) const {
  constexpr size_t kRoomy = 256;
  Output core, answered;
  send_accepted({command, request, core.first(core_size), data, answered.first(kRoomy)}, id,
                fd >= 0 ? fd : accepting_fd());
  core.check_written(core_size);
  answered.check_written(written);
}

}  // namespace commands
