// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/sysfs/port_files.h"

#include <net/if.h>
#include <sys/stat.h>

#include "verbs-runtime/device/gid_table.h"
#include "verbs-runtime/uverbs/capabilities.h"

namespace runtime {

namespace {

// By Counters::Counter.
constexpr const char* kCounters[] = {
    "port_xmit_data",     "port_xmit_packets", "unicast_xmit_packets", "multicast_xmit_packets",
    "port_rcv_data",      "port_rcv_packets",  "unicast_rcv_packets",  "multicast_rcv_packets",
    "port_xmit_discards", "port_rcv_errors",   "link_downed"};
static_assert(std::size(kCounters) == Counters::kCount);

// Of what never happens on this fabric.
constexpr const char* kIdleCounters[] = {"VL15_dropped",
                                         "excessive_buffer_overrun_errors",
                                         "link_error_recovery",
                                         "local_link_integrity_errors",
                                         "port_rcv_constraint_errors",
                                         "port_rcv_remote_physical_errors",
                                         "port_rcv_switch_relay_errors",
                                         "port_xmit_constraint_errors",
                                         "port_xmit_wait",
                                         "symbol_error"};

std::string state_text(uint8_t state) {
  constexpr std::array kNames = {"NOP", "DOWN", "INIT", "ARMED", "ACTIVE"};
  return formatted("%u: %s", state, kNames.at(state));
}

std::string physical_state_text(uint8_t state) {
  constexpr std::array kNames = {
      "<unknown>", "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp"};
  return formatted("%u: %s", state, kNames.at(state));
}

std::string gid_text(const PortAddress& entry) {
  return in_groups(entry.gid.raw.data(), entry.gid.raw.size());
}

// Empty if it has none.
std::string interface_name(const PortAddress& entry) {
  char name[IF_NAMESIZE];
  return entry.interface != 0 && if_indextoname(entry.interface, name) ? name : "";
}

}  // namespace

PortFiles::PortFiles(Port& port, const SysfsDirectory& directory, std::string workshop)
    : port_(port),
      path_(directory.path()),
      workshop_(std::move(workshop)),
      state_(path_ + "/state"),
      physical_state_(path_ + "/phys_state") {
  const ib_uverbs_query_port_resp facts = port_capabilities(port);
  directory.add("state", state_text(facts.state));
  directory.add("phys_state", physical_state_text(facts.phys_state));
  directory.add("link_layer", port.is_roce() ? "Ethernet" : "InfiniBand");
  directory.add("rate", "40 Gb/sec (4X QDR)");
  directory.add("cap_mask", formatted("0x%08x", facts.port_cap_flags));
  directory.add("lid", formatted("0x%x", facts.lid));
  directory.add("lid_mask_count", std::to_string(facts.lmc));
  directory.add("sm_lid", formatted("0x%x", facts.sm_lid));
  directory.add("sm_sl", std::to_string(facts.sm_sl));
  directory.subdirectory("pkeys").add("0", formatted("0x%04x", kDefaultPkey));
  add_gids(directory);
  add_counters(directory.subdirectory("counters"));
}

// Linux fails the reading of an empty entry's type and interface with EINVAL, which no plain file
// can. libibverbs needs the first to exist, and lets the second be missing.
void PortFiles::add_gids(const SysfsDirectory& directory) {
  const SysfsDirectory details = directory.subdirectory("gid_attrs");
  SysfsDirectory gids = directory.subdirectory("gids"), types = details.subdirectory("types"),
                 interfaces = details.subdirectory("ndevs");
  const GidTable table(port_);
  for (uint32_t index = 0; index < table.size(); ++index) {
    const PortAddress& entry = listed_.emplace_back(table.entry(index));
    const std::string name = std::to_string(index), interface = interface_name(entry);
    gids.add_shared(name, gid_text(entry));
    types.add_shared(name,
                     table.type(index) == IB_UVERBS_GID_TYPE_ROCE_V2 ? "RoCE v2" : "IB/RoCE v1");
    if (!interface.empty()) interfaces.add_shared(name, interface);
  }
}

void PortFiles::add_counters(SysfsDirectory directory) {
  for (const char* name : kIdleCounters) directory.add_shared(name, "0");
  for (const char* name : kCounters) {
    directory.add(name, "0");
    counters_.emplace_back(directory.path() + "/" + name);
  }
  port_.counters.on_change = [this](Counters::Counter counter, uint64_t value) {
    counters_[counter].show(value);
  };
}

bool PortFiles::replace(const std::string& name, const std::string& line) const {
  const std::string path = path_ + "/" + name, text = line + "\n";
  if (line.empty()) return unlink(path.c_str()) == 0 || errno == ENOENT;
  std::string draft = workshop_ + "/draft.XXXXXX";
  const Fd file(mkostemp(draft.data(), O_CLOEXEC));
  const bool done = file && write(file.get(), text.data(), text.size()) == std::ssize(text) &&
                    fchmod(file.get(), 0444) == 0 && rename(draft.c_str(), path.c_str()) == 0;
  if (file && !done) unlink(draft.c_str());
  return done;
}

void PortFiles::update() {
  const GidTable table(port_);
  for (uint32_t index = 0; index < table.size(); ++index) {
    const PortAddress entry = table.entry(index);
    if (entry == listed_[index]) continue;
    const std::string name = std::to_string(index);
    // Whoever sees a new GID finds its interface.
    if (replace("gid_attrs/ndevs/" + name, interface_name(entry)) &&
        replace("gids/" + name, gid_text(entry)))
      listed_[index] = entry;
  }
  // Scripts wait for `state`, and then read the rest.
  const ib_uverbs_query_port_resp facts = port_capabilities(port_);
  physical_state_.show(physical_state_text(facts.phys_state));
  state_.show(state_text(facts.state));
}

}  // namespace runtime
