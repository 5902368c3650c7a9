#include <endian.h>
#include <sys/sysmacros.h>

#include <filesystem>

#include "tests/providers/kernel/discovery.h"

namespace mock {
namespace {

namespace fs = std::filesystem;

template <class... Values>
std::string printed(const char* format, Values... values) {
  char text[128];
  std::snprintf(text, sizeof text, format, values...);
  return text;
}

std::string in_groups(uint64_t value) {
  return printed("%04lx:%04lx:%04lx:%04lx", value >> 48, value >> 32 & 0xffff, value >> 16 & 0xffff,
                 value & 0xffff);
}

}  // namespace

Sysfs::Sysfs(const Devices& devices) : root_(fs::temp_directory_path() / "mock-kernel.XXXXXX") {
  if (!mkdtemp(root_.data())) runtime::fail_with_errno("cannot make " + root_);
  put("/class/infiniband_verbs/abi_version", std::to_string(IB_USER_VERBS_ABI_VERSION));
  for (const Device& device : devices) add(device);
}

Sysfs::~Sysfs() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Sysfs::put(const std::string& path, const std::string& line) const {
  fs::create_directories(fs::path(root_ + path).parent_path());
  const runtime::Fd file = runtime::Fd::open(root_ + path, O_WRONLY | O_CREAT, 0644);
  if (dprintf(file.get(), "%s\n", line.c_str()) < 0)
    runtime::fail_with_errno("cannot write " + path);
}

void Sysfs::add(const Device& device) const {
  const Driver& driver = device.driver;
  const std::string own = "/class/infiniband/" + device.name, port = own + "/ports/1";
  const std::string verbs = "/class/infiniband_verbs/" + device.node_name;
  const char* const links[] = {"Unknown", "InfiniBand", "Ethernet"};
  const char* const types[] = {"", "CA", "", "", "RNIC", "", "", "unspecified"};

  put(own + "/node_type", printed("%u: %s", device.node_type(), types[device.node_type()]));
  put(own + "/node_guid", in_groups(device.guid()));
  put(own + "/fw_ver", "1.2.3");
  put(port + "/link_layer", links[device.port().link_layer]);
  put(port + "/state", "4: ACTIVE");
  put(port + "/lid", printed("0x%x", device.port().lid));
  put(port + "/pkeys/0", "0xffff");
  const ib_uverbs_gid_entry entry = device.gid();
  put(port + "/gids/0", in_groups(be64toh(entry.gid[0])) + ":" + in_groups(be64toh(entry.gid[1])));
  put(port + "/gid_attrs/types/0", driver.link == Link::kRoce ? "RoCE v2" : "IB/RoCE v1");
  put(verbs + "/ibdev", device.name);
  put(verbs + "/abi_version", std::to_string(driver.abi_version));
  put(verbs + "/dev", printed("%u:%u", major(device.node_number), minor(device.node_number)));

  // Software devices have no parent.
  if (driver.id == RDMA_DRIVER_RXE) put(own + "/parent", "lo");
  if (!driver.parent_driver) return;
  const std::string parent = own + "/device";
  put(parent + "/vendor", printed("0x%04x", driver.pci_vendor));
  put(parent + "/device", printed("0x%04x", driver.pci_device));
  put(parent + "/modalias", printed("pci:v%08Xd%08Xsv00000000sd00000000bc02sc00i00",
                                    driver.pci_vendor, driver.pci_device));
  const std::string bound_to = root_ + "/bus/pci/drivers/" + driver.parent_driver;
  fs::create_directories(bound_to);
  fs::create_directory_symlink(bound_to, root_ + parent + "/driver");
  fs::create_directory_symlink(root_ + parent, root_ + verbs + "/device");
}

}  // namespace mock
