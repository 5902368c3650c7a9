// The program's RDMA objects: all that are alive, and the most recently destroyed.
#pragma once

#include "abi-model/walker.h"
#include "vg-uverbs/datapath/work_queue.h"
#include "vg-uverbs/objects/qp_history.h"

namespace uverbscheck {

using abi_model::ObjectFacts;
using abi_model::ObjectKind;

// Names an open file, and is never reused.
using FileId = UInt;

struct Object : Linked<Object> {
  ~Object() {
    destroy(history);
    destroy(queues);
  }
  bool alive() const { return !destroyed_at; }

  FileId file;
  ObjectKind kind;
  UInt handle;
  ObjectFacts facts;
  ExeContext* created_at;
  ExeContext* destroyed_at;
  enum Ending { Destroyed, FileClosed, HandleReused } ending;
  // Counts objects in the order that the tool learnt of them.
  ULong serial;
  // rdma_cm ids only.
  bool has_joined;
  // QPs only.
  QpHistory* history;
  bool has_srq;
  UInt srq_handle;
  // QPs and SRQs, from the first post on.
  WorkQueues* queues;
  List<Object>* list;
};

Object& add_object(ThreadId tid, FileId file, ObjectKind kind, UInt handle,
                   const ObjectFacts& facts);
void change_object(ThreadId tid, Object& object, const ObjectFacts& facts);
void retire_object(ThreadId tid, Object& object);
void retire_objects_of(ThreadId tid, FileId file);
void forget_object(Object& object);

// These find the latest object with that name, destroyed or not.
Object* find_object(FileId file, ObjectKind kind, UInt handle);
Object* find_mr_by_lkey(FileId file, UInt lkey);
Object* find_qp_by_number(FileId file, UInt qp_num);

ULong latest_serial();

Object* find_live_object(FileId file, ObjectKind kind, UInt handle);

// `event` is what read() returned from the file's async event descriptor.
void note_async_event(ThreadId tid, FileId file, Range event);

// Each oldest first.
const List<Object>& live_objects();
const List<Object>& destroyed_objects();
const List<Object>& destroyed_failed_qps();

}  // namespace uverbscheck
