#include "tests/support/vendor.h"

#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include <cerrno>

#include "tests/support/cases.h"

namespace support {
namespace {

// It leaves errno alone, so that it can stand in the check of a failure.
const std::string& vendor_name() {
  static const std::string name = [] {
    const int error = errno;
    ibv_device** devices = ibv_get_device_list(nullptr);
    if (devices == nullptr || devices[0] == nullptr) fail("no RDMA device: run under uverbs-run");
    const std::string first = devices[0]->name;
    ibv_free_device_list(devices);
    errno = error;
    return first.substr(0, first.find('_'));
  }();
  return name;
}

}  // namespace

bool on_mlx4() {
  return vendor_name() == "mlx4";
}

bool on_mlx5() {
  return vendor_name() == "mlx5";
}

void skip_without_sqd() {
  if (on_mlx5()) skip("mlx5 has no SQD");
}

void skip_if_any_state_takes_posts() {
  if (on_mlx4()) skip("mlx4 takes a post in any state");
  // This function came in rdma-core 40, as did the check of the state.
  void* provider = on_mlx5() ? dlopen("libmlx5.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (provider && !dlsym(provider, "mlx5dv_devx_create_eq"))
    skip("this libmlx5 takes a post in any state");
}

VendorLimits vendor_limits() {
  if (on_mlx5()) return {.max_pd = 65536, .max_qp_wr = 32768, .max_qp_init_rd_atom = 16};
  return {.max_pd = 32764, .max_qp_wr = 16351, .max_qp_init_rd_atom = 128};
}

const char* first_ib_gid() {
  return on_mlx5() ? "fe80::2:c905:0:11" : "fe80::2:c903:0:11";
}

uint32_t driver_id() {
  return on_mlx5() ? RDMA_DRIVER_MLX5 : RDMA_DRIVER_MLX4;
}

std::string device_name(int index) {
  return vendor_name() + '_' + std::to_string(index);
}

std::string port_name(int device, int port) {
  return device_name(device) + '/' + std::to_string(port);
}

}  // namespace support
