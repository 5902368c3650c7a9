#include "vg-uverbs/remote/mode.h"

#include "dma-exchange/exchange.h"
#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/text.h"
#include "vg-uverbs/base/unfollowed.h"
#include "vg-uverbs/remote/mailbox.h"
#include "vg-uverbs/remote/registration_rule.h"

namespace uverbscheck {
namespace {

RemoteWrites g_mode;
const char* g_caveat = "";

bool join_exchange(int fd, UInt version) {
  Line why;
  if (version != dma_exchange::kVersion) {
    why.add("the device has version %u of the DMA exchange, and the tool has version %u", version,
            dma_exchange::kVersion);
  } else if (const int error = open_mailbox(fd)) {
    add_errno_name(why.add("the DMA exchange with the device failed with "), error);
  } else {
    return true;
  }
  add_caveat(why.add("; falling back to the registration rule"));
  return false;
}

void note_region(const Region& region) {
  if (!region.in_program()) return;
  if (g_mode == RemoteWrites::RegistrationRule) {
    if (region.alive()) {
      grant_region(region);
    } else {
      revoke_region(region);
    }
  } else if (g_mode == RemoteWrites::Exact &&
             region.facts.start + region.facts.length > end_of_readable_shadow()) {
    add_caveat(Line().add(
        "an MR reaches above 0x%lx, where the device cannot read the shadow; bytes that come from "
        "there count as defined",
        end_of_readable_shadow()));
  }
}

// The mailbox and the regions are the parent's. The child asks again if it uses the device.
void leave_exchange(ThreadId /*tid*/) {
  if (g_mode != RemoteWrites::Exact) return;
  close_mailbox();
  g_mode = RemoteWrites::Undecided;
  g_caveat = "";
}

}  // namespace

RemoteWrites remote_writes() {
  return g_mode;
}

void add_caveat(const Line& text) {
  if (*g_caveat) return;
  g_caveat = VG_(strdup)("uverbscheck", text.c_str());
  warn_of_unfollowed(Unfollowed::RemoteWrites, g_caveat);
}

const char* remote_writes_caveat() {
  return g_caveat;
}

void start_following_remote_writes() {
  if (clo.remote_writes == Options::Yes) g_mode = RemoteWrites::RegistrationRule;
  if (clo.remote_writes == Options::No) g_mode = RemoteWrites::Off;
  listen_to_regions(note_region);
  VG_(atfork)(nullptr, nullptr, leave_exchange);
}

void decide_on_remote_writes(int fd, const File& file) {
  if (g_mode != RemoteWrites::Undecided) return;
  const bool exact = file.exchange_version != 0 && join_exchange(fd, file.exchange_version);
  g_mode = exact ? RemoteWrites::Exact : RemoteWrites::RegistrationRule;
}

}  // namespace uverbscheck
