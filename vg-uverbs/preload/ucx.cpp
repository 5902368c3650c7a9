// Wraps UCX's sends. A long message is fetched by its receiver, so on the sender's side no work
// request names the buffer. It is UCX's at least until UCX next gets a chance to finish anything.

#include <cstdint>

#include "vg-uverbs/preload/wrapping.h"

namespace uverbscheck {
namespace {

// Calls that have not returned, in all threads. Any of them could finish a send.
unsigned g_calls_in_progress;
// Counts the calls that are not sends.
unsigned g_chances_to_finish;
bool g_has_pending_sends;

// The start of ucp_request_param_t.
struct Parameters {
  uint32_t mask, flags;
  Word request, callback, datatype;
};

constexpr Word datatype_of_bytes = 1 << 3;

PART_OF_CALLER Word datatype_in(Word parameters) {
  constexpr uint32_t has_datatype = 1 << 3;
  const auto* given = reinterpret_cast<const Parameters*>(parameters);
  return given->mask & has_datatype ? given->datatype : datatype_of_bytes;
}

// The other results are null and small negative errors.
PART_OF_CALLER bool is_request(Word result) {
  return static_cast<long>(result) > 0;
}

PART_OF_CALLER bool is_in_progress(Word status) {
  return static_cast<int8_t>(status) == 1;
}

// Made at the start of a send, since other threads can run at any point of it.
class Send {
 public:
  PART_OF_CALLER Send()
      : chances_(load(g_chances_to_finish)), alone_(load(g_calls_in_progress) == 1) {}

  PART_OF_CALLER void note_pending(Word buffer, Word count, Word datatype) const {
    // Only a contiguous type, whose upper bits are its size, says where the data lies.
    if (datatype & 7 || !alone_) return;
    tell_tool(PreloadRequest::UcxSendPending, buffer, count * (datatype >> 3));
    __atomic_store_n(&g_has_pending_sends, true, __ATOMIC_SEQ_CST);
    if (load(g_chances_to_finish) != chances_) tell_tool(PreloadRequest::UcxMayFinish);
  }

 private:
  static PART_OF_CALLER unsigned load(const unsigned& count) {
    return __atomic_load_n(&count, __ATOMIC_SEQ_CST);
  }

  unsigned chances_;
  bool alone_;
};

PART_OF_CALLER void give_back_pending() {
  __atomic_add_fetch(&g_chances_to_finish, 1, __ATOMIC_SEQ_CST);
  if (!g_has_pending_sends) return;
  g_has_pending_sends = false;
  tell_tool(PreloadRequest::UcxMayFinish);
}

}  // namespace

// None of them takes more than seven arguments.
#define WRAP_UCP(z_encoded_name, before, after)                                                \
  extern "C" HIDDEN_FRAME __attribute__((visibility("default"))) Word I_WRAP_SONAME_FNNAME_ZZ( \
      libucpZdsoZa, z_encoded_name)(Word a, Word b, Word c, Word d, Word e, Word f, Word g) {  \
    const OrigFn original = enter_wrapper();                                                   \
    Word result;                                                                               \
    __atomic_add_fetch(&g_calls_in_progress, 1, __ATOMIC_RELAXED);                             \
    before;                                                                                    \
    CALL_FN_W_7W(result, original, a, b, c, d, e, f, g);                                       \
    __atomic_sub_fetch(&g_calls_in_progress, 1, __ATOMIC_RELAXED);                             \
    after;                                                                                     \
    return leave_wrapper(result);                                                              \
  }
#define WRAP_SEND(name, is_pending, buffer, count, datatype) \
  WRAP_UCP(name, const Send send,                            \
           if (is_pending(result)) send.note_pending(buffer, count, datatype))
#define WRAP_FINISHER(name) WRAP_UCP(name, give_back_pending(), )

WRAP_SEND(ucp_tag_send_nb, is_request, b, c, d)
WRAP_SEND(ucp_tag_send_sync_nb, is_request, b, c, d)
WRAP_SEND(ucp_tag_send_nbr, is_in_progress, b, c, d)
WRAP_SEND(ucp_tag_send_nbx, is_request, b, c, datatype_in(e))
WRAP_SEND(ucp_tag_send_sync_nbx, is_request, b, c, datatype_in(e))
WRAP_SEND(ucp_am_send_nbx, is_request, e, f, datatype_in(g))

WRAP_FINISHER(ucp_worker_progress)
// A process can receive its own message.
WRAP_FINISHER(ucp_tag_recv_nb)
WRAP_FINISHER(ucp_tag_recv_nbr)
WRAP_FINISHER(ucp_tag_recv_nbx)
WRAP_FINISHER(ucp_tag_msg_recv_nb)
WRAP_FINISHER(ucp_tag_msg_recv_nbx)
WRAP_FINISHER(ucp_am_recv_data_nbx)
WRAP_FINISHER(ucp_request_cancel)
WRAP_FINISHER(ucp_ep_close_nb)
WRAP_FINISHER(ucp_ep_close_nbx)
WRAP_FINISHER(ucp_ep_destroy)
WRAP_FINISHER(ucp_ep_flush)
WRAP_FINISHER(ucp_worker_flush)
WRAP_FINISHER(ucp_worker_destroy)

}  // namespace uverbscheck
