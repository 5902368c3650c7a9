// SPDX-License-Identifier: GPL-2.0-or-later
// The steps that take an id to a listener, or to a path to one.
#pragma once

#include "verbs-runtime/cm/id.h"

namespace runtime::cm {

void bind(Id& id, const Address& address);
void listen(Id& id, uint32_t backlog);

// `source` may be of no family.
void resolve_address(Id& id, const Address& source, const Address& destination);
void resolve_route(Id& id);
void set_path(Id& id, const Path& path);

}  // namespace runtime::cm
