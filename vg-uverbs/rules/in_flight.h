// Lends out the memory that a request needs, and reports accesses to it.
#pragma once

#include "vg-uverbs/base/watch.h"
#include "vg-uverbs/known/queues.h"

namespace uverbscheck {

// One call of the program's, with a list of requests. They share its stack.
class Post {
 public:
  Post(ThreadId tid, Object& owner) : tid_(tid), owner_(owner) {}

  Object& owner() const { return owner_; }
  ExeContext* stack();
  // Lends out what the request needs. It is to be in its queue already.
  void lend_for(WorkRequest& request);

 private:
  ThreadId tid_;
  Object& owner_;
  ExeContext* stack_ = nullptr;
};

// The request has ended, or the program has had a way to know that it is done.
void note_request_over(WorkRequest& request);
void write_off_requests_of(Object& object);

void check_access(const Access& access);

}  // namespace uverbscheck
