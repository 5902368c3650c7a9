// What the tool asks the kernel or the software device, once something has failed. Nothing here
// changes an object.
#pragma once

#include <rdma/ib_user_verbs.h>

#include "dma-exchange/reasons.h"
#include "vg-uverbs/explain/causes.h"
#include "vg-uverbs/known/descriptors.h"

namespace uverbscheck::explain {

using dma_exchange::reasons::Question;

// Puts the software device's reason into `causes`, if it has one. False if the device says that the
// program has asked for what happened.
bool ask_device(const File& file, Question::Kind kind, UInt code, ULong object, Causes& causes);

// Each gives an errno, or 0.
int query_device(const File& file, ib_uverbs_query_device_resp& device);
int query_port(const File& file, UInt port, ib_uverbs_query_port_resp& attributes);

// As sysfs has it. It is all zeros for an empty entry.
Line describe_gid(const UChar* gid);
bool is_gid_at(const File& file, UInt port, UInt index, const UChar* gid);
bool is_gid_entry_empty(const File& file, UInt port, UInt index);

// Whether this machine has the address. A socket is bound to it to find out.
bool lacks_address(const void* socket_address, UInt size);

}  // namespace uverbscheck::explain
