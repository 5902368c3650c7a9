#include "tests/providers/kernel/device.h"

#include <endian.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "tests/providers/kernel/call.h"

namespace mock {

std::map<std::string, Driver>& drivers() {
  static std::map<std::string, Driver> all;
  return all;
}

Registration::Registration(const Driver& driver) {
  drivers().emplace(driver.name, driver);
}

void refuse(int error) {
  runtime::refuse(error, "The mock kernel refuses this");
}

Device::Device(const Driver& its_driver, uint32_t its_index, Behaviour behaviour)
    : driver(its_driver),
      index(its_index),
      name(std::string(driver.name) + "_0"),
      node_name("uverbs" + std::to_string(index)),
      node_number(makedev(runtime::kUverbsNode.major, runtime::kUverbsNode.minor + index)),
      behaviour_(behaviour) {}

bool Device::has(uint32_t features) const {
  const uint32_t extra = is_new_kernel() ? driver.features_added : driver.features_removed;
  return ((driver.features | extra) & features) == features;
}

uint8_t Device::node_type() const {
  constexpr uint8_t kChannelAdapter = 1, kRnic = 4, kUnspecified = 7;
  if (driver.link == Link::kEfa) return kUnspecified;
  return driver.link == Link::kIwarp ? kRnic : kChannelAdapter;
}

ib_uverbs_ex_query_device_resp Device::limits() const {
  constexpr uint32_t kMany = 1 << 16;
  ib_uverbs_ex_query_device_resp all{};
  ib_uverbs_query_device_resp& base = all.base;
  base.fw_ver = 0x0001'0002'0003;
  base.node_guid = base.sys_image_guid = htobe64(guid());
  base.max_mr_size = UINT64_MAX;
  base.page_size_cap = ~(kPage - 1);
  base.vendor_id = driver.pci_vendor;
  base.vendor_part_id = driver.pci_device;
  base.max_qp = base.max_cq = base.max_cqe = base.max_mr = base.max_pd = kMany;
  base.max_qp_wr = 4096;
  base.max_sge = base.max_sge_rd = 4;
  base.max_qp_rd_atom = base.max_qp_init_rd_atom = 16;
  base.max_pkeys = base.phys_port_cnt = 1;
  base.device_cap_flags = IB_UVERBS_DEVICE_MEM_MGT_EXTENSIONS;
  if (has(kAh)) base.max_ah = kMany;
  if (has(kMulticast)) base.max_mcast_grp = base.max_mcast_qp_attach = 64;
  if (has(kXrc)) base.device_cap_flags |= IB_UVERBS_DEVICE_XRC;
  if (has(kFlow)) base.device_cap_flags |= IB_UVERBS_DEVICE_MANAGED_FLOW_STEERING;
  if (has(kSrq)) {
    base.max_srq = kMany;
    base.max_srq_wr = base.max_qp_wr;
    base.max_srq_sge = base.max_sge;
  }
  if (has(kMw)) {
    base.max_mw = kMany;
    base.device_cap_flags |= IB_UVERBS_DEVICE_MEM_WINDOW | IB_UVERBS_DEVICE_MEM_WINDOW_TYPE_2B;
  }
  if (has(kWq)) {
    all.max_wq_type_rq = kMany;
    all.rss_caps = {1 << kRawPacket, kMany, 2048};
  }
  if (has(kModerateCq)) all.cq_moderation_caps = {UINT16_MAX, 4095};
  if (has(kDm)) all.max_dm_size = 1 << 17;
  if (driver.describe) driver.describe(all);
  all.device_cap_flags_ex |= base.device_cap_flags;
  return all;
}

ib_uverbs_query_port_resp Device::port() const {
  constexpr uint8_t kActive = 4, kMtu4096 = 5, kFourLanes = 2, kEdr = 32, kLinkUp = 5;
  const bool infiniband = driver.link == Link::kInfiniband, efa = driver.link == Link::kEfa;
  constexpr uint32_t kIpBasedGids = 1 << 26;
  return {.port_cap_flags = driver.link == Link::kRoce ? kIpBasedGids : 0,
          .max_msg_sz = efa ? 8928U : 1U << 30,
          .gid_tbl_len = 1,
          .pkey_tbl_len = 1,
          .lid = infiniband,
          .sm_lid = infiniband,
          .state = kActive,
          .max_mtu = kMtu4096,
          .active_mtu = kMtu4096,
          .active_width = kFourLanes,
          .active_speed = kEdr,
          .phys_state = kLinkUp,
          .link_layer = static_cast<uint8_t>(efa          ? 0
                                             : infiniband ? 1
                                                          : 2),
          .flags = driver.link == Link::kRoce ? uint8_t{IB_UVERBS_QPF_GRH_REQUIRED} : uint8_t{}};
}

ib_uverbs_gid_entry Device::gid() const {
  constexpr uint64_t kLinkLocal = uint64_t{0xfe80} << 48, kMappedLoopback = 0xffff'7f00'0001;
  if (driver.link == Link::kRoce)
    return {{0, htobe64(kMappedLoopback)}, 0, 1, IB_UVERBS_GID_TYPE_ROCE_V2};
  return {{htobe64(kLinkLocal), htobe64(guid())}, 0, 1, IB_UVERBS_GID_TYPE_IB};
}

uint32_t Device::new_key() {
  if (released_keys_.empty()) return last_key_ += 0x100;
  const uint32_t key = released_keys_.back();
  released_keys_.pop_back();
  return key;
}

void Device::release_key(uint32_t key) {
  if (behaviour_.reuses_keys) released_keys_.push_back(key);
}

runtime::Fd Context::open(Device& device, runtime::FileTable& files) {
  runtime::Fd memory(memfd_create(device.node_name.c_str(), MFD_CLOEXEC));
  if (!memory || ftruncate(memory.get(), INT64_MAX / 2) != 0) refuse(ENFILE);
  runtime::Fd file = memory.reopen(O_RDWR);
  files.add_until_closed(file, std::make_shared<Context>(device, std::move(memory)));
  return file;
}

void Context::write(runtime::Caller& caller, uint64_t buffer, uint64_t count) {
  Call call(*this, caller);
  serve_write(call, buffer, count);
}

void Context::ioctl(runtime::Caller& caller, uint64_t argument) {
  Call call(*this, caller);
  call.load_method(argument);
  serve_method(call);
}

// The lowest free handle, as the kernel gives.
Object& Context::create(uint32_t kind) {
  uint32_t handle = 0;
  while (objects_.contains(handle)) ++handle;
  return objects_[handle] = {.kind = kind, .handle = handle, .number = device.new_number()};
}

Object& Context::find(uint32_t kind, uint64_t handle) {
  const auto found = objects_.find(handle);
  if (found == objects_.end() || found->second.kind != kind) refuse(EINVAL);
  return found->second;
}

void Context::destroy(uint32_t kind, uint64_t handle) {
  if (const uint32_t key = find(kind, handle).key) device.release_key(key);
  objects_.erase(handle);
}

uint64_t Context::mapping(uint64_t length) {
  return std::exchange(next_mapping_, next_mapping_ + whole_pages(length));
}

void Context::write_mapping(uint64_t offset, const void* data, size_t size) {
  if (pwrite(memory_.get(), data, size, static_cast<off_t>(offset)) < 0) refuse(ENOMEM);
}

int Context::create_event_file(runtime::Caller& caller) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) refuse(ENFILE);
  event_writers_.emplace_back(ends[1]);
  return caller.install(runtime::Fd(ends[0]));
}

}  // namespace mock
