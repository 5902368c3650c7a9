#include "vg-uverbs/known/ports.h"

#include "vg-uverbs/known/sysfs.h"

namespace uverbscheck {

Line port_attribute(const File& file, UInt port, const Line& name) {
  return first_line_of(Line().add("%s/class/infiniband/%s/ports/%u/%s", sysfs_root(),
                                  file.device_name, port, name.c_str()));
}

LinkLayer link_layer_of(const File& file, UInt port) {
  const Line name = port_attribute(file, port, Line().add("link_layer"));
  if (VG_STREQ(name.c_str(), "Ethernet")) return LinkLayer::Ethernet;
  return VG_STREQ(name.c_str(), "InfiniBand") ? LinkLayer::InfiniBand : LinkLayer::Unknown;
}

}  // namespace uverbscheck
