// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/methods.h"

#include "verbs-runtime/uverbs/admission.h"

namespace runtime {

namespace {

const Method& find_method(uint16_t object, uint16_t id) {
  for (const Method& method :
       object == UVERBS_OBJECT_DEVICE ? device_methods() : object_methods()) {
    if (method.object == object && method.id == id) return method;
  }
  // This sends the library to the same command's write() form, if it has one.
  refuse_routinely(EPROTONOSUPPORT, "The device has no method {} of object {}", id, object);
}

// INVOKE_WRITE only carries one, and the async event file is the last step of ibv_open_device.
bool is_a_call(const Method& method) {
  return method.object != UVERBS_OBJECT_ASYNC_EVENT &&
         (method.object != UVERBS_OBJECT_DEVICE || method.id != UVERBS_METHOD_INVOKE_WRITE);
}

}  // namespace

void run_method(Context& context, Caller& caller, uint64_t argument) {
  const auto header = caller.memory().load<ib_uverbs_ioctl_hdr>(argument);
  context.refusals.name_verb(verb_of_method(header.object_id, header.method_id));
  require(header.length <= kPageSize, "The ioctl's length is {}, and can be at most {}",
          header.length, kPageSize);
  const size_t length = sizeof header + header.num_attrs * sizeof(ib_uverbs_attr);
  require(header.length == length, "The ioctl's length is {}, and num_attrs of {} makes it {}",
          header.length, header.num_attrs, length);
  require_zero(header.reserved1, "The ioctl's reserved1", EPROTONOSUPPORT);
  require_zero(header.reserved2, "The ioctl's reserved2", EPROTONOSUPPORT);
  const uint32_t driver = context.device.adapter.identity.driver_id;
  require(header.driver_id == driver, "The ioctl's driver_id is {}, and the device's is {}",
          header.driver_id, driver);
  const Method& method = find_method(header.object_id, header.method_id);
  Attributes attributes(context, caller, method.attributes, argument + sizeof header,
                        header.num_attrs);
  if (is_a_call(method)) admit(attributes.call);
  method.run(attributes);
  attributes.mark_written(UVERBS_ATTR_UHW_OUT);
}

}  // namespace runtime
