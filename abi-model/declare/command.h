// Commands, ioctl methods and driver data as data.
#pragma once

#include "abi-model/declare/layout.h"

namespace abi_model {

// How much of a response buffer the kernel writes.
enum class Extent : uint8_t {
  Filled,          // all of it: the struct, cut to fit, then zeros
  Fitted,          // the struct, cut to fit
  Members,         // each member that applies, however short the buffer is said to be
  MembersIfRoom,   // the same, but nothing if the buffer is shorter than the struct
  ResponseLength,  // as many bytes as the struct's own response_length says
  Entries,         // a header and as many whole entries as there are, and as fit
  EntriesIfRoom,   // the same, but nothing if the buffer holds no entry
  Completions,     // as Entries, but bounded by Var::Count and not by the buffer's length
  String,          // up to a terminating zero
};

// The driver function that gets a command's driver data.
enum class DriverCall : uint8_t {
  None,
  AllocContext,
  QueryDevice,
  AllocPd,
  AllocMw,
  CreateAh,
  CreateCq,
  ResizeCq,
  CreateQp,
  ModifyQp,
  CreateSrq,
  ModifySrq,
  CreateWq,
  ModifyWq,
  CreateIndirectionTable,
  CreateFlow,
  RegMr,
  ReregMr,
  AllocXrcd,
  Destroy,  // of a PD, XRCD, MR, AH, CQ, QP, SRQ or WQ
  Wrapped,  // INVOKE_WRITE: that of the command in it
};

struct Attribute {
  enum Kind : uint8_t {
    In,        // PTR_IN, CONST_IN, FLAGS_IN, IDRS_ARRAY: inline up to 8 bytes, else a pointer
    EnumIn,    // the same, and attr_data picks a variant
    Out,       // always a pointer
    Value,     // IDR, FD, RAW_FD: all of `data`
    NewValue,  // the kernel stores a new object's number in `data`
  };

  uint16_t id;
  Kind kind;
  Member member;
  Extent extent = Extent::Fitted;
  const char* uapi = nullptr;  // only if it is not the method's prefix and the member's name

  constexpr Attribute called(const char* enumerator) const {
    return {id, kind, member, extent, enumerator};
  }
};

// Whatever its declared size, an input is as long as the attribute says.
constexpr Attribute input(uint16_t id, const Member& member) {
  return {id, Attribute::In, member.sized(kRest)};
}
constexpr Attribute enum_input(uint16_t id, const Member& member) {
  return {id, Attribute::EnumIn, member.sized(kRest)};
}
constexpr Attribute output(uint16_t id, const Member& member, Extent extent = Extent::Fitted) {
  return {id, Attribute::Out, member, extent};
}
constexpr Attribute object(uint16_t id, const Member& member) {
  return {id, Attribute::Value, member};
}
constexpr Attribute new_object(uint16_t id, const Member& member) {
  return {id, Attribute::NewValue, member};
}

// The ids of driver data, in every method that has a DriverCall.
constexpr uint16_t kUhwIn = 0x1000;
constexpr uint16_t kUhwOut = 0x1001;

enum class Form : uint8_t { Legacy, Extended, Method, Cm };

struct Response {
  Condition condition = {};
  Layout layout = {};
  Extent extent = Extent::Filled;
};

struct Command {
  enum Quirk : uint8_t {
    NoQuirk,
    ShortWrite,        // a 16-byte write is read as 24 bytes
    AnswersOnFailure,  // the response counts the requests up to the one that failed
    HonoursLength,     // rdma_cm: copies only hdr.in bytes
    IgnoresOutLength,  // rdma_cm: writes its response whatever hdr.out says
  };

  Form form;
  uint16_t opcode;
  const char* name;
  const char* handler;
  Layout request = {};
  Layout response = {};
  Extent extent = Extent::Filled;
  std::initializer_list<Response> responses = {};  // instead, where the request picks one
  DriverCall driver_call = DriverCall::None;
  bool inline_driver_data = false;  // a legacy write() carries driver data after the struct
  Quirk quirk = NoQuirk;
  Effect effect = Effect::None;
  const char* since = nullptr;  // as Member::since()

  // Methods only.
  uint16_t object = 0;
  Driver driver = Driver::Unknown;  // whose method it is, if not the core's
  const char* prefix = "";          // of its attributes' enumerators
  std::initializer_list<Attribute> attributes = {};
  const char* uapi = nullptr;  // its enumerator, unless that follows the core's or mlx5's pattern
};

// `copy` and `extent` are what every kernel does. Beyond that, a kernel that announces
// ROBUST_UDATA checks all surplus for zero, and any kernel may write more of the response.
struct DriverData {
  enum Copy : uint8_t {
    Fitted,     // at most the struct, and the rest is not read
    ThenZeros,  // at most the struct, and the rest must be zero
    Whole,      // the struct, however short the data is said to be
  };

  DriverCall call;
  const char* handler;
  Condition condition = {};  // the first entry for the call whose condition holds applies
  Layout request = {};
  Copy copy = Fitted;
  Layout response = {};
  Extent extent = Extent::Members;
};

// A driver's attributes on one of the core's methods.
struct MethodExtension {
  const char* method;
  const char* handler;
  const char* prefix;
  std::initializer_list<Attribute> attributes;
};

template <typename T>
class List {
 public:
  constexpr List() = default;
  template <size_t N>
  constexpr List(const T (&items)[N]) : begin_(items), end_(items + N) {}
  // Of a declaration's list, which lives as long as the program.
  constexpr List(const std::initializer_list<T>& items) : List(items.begin(), items.size()) {}
  constexpr explicit List(const T* first, size_t count = 1) : begin_(first), end_(first + count) {}

  constexpr const T* begin() const { return begin_; }
  constexpr const T* end() const { return end_; }

 private:
  const T* begin_ = nullptr;
  const T* end_ = nullptr;
};

// A call that is neither in `data` nor in `without_data` stays undecoded.
struct DriverModel {
  constexpr bool is_without_data(DriverCall call) const {
    for (const DriverCall listed : without_data) {
      if (listed == call) return true;
    }
    return call == DriverCall::None;
  }

  Driver id;
  const char* name;  // RDMA_DRIVER_NAME, and the first part of its fields' names
  // The drivers of the device that sysfs gives as its parent. The ioctl needs none of them.
  std::initializer_list<const char*> parents;
  List<DriverData> data = {};
  // The calls in which it neither reads nor writes driver data, and those that it lacks.
  std::initializer_list<DriverCall> without_data = {};
  List<MethodExtension> extensions = {};
  const List<Command>* methods = nullptr;
  const Symbols* objects = nullptr;  // its own, which its methods belong to

  // For the audit: its files in include/uapi/rdma, and the structs, members and enumerators in
  // them that the model leaves out on purpose. A member is "name" or "struct_tag.name".
  std::initializer_list<const char*> headers = {};
  std::initializer_list<const char*> left_out = {};
  const char* since = nullptr;  // as Member::since()
};

}  // namespace abi_model
