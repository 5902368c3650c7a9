// usnic's request to create a QP, which is in no uapi header.
#pragma once

#include <cstdint>

namespace usnic {

enum Transport : uint32_t { kUnknown, kRoceCustom, kIpv4Udp };

struct CreateQp {
  struct {
    Transport trans_type;
    union {
      struct {
        uint32_t sock_fd;
      } udp;
      struct {
        uint16_t port_num;
      } usnic_roce;
    };
  } spec;
};

}  // namespace usnic
