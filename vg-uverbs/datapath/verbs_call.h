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

// Calls visit(address, copy) for each request, up to an unreadable one or a cycle.
template <typename Request, typename Visit>
void for_each_request(VerbsCall& call, const Request* address, Visit visit) {
  const Request* landmark = nullptr;
  for (SizeT index = 0; address && address != landmark && index < most_outstanding; ++index) {
    call.request_index = index;
    const Addr base = reinterpret_cast<Addr>(address);
    Request request;
    if (!call.check(base, {MEMBER(Request, next)}) || !read_program(address, request)) return;
    visit(base, request);
    if ((index & (index + 1)) == 0) landmark = address;
    address = request.next;
  }
}

// The live object, or null. Warns of one that the tool did not see created.
Object* find_posted_to(const File& file, ObjectKind kind, UInt handle);

// An SRQ or a WQ that requests are being posted to. False if the tool does not know it.
template <typename Kind>
struct Posted {
  const File* file = nullptr;
  Kind* object = nullptr;

  template <typename Struct>
  explicit Posted(const Struct* queue) {
    Struct copy;
    if (read_program(queue, copy)) file = file_of_context(copy.context);
    if (file) object = static_cast<Kind*>(find_posted_to(*file, Kind::own_kind, copy.handle));
  }
  explicit operator bool() const { return object; }
};

// The same for a QP.
struct PostedQp {
  const File* file = nullptr;
  Qp* object = nullptr;
  UInt type = 0;

  explicit PostedQp(const ibv_qp* qp);
  explicit operator bool() const { return object; }
};

}  // namespace uverbscheck
