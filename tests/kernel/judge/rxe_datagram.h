// No command shows what is in an address handle or how a CQ is armed, but a datagram does.
#pragma once

#include <netinet/in.h>
#include <rdma/rdma_user_rxe.h>

#include "tests/kernel/judge/uverbs.h"

namespace judge {

// A UD QP on rxe, driven through its mapped send queue.
class RxeDatagram {
 public:
  RxeDatagram(Uverbs& verbs, uint32_t cq);

  // Sends an empty message, and says whether it completed.
  bool send(uint32_t ah_number) const;

 private:
  int fd_;
  uint32_t qp_;
  mminfo send_queue_;
};

// Adds the IP header of a message sent with the address handle. Only multicast reaches the guest's
// dummy interface, where it can be captured; rxe loops all else back.
void add_headers_on_the_wire(const RxeDatagram& sender, uint32_t ah_number, State& state);

}  // namespace judge
