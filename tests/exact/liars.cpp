// Clients that speak the DMA exchange without the tool, and abuse it.

#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dma-exchange/exchange.h"
#include "tests/exact/node.h"

namespace exact {
namespace {

using dma_exchange::Mailbox;
using dma_exchange::Offer;

// Returns the descriptor, or the negative errno.
int offer(const Rig& rig, const std::function<void(Offer&)>& adjust, size_t size = sizeof(Offer)) {
  int32_t fd = -1;
  Offer message{
      {dma_exchange::kOfferCommand, dma_exchange::kVersion}, 0, UINT32_MAX, 1, address_of(fd)};
  adjust(message);
  return write(rig.context->cmd_fd, &message, size) < 0 ? -errno : fd;
}

CASE(native_bad_offers) {
  const Rig rig(IBV_QPT_RC);
  const auto as_it_is = [](Offer&) {};
  CHECK_EQ(offer(rig, [](Offer& message) { ++message.greeting.version; }), -EPROTONOSUPPORT);
  CHECK_EQ(offer(rig, as_it_is, sizeof(Offer) - 8), -EINVAL);
  CHECK_EQ(offer(rig, [](Offer& message) { message.answer = 8; }), -EFAULT);
  const int fd = offer(rig, as_it_is);
  CHECK(fd >= 0);
  CHECK_EQ(offer(rig, as_it_is), -EBUSY);
  CHECK(ftruncate(fd, 0) != 0);
  rig.check_traffic();
  close(fd);
  CHECK(offer(rig, as_it_is) >= 0);
}

CASE(bad_offers_are_refused) {
  Peer([](const Line& line) { become_native(line, "native_bad_offers"); }).join();
}

// Its directory points at garbage, at nothing and past the end of memory in turn, and it fills its
// mailbox with garbage too.
CASE(native_liar) {
  Rig rig;
  constexpr size_t kDirectorySize = size_t{8} << 32;
  auto* directory =
      static_cast<uint64_t*>(mmap(nullptr, kDirectorySize, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  CHECK(directory != MAP_FAILED);
  const int fd = offer(
      rig, [&](Offer& message) { message.directory = reinterpret_cast<uintptr_t>(directory); });
  auto* mailbox = static_cast<Mailbox*>(
      mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
  CHECK(mailbox != MAP_FAILED);
  rig.source.fill();
  const Connection connection(rig, kParentLine, rig.target.mr);

  const uint64_t pages[] = {reinterpret_cast<uintptr_t>(mailbox), 0, ~uint64_t{0}};
  for (uint64_t round = 0; round < 300; ++round) {
    directory[rig.source.address() / dma_exchange::kShadowPageSpan] = pages[round % 3];
    mailbox->applied = round % 2 ? random() : mailbox->posted - random() % 2000;
    for (dma_exchange::Record& record : mailbox->ring) {
      record = {rig.source.address(random() % 9000 - 500),
                static_cast<uint64_t>(random() % 9000 - 500),
                static_cast<uint64_t>(random()),
                0,
                0,
                static_cast<dma_exchange::Record::Kind>(random() % 8)};
    }
    if (round % 5 == 0) CHECK_EQ(ioctl(fd, RDMA_VERBS_IOCTL, nullptr), 0);
    connection.run(IBV_WR_RDMA_WRITE, rig.source.entry(kPage), 8);
    connection.run(IBV_WR_RDMA_READ, rig.target.entry(2 * kPage));
  }
}

CASE(liar_reaches_only_the_bytes_that_it_writes) {
  const Peer liar([](const Line& line) { become_native(line, "native_liar"); });
  Rig rig(IBV_QPT_RC);
  const Region exposed(rig.pd, 2 * kPage);
  const Connection connection(rig, liar, exposed.mr);
  liar.join();
  CHECK_EQ(shadow_at(exposed, 0, 8), "8 defined");
  CHECK(is_defined(bytes_of(exposed).from(8 + kPage)));
  define(bytes_of(exposed));
  CHECK(exposed.holds(kPage, 8));

  poison(bytes_of(rig.source).first(3));
  rig.run(rig.request(IBV_WR_RDMA_WRITE));
  CHECK_EQ(shadow_at(rig.target, 0, 8), "3 undefined, 5 defined");
}

}  // namespace
}  // namespace exact
