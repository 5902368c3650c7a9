// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/methods.h"

namespace runtime {

namespace {

const Method& find_method(uint16_t object, uint16_t id) {
  for (const Method& method :
       object == UVERBS_OBJECT_DEVICE ? device_methods() : object_methods()) {
    if (method.object == object && method.id == id) return method;
  }
  // This sends the library to the same command's write() form, if it has one.
  refuse(EPROTONOSUPPORT);
}

}  // namespace

void run_method(Context& context, Caller& caller, uint64_t argument) {
  const auto header = caller.memory().load<ib_uverbs_ioctl_hdr>(argument);
  require(header.length <= kPageSize &&
          header.length == sizeof header + header.num_attrs * sizeof(ib_uverbs_attr));
  require(header.reserved1 == 0 && header.reserved2 == 0, EPROTONOSUPPORT);
  require(header.driver_id == context.fabric.port.adapter.identity.driver_id);
  const Method& method = find_method(header.object_id, header.method_id);
  Attributes attributes(context, caller, method.attributes, argument + sizeof header,
                        header.num_attrs);
  method.run(attributes);
  attributes.mark_written(UVERBS_ATTR_UHW_OUT);
}

}  // namespace runtime
