#include "vg-uverbs/explain/peers.h"

#include <initializer_list>

#include "vg-uverbs/explain/keys.h"
#include "vg-uverbs/explain/questions.h"
#include "vg-uverbs/explain/settings.h"
#include "vg-uverbs/explain/transitions.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/known/ports.h"

namespace uverbscheck::explain {
namespace {

// QP numbers repeat from one machine to the next, so the path must lead back to the port itself.
bool leads_to_own_port(const File& file, const ibv_ah_attr& path) {
  if (path.is_global) return is_gid_at(file, path.port_num, path.grh.sgid_index, path.grh.dgid.raw);
  return path.dlid &&
         path.dlid == VG_(strtoull16)(
                          port_attribute(file, path.port_num, Line().add("lid")).c_str(), nullptr);
}

const Qp* own_qp_with_number(const File& file, UInt number) {
  for (const Object* object = live_objects().last(); object; object = object->previous) {
    const Qp* qp = object->as<Qp>();
    const File* other = qp && qp->facts.qp_num == number ? uverbs_file(qp->file) : nullptr;
    if (other && VG_STREQ(other->device_name, file.device_name)) return qp;
  }
  return nullptr;
}

const Region* region_with_rkey(FileId file, UInt rkey, ULong latest_serial) {
  for (const List<Object>* list : {&live_objects(), &destroyed_objects()}) {
    for (const Object* object = list->last(); object; object = object->previous) {
      if (object->kind == ObjectKind::Mr && object->file == file && object->facts.rkey == rkey &&
          object->serial <= latest_serial)
        return object->as<Region>();
    }
  }
  return nullptr;
}

bool has_windows(FileId file) {
  for (const Object* object = live_objects().first(); object; object = object->next) {
    if (object->kind == ObjectKind::Mw && object->file == file) return true;
  }
  return false;
}

class RemoteFailure {
 public:
  RemoteFailure(const File& file, const Qp& qp, const Settings& own, const WorkRequest& request,
                Causes& causes)
      : qp_(qp), settings_(own), own_(own.qp), request_(request), causes_(causes) {
    if (!leads_to_own_port(file, own_.ah_attr)) return;
    peer_ = own_qp_with_number(file, own_.dest_qp_num);
    const Settings* settings = settings_of(peer_);
    // What it is now must be what it was when the request ran.
    if (settings && settings->changed_at <= request.changes) peers_ = &settings->qp;
  }

  void access_error() {
    check_qp_rights();
    if (peer_ && right()) check_key();
    if (causes_.is_known()) return;
    if (!right()) {
      causes_.guess().add("invalidate_rkey is not a key that the peer lets be invalidated");
      return;
    }
    causes_.guess().add("%s is 0x%x, which may not be a live key on the peer QP's PD",
                        member("rkey").c_str(), request_.rkey);
    causes_.guess().add("The %llu bytes at %s 0x%llx may lie outside the peer's MR", request_.size,
                        member("remote_addr").c_str(), request_.remote_address);
    causes_.guess().add("The peer's MR or its qp_access_flags may lack %s", right_name(right()));
  }

  void invalid_request() {
    if (request_.is_plain_atomic() && request_.remote_address % 8) {
      causes_.fact().add("%s is 0x%llx, and must be a multiple of 8",
                         request_.is_direct() ? "raddr.raddr" : "wr.atomic.remote_addr",
                         request_.remote_address);
    }
    check_qp_rights();
    if (request_.fetches() &&
        (!peers_ || peers_->max_dest_rd_atomic < VG_MAX(own_.max_rd_atomic, 1))) {
      causes_.fact_if(peers_ && peers_->max_dest_rd_atomic == 0)
          .add("The peer's max_dest_rd_atomic is too low for this QP's max_rd_atomic of %u",
               own_.max_rd_atomic);
    }
    const bool is_same_mtu = peers_ && peers_->path_mtu == own_.path_mtu;
    if (!right()) {
      blame_short_receive(is_same_mtu && request_.opcode != IBV_WR_SEND_WITH_INV);
    } else if (!peers_) {
      causes_.guess().add("The peer's qp_access_flags may lack %s", right_name(right()));
    }
    if (!is_same_mtu)
      causes_.guess().add("The peer's path_mtu may differ from this QP's IBV_MTU_%u",
                          128U << (own_.path_mtu & 7));
  }

  void operation_error() {
    // Soft-RoCE says this where hardware says that the request is invalid.
    if (!right()) blame_short_receive(are_all_receives_too_short());
    causes_.guess().add(
        "The peer's receive has a bad lkey, lies outside its MR, or lacks IBV_ACCESS_LOCAL_WRITE");
    causes_.guess().add("The peer's memory has gone from under its MR");
  }

  void not_ready() {
    causes_.fact().add(
        "The peer said that it was not ready, as it does while it has no receive posted, and "
        "rnr_retry is %u",
        own_.rnr_retry);
  }

  void no_answer() {
    if (peers_) check_connection();
    if (causes_.is_known()) return;
    causes_.guess().add("The peer has not reached RTR, has failed, or is gone");
    causes_.guess().add(
        "dest_qp_num is 0x%x, which may not be the peer's number, or the peer's may not be 0x%x",
        own_.dest_qp_num, qp_.facts.qp_num);
    if (!peer_) {
      const Line address =
          own_.ah_attr.is_global
              ? Line().add("grh.dgid is %s", describe_gid(own_.ah_attr.grh.dgid.raw).c_str())
              : Line().add("dlid is %u", own_.ah_attr.dlid);
      causes_.guess().add("ah_attr.%s, which may not reach the peer", address.c_str());
    }
    if (!settings_.has_sent)
      causes_.guess().add("sq_psn is 0x%x, which may not be the peer's rq_psn", own_.sq_psn);
    causes_.guess().add("Packets were lost or late, with timeout %u and retry_cnt %u", own_.timeout,
                        own_.retry_cnt);
  }

 private:
  UInt right() const {
    if (request_.transfer == WorkRequest::Atomic) return IBV_ACCESS_REMOTE_ATOMIC;
    if (request_.transfer == WorkRequest::Reads) return IBV_ACCESS_REMOTE_READ;
    const bool writes = request_.opcode == IBV_WR_RDMA_WRITE ||
                        request_.opcode == IBV_WR_RDMA_WRITE_WITH_IMM ||
                        request_.opcode == atomic_write_opcode;
    return writes ? IBV_ACCESS_REMOTE_WRITE : 0;
  }

  Line member(const char* name) const {
    if (request_.is_direct())
      return Line().add("raddr.%s", VG_STREQ(name, "rkey") ? name : "raddr");
    const char* path = !request_.source                           ? ""
                       : request_.transfer == WorkRequest::Atomic ? "wr.atomic."
                                                                  : "wr.rdma.";
    return Line().add("%s%s", path, name);
  }

  void blame_short_receive(bool is_sure) {
    causes_.fact_if(is_sure).add("The peer's receive is too short for the %llu bytes sent",
                                 request_.size);
  }

  // The one that failed is among them until its completion is polled.
  bool are_all_receives_too_short() const {
    if (!peers_ || peer_->has_told_of_failure || peer_->receives.size() == 0) return false;
    const WorkRequest* receive = peer_->receives.oldest();
    while (receive && receive->size < request_.size) receive = receive->next;
    return !receive;
  }

  // Soft-RoCE does not look at them.
  void check_qp_rights() {
    const File* file = uverbs_file(qp_.file);
    if (!peers_ || !(right() & ~peers_->qp_access_flags) || !file ||
        file->driver == abi_model::Driver::Rxe)
      return;
    causes_.fact().add("The peer's qp_access_flags lack %s", right_name(right()));
  }

  void check_key() {
    const File* file = uverbs_file(peer_->file);
    if (const Region* region =
            region_with_rkey(peer_->file, request_.rkey, request_.latest_object)) {
      const ULong length = request_.is_plain_atomic() ? 8 : request_.size;
      explain_access({member("rkey"), member("remote_addr"), "the peer's", request_.remote_address,
                      length, right(), peer_->facts.pd_handle, true},
                     *region, region->released_at <= request_.changes, causes_);
    } else if (file && file->all_keys_known && !has_windows(file->id)) {
      causes_.fact().add("%s is 0x%x, which is not the key of any MR of the peer's",
                         member("rkey").c_str(), request_.rkey);
    }
  }

  void check_connection() {
    const Line peer = Line().add("The peer, %s,", describe_object(*peer_).c_str());
    constexpr UInt psn_bits = 0xffffff;
    if (peer_->facts.qp_type != qp_.facts.qp_type && qp_.facts.qp_type == IBV_QPT_RC) {
      causes_.fact().add("%s is %s QP", peer.c_str(), qp_type_name(peer_->facts.qp_type));
    } else if (const UInt state = peer_->facts.qp_state;
               state < IBV_QPS_RTR || state == IBV_QPS_ERR) {
      causes_.fact().add("%s is in state %s, and answers only in RTR and RTS", peer.c_str(),
                         qp_state_name(state));
    } else if (peers_->dest_qp_num != qp_.facts.qp_num) {
      causes_.fact().add("%s has dest_qp_num 0x%x, and this QP's number is 0x%x", peer.c_str(),
                         peers_->dest_qp_num, qp_.facts.qp_num);
    } else if ((peers_->rq_psn ^ own_.sq_psn) & psn_bits && !settings_.has_sent) {
      causes_.fact().add("sq_psn is 0x%x, and the peer's rq_psn is 0x%x", own_.sq_psn,
                         peers_->rq_psn);
    }
  }

  const Qp& qp_;
  const Settings& settings_;
  const ibv_qp_attr& own_;
  const WorkRequest& request_;
  Causes& causes_;
  const Qp* peer_ = nullptr;
  const ibv_qp_attr* peers_ = nullptr;
};

}  // namespace

void explain_remote_failure(const File& file, const Qp& qp, const WorkRequest& request, UInt status,
                            Causes& causes) {
  const Settings* settings = settings_of(&qp);
  if (!settings) return;
  RemoteFailure failure(file, qp, *settings, request, causes);
  switch (status) {
    case IBV_WC_REM_ACCESS_ERR:
      return failure.access_error();
    case IBV_WC_REM_INV_REQ_ERR:
      return failure.invalid_request();
    case IBV_WC_REM_OP_ERR:
      return failure.operation_error();
    case IBV_WC_RNR_RETRY_EXC_ERR:
      return failure.not_ready();
    case IBV_WC_RETRY_EXC_ERR:
      return failure.no_answer();
    default:
      return;
  }
}

}  // namespace uverbscheck::explain
