#include "tests/kernel/judge/rxe_datagram.h"

#include <linux/if_ether.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <chrono>

#include "tests/support/cases.h"
#include "tests/support/verbs.h"

namespace judge {
namespace {

constexpr uint16_t kRocePort = 4791;

bool wait_until_consumed(rxe_queue_buf& queue) {
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(kObserveMilliseconds);
  while (std::atomic_ref(queue.consumer_index).load() == 0) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    sched_yield();
  }
  return true;
}

}  // namespace

RxeDatagram::RxeDatagram(Uverbs& verbs, uint32_t cq) : fd_(verbs.fd) {
  ib_uverbs_create_qp request = verbs.qp_request(IBV_QPT_UD);
  request.send_cq_handle = cq;
  qp_ = verbs.new_qp(request, IBV_QPS_RTS);
  send_queue_ = as<rxe_create_qp_resp>(verbs.qp_driver_response).sq_mi;
}

bool RxeDatagram::send(uint32_t ah_number) const {
  void* mapped = mmap(nullptr, send_queue_.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd_,
                      static_cast<off_t>(send_queue_.offset));
  CHECK(mapped != MAP_FAILED);
  auto& queue = *static_cast<rxe_queue_buf*>(mapped);
  rxe_send_wr& work = reinterpret_cast<rxe_send_wqe*>(queue.data)->wr;
  work.opcode = IBV_WR_SEND;
  work.send_flags = IBV_SEND_SIGNALED;
  work.wr.ud.remote_qpn = 0x4000;
  work.wr.ud.remote_qkey = support::kQkey;
  work.wr.ud.ah_num = ah_number;
  std::atomic_ref(queue.producer_index).store(1);

  ib_uverbs_post_send_resp answer = {};
  const ib_uverbs_post_send doorbell = {support::address_of(answer), qp_, 0, 0,
                                        sizeof(ib_uverbs_send_wr)};
  const bool completed =
      support::send_command(fd_, support::Route::write,
                            {IB_USER_VERBS_CMD_POST_SEND, doorbell, answer}) == 0 &&
      wait_until_consumed(queue);
  munmap(mapped, send_queue_.size);
  return completed;
}

void add_headers_on_the_wire(const RxeDatagram& sender, uint32_t ah_number, State& state) {
  const int capture = socket(AF_PACKET, SOCK_DGRAM, htons(ETH_P_ALL));
  CHECK(capture >= 0);
  struct {
    iphdr ip;
    udphdr udp;
  } packet = {}, ours = {};
  state.add(sender.send(ah_number));
  while (recv(capture, &packet, sizeof packet, MSG_DONTWAIT) > 0) {
    if (packet.ip.protocol == IPPROTO_UDP && packet.udp.dest == htons(kRocePort)) ours = packet;
  }
  close(capture);
  for (const uint32_t word : {uint32_t{ours.ip.tos}, uint32_t{ours.ip.ttl}, ours.ip.saddr,
                              ours.ip.daddr, uint32_t{ours.udp.len}}) {
    state.add(word);
  }
}

}  // namespace judge
