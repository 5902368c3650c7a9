#include "vg-uverbs/known/device_nodes.h"

#include <infiniband/verbs.h>

#include "dma-exchange/exchange.h"
#include "dma-exchange/reasons.h"
#include "vg-uverbs/known/sysfs.h"

namespace uverbscheck {
namespace {

using abi_model::Driver;

constexpr UInt misc_major = 10;
// The first 32 uverbs devices have fixed numbers; later ones are known to sysfs alone.
constexpr UInt infiniband_major = 231;
constexpr UInt first_uverbs_minor = 192;
constexpr UInt fixed_uverbs_minors = 32;

struct DeviceNumber {
  explicit DeviceNumber(ULong rdev)
      : major((rdev >> 8) & 0xfff), minor((rdev & 0xff) | ((rdev >> 12) & 0xfff00)) {}
  UInt major, minor;
};

bool holds_number(const Line& path, DeviceNumber number) {
  return VG_STREQ(first_line_of(path).c_str(),
                  Line().add("%u:%u", number.major, number.minor).c_str());
}

bool gives_reasons(const Line& directory) {
  const Line version = first_line_of(Line(directory).add("/%s", dma_exchange::reasons::kAttribute));
  return VG_(strtoull10)(version.c_str(), nullptr) == dma_exchange::reasons::kVersion;
}

Driver driver_of(const char* sysfs, const Line& directory, const char* name) {
  // On older kernels a software device's `device` is its network card, so these two go first.
  // Only rxe has `parent`.
  if (*first_line_of(Line().add("%s/class/infiniband/%s/parent", sysfs, name)).c_str()) {
    return Driver::Rxe;
  }
  const Line description =
      first_line_of(Line().add("%s/class/infiniband/%s/node_desc", sysfs, name));
  if (VG_STREQ(description.c_str(), "Software iWARP stack")) return Driver::Siw;
  char target[256] = {};
  VG_(readlink)(Line(directory).add("/device/driver").c_str(), target, sizeof target - 1);
  return abi_model::driver_named(VG_(basename)(target));
}

bool find_uverbs_device(const char* sysfs, DeviceNumber number, Node& node) {
  const Line devices = Line().add("%s/class/infiniband_verbs", sysfs);
  const Int fd = VG_(fd_open)(devices.c_str(), VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
  if (fd < 0) return false;
  bool found = false;
  alignas(vki_dirent64) char entries[2048];
  while (!found) {
    const Int length =
        VG_(getdents64)(fd, reinterpret_cast<vki_dirent64*>(entries), sizeof entries);
    if (length <= 0) break;
    for (Int offset = 0; offset < length && !found;) {
      const auto* entry = reinterpret_cast<const vki_dirent64*>(entries + offset);
      offset += entry->d_reclen;
      if (entry->d_name[0] == '.') continue;
      const Line directory = Line(devices).add("/%s", entry->d_name);
      found = holds_number(Line(directory).add("/dev"), number);
      if (!found) continue;
      VG_(strncpy)
      (node.name, first_line_of(Line(directory).add("/ibdev")).c_str(), sizeof node.name - 1);
      node.driver = driver_of(sysfs, directory, node.name);
      node.gives_reasons = gives_reasons(directory);
      const Line type =
          first_line_of(Line().add("%s/class/infiniband/%s/node_type", sysfs, node.name));
      node.is_iwarp = VG_(strtoll10)(type.c_str(), nullptr) == IBV_NODE_RNIC;
      const Line offered = first_line_of(Line(directory).add("/%s", dma_exchange::kAttribute));
      node.exchange_version = VG_(strtoull10)(offered.c_str(), nullptr);
    }
  }
  VG_(close)(fd);
  return found;
}

bool is_rdma_cm(const char* sysfs, ULong rdev) {
  if (holds_number(Line().add("%s/class/misc/rdma_cm/dev", sysfs), DeviceNumber(rdev))) return true;
  // A container may have the node without its sysfs entry.
  vg_stat node;
  return !sr_isError(VG_(stat)("/dev/infiniband/rdma_cm", &node)) && node.rdev == rdev;
}

}  // namespace

Node identify_node(int fd) {
  vg_stat status;
  if (VG_(fstat)(fd, &status) != 0) return {NodeKind::NotOpen};
  if (!VKI_S_ISCHR(status.mode)) return {NodeKind::Other};

  const char* sysfs = sysfs_root();
  const DeviceNumber number(status.rdev);
  if (number.major == misc_major) {
    if (!is_rdma_cm(sysfs, status.rdev)) return {NodeKind::Other};
    return {.kind = NodeKind::RdmaCm,
            .gives_reasons = gives_reasons(Line().add("%s/class/misc/rdma_cm", sysfs))};
  }
  Node node{NodeKind::Uverbs};
  const bool fixed =
      number.major == infiniband_major && number.minor - first_uverbs_minor < fixed_uverbs_minors;
  return find_uverbs_device(sysfs, number, node) || fixed ? node : Node{NodeKind::Other};
}

}  // namespace uverbscheck
