// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/admission.h"

namespace runtime {

void admit(const Call& call) {
  // Providers ask for the device's limits as a part of ibv_open_device.
  static constexpr std::string_view kAfterOpening[] = {"ibv_query_device"};
  Context& context = call.context;
  context.refusals.count_call();
  if (!context.started) context.refusals.leave_uncounted(kAfterOpening);
  // Linux has released a context's pages by the time that close() returns.
  if (call.caller.memlock()) context.files.collect_closed();
}

}  // namespace runtime
