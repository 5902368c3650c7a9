// The model's interface: walks one system call and says what the kernel does with each byte.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace abi_model {

using Address = uint64_t;

enum class Route : uint8_t { UverbsWrite, UverbsIoctl, CmWrite };

// The kernel's enum rdma_driver_id. Any other value is a driver that the model does not know.
enum class Driver : uint32_t {
  Unknown = 0,
  Mlx5 = 1,
  Mlx4 = 2,
  Cxgb4 = 4,
  Mthca = 5,
  BnxtRe = 6,
  Ocrdma = 7,
  Irdma = 9,
  VmwPvrdma = 10,
  Qedr = 11,
  Hns = 12,
  Usnic = 13,
  Rxe = 14,
  Hfi1 = 15,
  Qib = 16,
  Efa = 17,
  Siw = 18,
  Erdma = 19,
  Mana = 20,
  Ionic = 21,
};

// From the basename of sysfs' device/driver link, or the kind of a software device ("rxe").
Driver driver_named(const char* name);

enum class Var : uint8_t;

// What the start of a context settled. The host keeps it with the file; the model fills it.
struct ContextFacts {
  // For the Vars that last as long as the context. One that is not given is 0.
  bool given(Var var) const;
  uint64_t get(Var var) const;
  void set(Var var, uint64_t value);
  bool operator==(const ContextFacts&) const = default;

  uint8_t present;  // a bit for each value
  uint64_t values[3];
};

struct Call {
  Route route;
  Address buffer;
  uint64_t count;  // write()'s count; unused for the ioctl
  Driver driver;   // the file's; the ioctl names its own
  ContextFacts context = {};
  uint32_t page_size = 4096;  // the kernel's, which limits an ioctl's length
};

// Text of bounded length: what does not fit is dropped.
class Text {
 public:
  Text& operator<<(const char* text);
  Text& decimal(uint64_t value);
  Text& hex(uint64_t value);
  const char* c_str() const { return text_; }

 private:
  char text_[512] = {};
  size_t length_ = 0;
};

// The two file kinds have the descriptor as their handle. The two rdma_cm kinds are numbered across
// all rdma_cm descriptors, and MIGRATE_ID moves an id between them under the same number.
enum class ObjectKind : uint8_t {
  Pd,
  Mr,
  Mw,
  Cq,
  Qp,
  Ah,
  Srq,
  Xrcd,
  Flow,
  Wq,
  RwqIndTbl,
  Dm,
  Counters,
  FlowAction,
  DmaHandle,
  CompCounter,
  DriverObject,
  CompChannel,
  AsyncEventFile,
  CmId,
  CmMulticast,
};

// For an object that depends on none of that kind.
constexpr uint32_t kNoHandle = UINT32_MAX;

// The memory that a queue shares with its device, as the driver data gave it. So far mlx5's alone.
struct RingFacts {
  uint64_t buffer, doorbell_record;
  uint64_t send_buffer;   // QP, if its sends have a buffer of their own
  uint32_t entries;       // QP, WQ: of the receive queue; SRQ: max_wr
  uint32_t send_entries;  // QP
  uint32_t entry_size;    // QP, WQ: the logarithm of a receive's; CQ: bytes; SRQ: max_sge
  uint32_t options;       // QP, WQ: the flags of its creation
  uint32_t user_index;    // QP, WQ, SRQ: what completions call it
};

// What earlier commands told us about an object. The host stores it; the model fills it.
struct ObjectFacts {
  uint64_t user_handle;          // what async events call the object
  uint64_t start, length, iova;  // MR
  uint32_t access, lkey, rkey;   // MR
  uint32_t pd_handle = kNoHandle;
  uint32_t send_cq_handle = kNoHandle;  // QP
  uint32_t recv_cq_handle = kNoHandle;  // QP, SRQ, WQ
  uint32_t srq_handle = kNoHandle;      // QP
  uint32_t qp_num;                      // QP; SRQ, where its driver data tells
  uint32_t depth;                       // QP: max_send_wr; CQ: cqe. Both as the kernel answered.
  uint32_t queue_options;    // QP, WQ: all that its driver data has asked for, in the driver's bits
  uint8_t qp_type;           // QP, rdma_cm id
  uint8_t qp_state;          // QP, WQ
  bool signal_all;           // QP: every send gives a completion
  uint16_t port_space;       // rdma_cm id
  uint16_t address_family;   // rdma_cm id; 0 until it is bound
  uint32_t cm_id;            // multicast: the id that joined, whose DESTROY_ID ends it too
  bool has_source_qpn : 1;   // QP
  bool ignores_overrun : 1;  // CQ
  bool device_memory : 1;    // MR: it covers a dma-buf or device memory, and `start` means nothing
  bool peer_memory : 1;  // MR: a GPU's, at an address that the CPU cannot touch. The host sets it.
  bool same_pages : 1;   // MR: the latest change left it the pages that it had
  bool of_context : 1;   // the provider keeps it for its context, and no program can destroy it
  bool over_iwarp : 1;   // rdma_cm id: known once INIT_QP_ATTR has answered
  RingFacts rings;
};

// The program and its history.
class Host {
 public:
  // False if any of the bytes cannot be read.
  virtual bool read(Address from, void* to, size_t size) = 0;
  // Null for a handle never seen, or destroyed.
  virtual const ObjectFacts* facts(ObjectKind kind, uint32_t handle) = 0;
  // A live rdma_cm id with this user_handle: a connection request names its listener so.
  virtual const ObjectFacts* cm_id_with_uid(uint64_t /*uid*/) { return nullptr; }

 protected:
  ~Host() = default;
};

enum class Verdict : uint8_t {
  Used,       // must be defined
  Ignored,    // crosses over, but decides nothing
  Undecoded,  // unknown opcode or driver data: checked whole
};

// A run of bytes with a name. Text is made on demand, since most fields are never printed.
class Field {
 public:
  Address address = 0;
  uint64_t size = 0;
  Verdict verdict = Verdict::Used;
  int64_t index = -1;  // the entry, for a member of an array
  bool must_be_zero = false;

  // "dest.static_rate". No array index, so that a suppression holds for every entry.
  virtual void name(Text& out) const = 0;
  // Ends "The kernel uses/ignores this field because ...": "attr_mask has IBV_QP_AV".
  // Empty if the verdict is unconditional.
  virtual void reason(Text& out) const = 0;
  // "0x81 (STATE|AV)"
  virtual void value(Text& out) const = 0;

 protected:
  ~Field() = default;
};

// What a command means to its host, beyond the objects that it creates, changes and destroys.
enum class Effect : uint8_t {
  None,
  StartsContext,   // no key exists before it
  ImportsKey,      // hands out a key that another process registered
  MayMakeKey,      // has the firmware make an object, which may be a key
  ExtendsContext,  // makes an object that is `of_context`
  ModifiesQp,      // a refusal belongs in the QP's history
};

struct CommandSeen {
  const char* family;  // "uverbs" or "rdma_cm"
  const char* name;    // "MODIFY_QP", by either route and in either form; "UNKNOWN" if not decoded
  const char* form;    // "write", "extended write", "ioctl", "INVOKE_WRITE"
  bool decoded;
  Effect effect;
};

enum class Direction : uint8_t { In, Out };

// Every call goes after command(), which is called once per walk_request.
class Observer {
 public:
  virtual void command(const CommandSeen& command) = 0;
  // Bytes that the kernel copies in or may copy out: they must be addressable. For input, the
  // result says whether the observer wants the fields in them; false saves the walk.
  virtual bool buffer(const Field& bytes, Direction direction) = 0;
  virtual void field(const Field& field) = 0;
  // An ioctl attribute whose direction is unknown, and which is therefore not checked.
  virtual void unknown_attribute(uint16_t /*id*/) {}
  // The model does not know what the driver does with this command's driver data.
  virtual void undecoded_driver_data(Driver /*driver*/) {}
  // Room for a driver's answer. written() will name what every kernel writes there. A newer one
  // may write more, up to all of it, and only looking at the bytes tells whether it did.
  virtual void open_ended_output(Address /*address*/, uint64_t /*size*/) {}
  // A handle that the kernel will look up. Called even if buffer() declined the fields.
  virtual void handle_used(const Field& /*field*/, ObjectKind /*kind*/, uint32_t /*handle*/) {}

  // From walk_response: exactly what the kernel wrote, then its members if they are wanted.
  virtual bool written(const Field& /*bytes*/) { return false; }
  virtual void response_field(const Field& /*field*/) {}
  virtual void created(ObjectKind /*kind*/, uint32_t /*handle*/, const ObjectFacts& /*facts*/) {}
  // A QP changed state, an MR was registered anew, an id was bound.
  virtual void changed(ObjectKind /*kind*/, uint32_t /*handle*/, const ObjectFacts& /*facts*/) {}
  virtual void destroyed(ObjectKind /*kind*/, uint32_t /*handle*/) {}
  // Another process has registered an MR with this lkey, and this one may now use it.
  virtual void key_imported(uint32_t /*lkey*/) {}
  // For the later calls on this file.
  virtual void context_described(const ContextFacts& /*facts*/) {}
  // An rdma_cm event was handed out, for the id or the membership with this user_handle.
  virtual void event_taken(uint64_t /*uid*/, uint32_t /*type*/) {}

 protected:
  ~Observer() = default;
};

struct Command;
struct DriverData;
struct Member;

// What walk_response needs of the request, which the response may have overwritten.
// Plain data. A host may read `call`, `subject` and `destroyed`, and the rest is the model's.
struct Pending {
  struct Range {
    Address address;
    uint64_t length;
  };
  struct Object {
    bool present;
    ObjectKind kind;
    uint32_t handle;
  };

  Call call;
  const Command* command;  // null if not decoded
  const DriverData* driver_data;
  Range response, driver_response;

  uint64_t vars_present;
  uint64_t vars[64];
  Object subject, destroyed, created;

  Range nested_response;  // behind a pointer in the request
  const Member* nested_pointer;

  const Command* method;  // the ioctl's own, which is INVOKE_WRITE when it wraps `command`
  uint16_t attribute_count;
  uint64_t flagged_before[4];  // attributes that came with VALID_OUTPUT already set
  uint64_t new_handle_before;
};

void walk_request(const Call& call, Host& host, Observer& observer, Pending& pending);

// `error` is the call's errno, or 0.
void walk_response(const Pending& pending, int error, Host& host, Observer& observer);

}  // namespace abi_model
