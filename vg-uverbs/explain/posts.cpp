#include "vg-uverbs/explain/posts.h"

#include <linux/errno.h>

#include "vg-uverbs/base/unfollowed.h"
#include "vg-uverbs/explain/failures.h"
#include "vg-uverbs/explain/settings.h"
#include "vg-uverbs/explain/transitions.h"
#include "vg-uverbs/known/descriptors.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/rules/request_words.h"

namespace uverbscheck::explain {
namespace {

UInt requests_before(const WorkRequest& last) {
  UInt count = 0;
  for (const WorkRequest* request = last.previous; request && !request->before_reset;
       request = request->previous)
    ++count;
  return count;
}

class RefusedPost {
 public:
  RefusedPost(const Object& owner, const Settings& settings, int error, Causes& causes)
      : owner_(owner),
        cap_(settings.qp.cap),
        is_exact_(settings.has_exact_cap),
        has_been_in_rts_(settings.has_been_in_rts),
        error_(error),
        causes_(causes),
        file_(uverbs_file(owner.file)) {}

  // mlx4 takes a post in any state. mlx5's ibv_post_send says ENOMEM until the QP has been in RTS.
  void check_state(bool is_send) {
    const Qp* qp = owner_.as<Qp>();
    const bool is_mlx5_send = is_send && is_on(abi_model::Driver::Mlx5);
    if (!qp || (error_ != EINVAL && !(is_mlx5_send && error_ == ENOMEM))) return;
    if (!is_send && qp->srq.exists())
      causes_.fact().add("The QP has an SRQ, so receives go to ibv_post_srq_recv");
    const UInt state = qp->facts.qp_state;
    if (is_mlx5_send && state == IBV_QPS_ERR && !has_been_in_rts_)
      causes_.fact().add("The QP went to ERR before RTS, and takes sends only from RTS on");
    if (state >= (is_send ? IBV_QPS_RTS : IBV_QPS_INIT) || is_on(abi_model::Driver::Mlx4)) return;
    causes_.fact().add("The QP is in state %s, and takes %s", qp_state_name(state),
                       is_send ? "sends only from RTS on" : "receives only from INIT on");
  }

  void check_request(const WorkRequest& request) {
    const bool is_send = request.transfer != WorkRequest::Receives;
    const UInt entries = is_send ? cap_.max_send_sge : cap_.max_recv_sge;
    if (request.entries_asked > entries) {
      causes_.fact_if(is_exact_).add("num_sge is %d, and %s is %u",
                                     static_cast<Int>(request.entries_asked),
                                     limit_name(is_send, "sge").c_str(), entries);
    }
    if (!is_send) return;
    const bool is_inline = request.send_flags & IBV_SEND_INLINE ||
                           (request.segment_count == 0 && request.opcode != atomic_write_opcode);
    if (is_inline && request.size > cap_.max_inline_data) {
      causes_.fact_if(is_exact_).add(
          "The request has %llu bytes of inline data, and the QP's cap.max_inline_data is %u",
          request.size, cap_.max_inline_data);
    }
    if (request.transfer == WorkRequest::Atomic && is_on(abi_model::Driver::Rxe) &&
        error_ == EINVAL) {
      if (request.remote_address % 8)
        causes_.fact().add("wr.atomic.remote_addr is 0x%llx, and must be a multiple of 8",
                           request.remote_address);
      if (request.size < 8)
        causes_.fact().add("sg_list has %llu bytes, and an atomic's result needs 8", request.size);
    }
    const bool is_plain_send =
        request.opcode == IBV_WR_SEND || request.opcode == IBV_WR_SEND_WITH_IMM;
    if (!is_plain_send && (error_ == EINVAL || error_ == EOPNOTSUPP)) {
      causes_.guess().add("The provider does not support the opcode, %s, on %s QP",
                          describe_opcode(request.opcode).c_str(),
                          qp_type_name(owner_.facts.qp_type));
    }
  }

  void check_room(const WorkRequest& refused, UInt waiting) {
    if (error_ != ENOMEM && error_ != ENOSPC && error_ != no_errno) return;
    const bool is_send = refused.transfer != WorkRequest::Receives;
    const UInt room = is_send ? cap_.max_send_wr : cap_.max_recv_wr;
    if (waiting < room) return;
    Line& line = causes_.fact_if(!may_have_missed_completions() && !causes_.is_known());
    line.add("The queue is full: %u requests have not been polled as complete, and %s is %u",
             waiting, limit_name(is_send, "wr").c_str(), room);
    if (is_send && refused.previous && refused.previous->unsignalled_run >= waiting)
      line.add(". None of them has IBV_SEND_SIGNALED");
  }

 private:
  bool is_on(abi_model::Driver driver) const { return file_ && file_->driver == driver; }

  Line limit_name(bool is_send, const char* what) const {
    if (owner_.kind == ObjectKind::Srq) return Line().add("the SRQ's max_%s", what);
    return Line().add("the QP's cap.max_%s_%s", is_send ? "send" : "recv", what);
  }

  const Object& owner_;
  const ibv_qp_cap& cap_;
  const bool is_exact_, has_been_in_rts_;
  const int error_;
  Causes& causes_;
  const File* file_;
};

}  // namespace

void on_post_refused(ThreadId tid, const Object& owner, const WorkQueue& queue, Addr refused,
                     int result) {
  if (!is_on()) return count_failure();
  // Some providers negate the errno, and some only say -1.
  const int error = result > 0 || result == no_errno ? result : static_cast<int>(-Long{result});
  const WorkRequest* first = queue.first_refused(refused);
  const Settings* settings = settings_of(&owner);
  Causes causes;
  // The limits that are kept are those of a QP's queues and of an SRQ's receives.
  const Srq* srq = owner.as<Srq>();
  if (first && settings && (srq ? &queue == &srq->receives : owner.kind == ObjectKind::Qp)) {
    RefusedPost post(owner, *settings, error, causes);
    post.check_state(first->transfer != WorkRequest::Receives);
    // Where the provider names none, any of the post may be at fault.
    const bool is_named = refused && first->source == refused;
    UInt waiting = requests_before(*first);
    const WorkRequest* request = first;
    for (; request; request = is_named ? nullptr : request->next) {
      post.check_request(*request);
      post.check_room(*request, waiting++);
      if (causes.is_known()) break;
    }
    causes.detail().add("The provider refused the %s",
                        describe_request(request ? *request : *first).c_str());
    causes.detail_life_of(owner);
  }
  report(tid, failed_call(queue.latest_function(), error), causes);
}

}  // namespace uverbscheck::explain
