#include "vg-uverbs/explain/refusal.h"

namespace uverbscheck::explain {

const ib_uverbs_query_device_resp* Refusal::device() {
  if (device_error_ < 0) device_error_ = query_device(file, device_);
  return device_error_ ? nullptr : &device_;
}

bool Refusal::check_port(const char* member, UInt port) {
  if (!device() || (port >= 1 && port <= device()->phys_port_cnt)) return true;
  if (!is(EINVAL)) return false;
  Line& line = causes.fact().add("%s is %u, and the device", member, port);
  if (device()->phys_port_cnt == 1) {
    line.add("'s only port is 1");
  } else {
    line.add("'s ports are 1 to %u", device()->phys_port_cnt);
  }
  return false;
}

bool Refusal::check_limit(const char* member, ULong value, const char* limit_name, ULong limit,
                          bool is_sure) {
  if (value <= limit) return true;
  causes.fact_if(is_sure).add("%s is %llu, and the device's %s is %llu", member, value, limit_name,
                              limit);
  return false;
}

}  // namespace uverbscheck::explain
