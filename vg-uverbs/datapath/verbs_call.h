// One data path call of the program's: who it is to, and how its reports are named.
#pragma once

#include <infiniband/verbs.h>
#include <stddef.h>

#include <initializer_list>
#include <utility>

#include "vg-uverbs/base/errors.h"
#include "vg-uverbs/known/descriptors.h"
#include "vg-uverbs/known/queues.h"

namespace uverbscheck {

struct Member {
  const char* name;
  SizeT offset;
  SizeT size;
};

#define MEMBER_NAMED(name, Struct, path)                                        \
  Member {                                                                      \
    name, offsetof(Struct, path), sizeof(decltype(std::declval<Struct>().path)) \
  }
#define MEMBER(Struct, path) MEMBER_NAMED(#path, Struct, path)

struct VerbsCall {
  ThreadId tid;
  const char* function;
  const File* file;
  // The position in a list of requests, or -1.
  Long request_index = -1;

  // "ibv_post_send(wr.rdma.rkey)"
  Line report_name(const char* member) const { return Line().add("%s(%s)", function, member); }
  // "entry 1 of request 2"
  void add_position(Line& line, Long entry) const;

  // Reports each member of the struct at `base` that is undefined. `because` may be null.
  // False if one is unaddressable, after which the rest of the struct is not worth a report.
  bool check(Addr base, std::initializer_list<Member> members, const char* because = nullptr,
             Long entry = -1) const;
};

// A QP that requests are being posted to. False if the tool did not see it created.
struct PostedQp {
  const File* file = nullptr;
  Qp* object = nullptr;
  UInt type = 0;

  explicit PostedQp(const ibv_qp* qp);
  explicit operator bool() const { return object; }
};

}  // namespace uverbscheck
