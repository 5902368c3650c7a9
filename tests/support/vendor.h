// What the cases need to know of the device that they run on, and cannot ask it.
#pragma once

#include <cstdint>
#include <string>

namespace support {

// By the name of the first device. Neither holds on Soft-RoCE.
bool on_mlx4();
bool on_mlx5();

// Ends the case on mlx5, whose driver moves no QP to SQD.
void skip_without_sqd();

// Ends the case on a provider that takes a post whatever the QP's state.
void skip_if_any_state_takes_posts();

// What the software device claims, for the cases that hold its messages to the numbers.
struct VendorLimits {
  int max_pd, max_qp_wr, max_qp_init_rd_atom;
};

VendorLimits vendor_limits();

// GID 0 of the software device's first port, with --link=ib.
const char* first_ib_gid();

// For the header of an ioctl, on the software device.
uint32_t driver_id();

// "mlx5_1" and "mlx5_1/2", on the software device.
std::string device_name(int index = 0);
std::string port_name(int device, int port);

}  // namespace support
