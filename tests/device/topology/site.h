// A client of one port, on a fabric of two devices with two ports each.
#pragma once

#include <string>

#include "tests/device/rig.h"

namespace device {

// Null, with errno set, if it cannot be opened.
ibv_context* open_device(int index);

// Its objects last until the case ends. Both queues of its QPs complete on `cq`.
struct Site {
  Site(int device, uint8_t port_number);

  ibv_port_attr attributes() const;
  ibv_gid gid() const;
  // From here.
  ibv_ah_attr path_to(const Site& other) const;

  ibv_qp* create_qp(ibv_qp_type type = IBV_QPT_RC) const;  // In INIT.
  // To RTS. It gives a request up after a few milliseconds, unless it is `patient`.
  void start(ibv_qp* qp, const ibv_ah_attr& path, uint32_t peer_qpn, bool patient = false) const;
  int try_rtr(ibv_qp* qp, const ibv_ah_attr& path, uint32_t peer_qpn) const;

  void take_port_event(ibv_event_type type, int port_number) const;
  bool has_event() const { return is_readable(context, context->async_fd); }
  // The first line of one of the port's files.
  std::string in_sysfs(const std::string& file) const;

  std::string name;  // "mlx4_1/2"
  uint8_t port;
  ibv_context* context;
  ibv_pd* pd;
  ibv_cq* cq;
  Region source{pd, kPage}, target{pd, kPage};
};

// Two connected RC QPs.
struct Rail {
  Rail(const Site& sender, const Site& receiver, bool patient = false);

  void post_write() const;
  // Fails the case unless a write ends so, and has arrived if it succeeds.
  void check_write(ibv_wc_status status = IBV_WC_SUCCESS) const;

  const Site &from, &to;
  ibv_qp *a = from.create_qp(), *b = to.create_qp();
};

// Sends one, and returns whether it came. `got` is then its completion.
bool datagram_arrives(const Site& from, const Site& to, ibv_ah_attr path, ibv_wc* got = nullptr);

}  // namespace device
