// What sysfs tells of a device's ports. Each call reads it anew.
#pragma once

#include "vg-uverbs/base/text.h"
#include "vg-uverbs/known/descriptors.h"

namespace uverbscheck {

// The first line of a file under the port's directory, such as "gids/0". Empty if there is none.
Line port_attribute(const File& file, UInt port, const Line& name);

enum class LinkLayer { Unknown, InfiniBand, Ethernet };

LinkLayer link_layer_of(const File& file, UInt port);

}  // namespace uverbscheck
