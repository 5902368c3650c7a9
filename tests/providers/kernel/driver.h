// What the mock kernel asks of a driver. Drivers state their layouts themselves, because the
// machine's uapi headers may be older than the kernel that is imitated.
#pragma once

#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace mock {

constexpr uint64_t kPage = 4096;
constexpr uint32_t kDriverNamespace = 0x1000;

enum class Release { k6_12, k7_3 };

// What not every driver has an operation for.
enum Feature : uint32_t {
  kAh = 1 << 0,
  kSrq = 1 << 1,
  kMw = 1 << 2,
  kXrc = 1 << 3,
  kWq = 1 << 4,
  kFlow = 1 << 5,
  kMulticast = 1 << 6,
  kResizeCq = 1 << 7,
  kModerateCq = 1 << 8,
  kReregMr = 1 << 9,
  kDmabufMr = 1 << 10,
  kAdviseMr = 1 << 11,
  kDm = 1 << 12,
  kCounters = 1 << 13,
  kQueryQp = 1 << 14,
  kQueryContext = 1 << 15,
  kPortSpeed = 1 << 16,
  kDmaHandle = 1 << 17,
  kCompletionCounters = 1 << 18,
  // The data path's commands, which a driver has to ask for.
  kPostSend = 1 << 19,
  kPostRecv = 1 << 20,
  kPollCq = 1 << 21,
  kNotifyCq = 1 << 22,
  kRobustUdata = 1 << 23,
};

// The operations that take driver data.
enum class Verb {
  kAllocContext,
  kQueryContext,
  kQueryDevice,
  kAllocPd,
  kRegMr,
  kReregMr,
  kAllocMw,
  kAllocDm,
  kOpenXrcd,
  kCreateAh,
  kCreateCq,
  kResizeCq,
  kCreateQp,
  kModifyQp,
  kCreateSrq,
  kModifySrq,
  kCreateWq,
  kModifyWq,
  kCreateTable,
  kCreateFlow,
};

// What MODIFY_QP has set, of that which QUERY_QP gives back.
struct QpAttributes {
  ib_uverbs_qp_dest dest;
  uint32_t qkey, rq_psn, sq_psn, dest_qp_num, qp_access_flags;
  uint8_t qp_state, path_mtu, port_num;
};

// One of the kernel's objects. A driver may raise the sizes that were asked for.
struct Object {
  uint32_t kind = 0, handle = 0;
  // What the hardware calls it, such as a QP's number. No two objects of a device share one.
  uint32_t number = 0;
  uint32_t type = 0;
  // A CQ's entries are in max_recv_wr, like an SRQ's and a WQ's.
  ib_uverbs_qp_cap cap{};
  bool has_srq = false;
  // Whether the MODIFY_SRQ at hand asks for another size.
  bool resized = false;
  uint32_t key = 0, srq_limit = 0;
  uint64_t length = 0, iova = 0;
  QpAttributes attributes{};
  // For the driver's own use.
  uint64_t note = 0;
  bool is_numbered_later = false;
};

// A command or method as its driver sees it.
class Request {
 public:
  virtual ~Request() = default;

  virtual bool is_new_kernel() const = 0;
  // Lasts as long as the open file. For the driver's own use.
  virtual uint64_t& context_note() = 0;
  // The offset at which so many fresh, zeroed bytes of the device can be mapped.
  virtual uint64_t mapping(uint64_t length) = 0;
  template <class T>
  uint64_t mapping_that_starts_with(const T& header, uint64_t length) {
    const uint64_t offset = mapping(length);
    write_mapping(offset, &header, sizeof header);
    return offset;
  }

  // The driver's request, cut to fit or followed by zeros.
  template <class T>
  T driver_data() {
    T value{};
    read_driver_data(&value, sizeof value);
    return value;
  }
  virtual size_t response_room() const = 0;
  // Linux 7.3 writes the struct and zeroes the rest of the room; 6.12 writes `old_size` bytes.
  // Neither goes beyond the room here, though some of 6.12's drivers do.
  template <class T>
  void respond(const T& response, size_t old_size = sizeof(T)) {
    write_response(0, &response, is_new_kernel() ? sizeof response : old_size, is_new_kernel());
  }
  // Where a driver writes single members, in either kernel.
  template <class T>
  void respond_at(size_t offset, const T& member) {
    write_response(offset, &member, sizeof member, false);
  }
  // Where the request holds a pointer for the answer.
  template <class T>
  void store_in_client(uint64_t address, const T& value) {
    write_client(address, &value, sizeof value);
  }

  // A method's attributes. An absent one reads as zeros, and is not written.
  virtual uint32_t object_id() const = 0;
  virtual uint32_t method_id() const = 0;
  virtual bool has(uint32_t id) const = 0;
  virtual size_t room(uint32_t id) const = 0;
  template <class T>
  T get(uint32_t id) {
    T value{};
    read_attribute(id, &value, sizeof value);
    return value;
  }
  template <class T>
  void put(uint32_t id, const T& value) {
    write_attribute(id, &value, sizeof value, false);
  }
  template <class T>
  void put_or_zero(uint32_t id, const T& value) {
    write_attribute(id, &value, sizeof value, true);
  }
  // These take the attribute that holds the handle. The kind is the method's object.
  virtual Object& create(uint32_t id) = 0;
  virtual Object& find(uint32_t id) = 0;
  virtual void destroy(uint32_t id) = 0;
  // A descriptor that never has an event.
  virtual void create_event_file(uint32_t id) = 0;

 protected:
  virtual void write_response(size_t offset, const void* data, size_t size, bool zero_the_rest) = 0;
  virtual void write_client(uint64_t address, const void* data, size_t size) = 0;
  virtual void write_mapping(uint64_t offset, const void* data, size_t size) = 0;
  virtual void read_driver_data(void* into, size_t size) = 0;
  virtual void read_attribute(uint32_t id, void* into, size_t size) = 0;
  virtual void write_attribute(uint32_t id, const void* data, size_t size, bool zero_the_rest) = 0;
};

// Ends the call with this errno.
[[noreturn]] void refuse(int error);

enum class Link { kInfiniband, kRoce, kIwarp, kEfa };

// A set of QP types, or of verbs.
template <class... Members>
constexpr uint32_t set_of(Members... members) {
  return ((1U << static_cast<uint32_t>(members) % 32) | ...);
}
constexpr uint32_t kRc = IB_UVERBS_QPT_RC, kUc = IB_UVERBS_QPT_UC, kUd = IB_UVERBS_QPT_UD,
                   kRawPacket = IB_UVERBS_QPT_RAW_PACKET, kXrcSend = IB_UVERBS_QPT_XRC_INI,
                   kXrcReceive = IB_UVERBS_QPT_XRC_TGT, kDriverQp = IB_UVERBS_QPT_DRIVER;

constexpr uint32_t round_up_to_power_of_2(uint32_t value) {
  uint32_t power = 1;
  while (power < value) power *= 2;
  return power;
}
constexpr uint64_t whole_pages(uint64_t bytes) {
  return (bytes + kPage - 1) / kPage * kPage;
}

struct Driver {
  // On the command line. The device is called NAME_0.
  const char* name;
  uint32_t id, abi_version;
  // What the device's parent is bound to, which for many is the network card's driver.
  const char* parent_driver;
  uint16_t pci_vendor, pci_device;
  Link link;
  uint32_t qp_types;
  uint32_t features;
  // What 7.3 has and 6.12 lacks, and the reverse.
  uint32_t features_added = 0, features_removed = 0;
  // The verbs for which 7.3 has no response, and zeroes any room for one.
  uint32_t cleared_responses = 0;
  // Changes the limits that all drivers start from.
  void (*describe)(ib_uverbs_ex_query_device_resp& device) = nullptr;
  void (*answer)(Verb verb, Request& request, Object& object) = nullptr;
  // Serves a method in the driver's namespace. False if there is none such.
  bool (*method)(Request& request) = nullptr;
};

// One at file scope adds the driver to the mock.
struct Registration {
  explicit Registration(const Driver& driver);
};

}  // namespace mock
