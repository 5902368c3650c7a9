// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/file_tree.h"

#include <endian.h>
#include <net/if.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_cm.h>
#include <sys/stat.h>

#include <filesystem>

#include "dma-exchange/exchange.h"
#include "dma-exchange/reasons.h"
#include "verbs-runtime/device/gid_table.h"

namespace runtime {

namespace fs = std::filesystem;

namespace {

constexpr char kVerbs[] = "/sys/class/infiniband_verbs/uverbs0/";
constexpr char kNodes[] = "/dev/infiniband/";

template <class... Numbers>
std::string formatted(const char* format, Numbers... numbers) {
  char text[128];
  std::snprintf(text, sizeof text, format, numbers...);
  return text;
}

// As in 0002:c903:0000:0010.
std::string in_groups(const void* data, size_t size) {
  const auto* bytes = static_cast<const uint8_t*>(data);
  std::string text;
  for (size_t index = 0; index < size; index += 2)
    text += formatted(index ? ":%02x%02x" : "%02x%02x", bytes[index], bytes[index + 1]);
  return text;
}

bool is_within(const std::string& path, std::string_view directory) {
  return path.starts_with(directory) &&
         (path.size() == directory.size() || path[directory.size()] == '/');
}

}  // namespace

FileTree::FileTree(Topology& topology, std::string root)
    : port_(topology.devices[0].ports[0]), root_(std::move(root)) {
  // Readable by clients that change their user.
  const mode_t mask = umask(022);
  populate();
  umask(mask);
}

std::span<const char* const> FileTree::places() {
  static constexpr const char* kPlaces[] = {"/dev/infiniband", "/sys/class/infiniband",
                                            "/sys/class/infiniband_verbs",
                                            "/sys/class/misc/rdma_cm"};
  return kPlaces;
}

void FileTree::put(const std::string& path, const std::string& line) const {
  const fs::path whole = root_ + path;
  fs::create_directories(whole.parent_path());
  // Overwritten in place, so that a reader never finds it empty.
  const std::string text = line + "\n";
  const Fd file = Fd::open(whole, O_WRONLY | O_CREAT, 0644);
  const auto size = static_cast<ssize_t>(text.size());
  if (!file || write(file.get(), text.data(), size) != size || ftruncate(file.get(), size) != 0)
    fail_with_errno("cannot write " + whole.string());
}

std::string FileTree::device_directory() const {
  return formatted("/sys/class/infiniband/%s/", port_.adapter.identity.name);
}

std::string FileTree::port_directory() const {
  return device_directory() + formatted("ports/%u/", kPort);
}

void FileTree::populate() {
  const Identity& identity = port_.adapter.identity;
  const std::string device = device_directory(), port = port_directory(), verbs = kVerbs,
                    pci = device + "device/";
  const uint64_t guid = htobe64(identity.node_guid);
  const bool roce = port_.is_roce();

  put(device + "node_type", "1: CA");
  put(device + "node_desc", formatted("uverbs-run %s", identity.name));
  put(device + "node_guid", in_groups(&guid, sizeof guid));
  put(device + "sys_image_guid", in_groups(&guid, sizeof guid));
  put(device + "fw_ver",
      formatted("%lu.%lu.%lu", identity.firmware[0], identity.firmware[1], identity.firmware[2]));
  put(device + "hca_type", identity.hca_type);
  put(device + "hw_rev", "0");
  put(device + "board_id", "uverbs-run");
  put(pci + "vendor", formatted("0x%04x", identity.pci_vendor));
  put(pci + "device", formatted("0x%04x", identity.part_id));
  put(pci + "modalias", formatted("pci:v%08Xd%08Xsv%08Xsd00000000bc02sc80i00", identity.pci_vendor,
                                  identity.part_id, identity.pci_vendor));
  put(pci + "numa_node", "-1");
  if (roce) fs::create_directories(root_ + pci + "net/lo");
  const std::string driver = sysfs() + "/bus/pci/drivers/" + identity.pci_driver;
  fs::create_directories(driver);
  fs::create_directory_symlink(driver, root_ + pci + "driver");

  put(port + "state", "4: ACTIVE");
  put(port + "phys_state", "5: LinkUp");
  put(port + "link_layer", roce ? "Ethernet" : "InfiniBand");
  put(port + "rate", "40 Gb/sec (4X QDR)");
  put(port + "lid", formatted("0x%x", roce ? 0 : kLid));
  put(port + "lid_mask_count", "0");
  put(port + "pkeys/0", formatted("0x%04x", kDefaultPkey));
  update(port_);

  put("/sys/class/infiniband_verbs/abi_version", std::to_string(IB_USER_VERBS_ABI_VERSION));
  put(verbs + "ibdev", identity.name);
  put(verbs + "abi_version", std::to_string(identity.abi_version));
  put(verbs + dma_exchange::kAttribute, std::to_string(dma_exchange::kVersion));
  put(verbs + "dev", formatted("%u:%u", kUverbsNode.major, kUverbsNode.minor));
  fs::create_directory_symlink(root_ + pci, root_ + verbs + "device");
  put("/sys/class/misc/rdma_cm/abi_version", std::to_string(RDMA_USER_CM_ABI_VERSION));
  put("/sys/class/misc/rdma_cm/dev", formatted("%u:%u", kCmNode.major, kCmNode.minor));
  for (const std::string& directory : {verbs, std::string("/sys/class/misc/rdma_cm/")})
    put(directory + dma_exchange::reasons::kAttribute,
        std::to_string(dma_exchange::reasons::kVersion));
  for (const Node& node : {kUverbsNode, kCmNode}) put(std::string(kNodes) + node.name, "");
}

void FileTree::update(const Port& port) {
  const GidTable table(port);
  const bool first = listed_.empty();
  listed_.resize(table.size());
  for (uint32_t index = 0; index < table.size(); ++index) {
    const PortAddress entry = table.entry(index);
    if (!first && entry == listed_[index]) continue;
    listed_[index] = entry;
    const auto file_in = [this, index](const char* directory) {
      return port_directory() + formatted("%s/%u", directory, index);
    };
    const std::string interface_file = file_in("gid_attrs/ndevs");
    put(file_in("gids"), in_groups(entry.gid.raw.data(), entry.gid.raw.size()));
    if (first)
      put(file_in("gid_attrs/types"),
          table.type(index) == IB_UVERBS_GID_TYPE_ROCE_V2 ? "RoCE v2" : "IB/RoCE v1");
    char interface[IF_NAMESIZE];
    if (entry.interface != 0 && if_indextoname(entry.interface, interface)) {
      put(interface_file, interface);
    } else {
      fs::remove(root_ + interface_file);
    }
  }
}

std::string FileTree::redirect(const std::string& path) const {
  if (path.find("infiniband") == std::string::npos && path.find("rdma_cm") == std::string::npos)
    return {};
  std::string normal = fs::path(path).lexically_normal();
  if (node_at(normal)) return normal;
  for (const char* directory : places()) {
    if (is_within(normal, directory)) return root_ + normal;
  }
  return {};
}

const Node* FileTree::node_at(const std::string& our_path) const {
  for (const Node* node : {&port_.device.node, &kCmNode}) {
    if (our_path == root_ + kNodes + node->name) return node;
  }
  return nullptr;
}

}  // namespace runtime
