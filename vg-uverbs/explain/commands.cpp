#include "vg-uverbs/explain/commands.h"

#include <initializer_list>

#include "abi-model/objections.h"
#include "vg-uverbs/known/listing.h"

namespace uverbscheck::explain {
namespace {

using abi_model::Route;

class FramingCauses final : public abi_model::Objections {
 public:
  explicit FramingCauses(Refusal& refusal) : refusal_(refusal) {}

  void object(int error, bool is_sure, const abi_model::Text& text) override {
    if (refusal_.is(error)) refusal_.causes.fact_if(is_sure).add("%s", text.c_str());
  }

 private:
  Refusal& refusal_;
};

// A driver looks at its own data last.
bool is_drivers(const char* field) {
  return VG_(string_match)("mlx?.*", field) || VG_(string_match)("rxe.*", field);
}

void explain_nonzero_field(Refusal& refusal, const char* field) {
  const bool is_in_header = VG_(string_match)("hdr.*", field);
  if (!*field ||
      !(is_in_header ? refusal.is(EPROTONOSUPPORT) : refusal.is(EINVAL) || refusal.is(EOPNOTSUPP)))
    return;
  refusal.causes.fact().add("%s must be zero, and is not",
                            VG_STREQ(field, "tail") ? "What follows the request" : field);
}

void explain_framing(Refusal& refusal, const Command& command) {
  const abi_model::Driver named = command.pending.call.driver;
  if (refusal.is(EINVAL) && !refusal.is_on(named) && !refusal.is_on(abi_model::Driver::Unknown)) {
    refusal.causes.fact().add("driver_id is %u, and the device's is %u", static_cast<UInt>(named),
                              static_cast<UInt>(refusal.file.driver));
    return;
  }
  FramingCauses framing(refusal);
  abi_model::find_objections(command.pending, command.host, framing);
  const Decoded& values = command.values;
  if (refusal.is(EFAULT) && *values.bad_buffer())
    refusal.causes.fact().add("%s", values.bad_buffer());
  if (refusal.causes.is_known()) return;
  if (!is_drivers(values.nonzero_field())) explain_nonzero_field(refusal, values.nonzero_field());
  if (refusal.is(ENOTTY)) refusal.causes.fact().add("The kernel does not have RDMA_VERBS_IOCTL");
  if (refusal.is(EACCES) && command.pending.call.route != Route::UverbsIoctl) {
    refusal.causes.guess().add(
        "The descriptor was opened before a fork or a change of user, and so takes no write()");
  }
}

// A query works only once there is a context.
void explain_context(Refusal& refusal, const Command& command) {
  if (refusal.file.kind != File::Uverbs || !refusal.is(EINVAL) || !command.seen.decoded ||
      VG_STREQ(command.seen.name, "INVOKE_WRITE"))
    return;
  if (command.seen.effect == abi_model::Effect::StartsContext) {
    if (refusal.device()) refusal.causes.fact().add("This descriptor has a context already");
  } else if (ib_uverbs_query_device_resp unused;
             !refusal.device() && query_device(refusal.file, unused) == EINVAL) {
    refusal.causes.fact().add("This descriptor has no context yet: GET_CONTEXT comes first");
  }
}

bool is_descriptor(ObjectKind kind) {
  return kind == ObjectKind::CompChannel || kind == ObjectKind::AsyncEventFile;
}

const Object* live_object_of_any_kind(FileId file, UInt handle) {
  for (UInt kind = 0; !is_descriptor(static_cast<ObjectKind>(kind)); ++kind) {
    if (const Object* object = find_live_object(file, static_cast<ObjectKind>(kind), handle))
      return object;
  }
  return nullptr;
}

void explain_handles(Refusal& refusal, const Command& command) {
  const FileId file = refusal.file.id;
  int unknown = 0;
  for (const Decoded::Handle& handle : command.values)
    unknown += !find_live_object(file, handle.kind, handle.number);

  for (const Decoded::Handle& handle : command.values) {
    const Line named =
        Line().add("%s is %u", *handle.field ? handle.field : "The handle", handle.number);
    const char* kind = kind_name(handle.kind);
    if (const Object* object = find_live_object(file, handle.kind, handle.number)) {
      if (object->file != file && refusal.is(EINVAL) &&
          !VG_STREQ(command.seen.name, "MIGRATE_ID")) {
        refusal.causes.fact().add("%s, which belongs to another event channel", named.c_str());
      }
    } else if (refusal.is(is_descriptor(handle.kind) ? EBADF : ENOENT)) {
      // A process that shares the file may have made those that the tool has not seen.
      const bool was_destroyed = find_object(file, handle.kind, handle.number);
      refusal.causes.fact_if(unknown == 1)
          .add(was_destroyed ? "%s, and that %s has been destroyed"
                             : "%s, and no %s has that number",
               named.c_str(), kind);
    } else if (refusal.is(EINVAL) && refusal.file.kind == File::Uverbs &&
               !is_descriptor(handle.kind)) {
      const Object* other = live_object_of_any_kind(file, handle.number);
      if (other)
        refusal.causes.fact().add("%s, which names %s and no %s", named.c_str(),
                                  describe_object(*other).c_str(), kind);
    }
  }
}

void explain_create_qp(Refusal& refusal, const Decoded& values) {
#define ASKED(member) static_cast<UInt>(values.either(#member, "cap." #member))
  const ibv_qp_cap cap{ASKED(max_send_wr), ASKED(max_recv_wr), ASKED(max_send_sge),
                       ASKED(max_recv_sge), ASKED(max_inline_data)};
#undef ASKED
  if (values.has("qp_type") || values.has("type")) {
    explain_qp_sizes(refusal, cap, values.either("qp_type", "type"), values.has("srq_handle"));
  }
  explain_lack_of_memory(refusal, ObjectKind::Qp);
}

void explain_create_cq(Refusal& refusal, const Decoded& values) {
  if (values.has("cqe")) explain_cq_size(refusal, values["cqe"]);
  if (refusal.is(EINVAL) && values["comp_vector"] > 0) {
    refusal.causes.guess().add(
        "comp_vector is %d, which may not be below the context's num_comp_vectors",
        static_cast<Int>(values["comp_vector"]));
  }
  if (values["flags"] && (refusal.is(EOPNOTSUPP) || refusal.is(EINVAL))) {
    refusal.causes.fact_if(refusal.is(EOPNOTSUPP))
        .add("flags is 0x%llx, which the device does not support", values["flags"]);
  }
  explain_lack_of_memory(refusal, ObjectKind::Cq);
}

void explain_create_srq(Refusal& refusal, const Decoded& values) {
  if (values.has("max_wr")) explain_srq_sizes(refusal, values["max_wr"], values["max_sge"]);
  explain_lack_of_memory(refusal, ObjectKind::Srq);
}

void explain_modify_srq(Refusal& refusal, const Decoded& values) {
  if (!refusal.is(EINVAL) || !refusal.device()) return;
  if (values.has("max_wr") && !(refusal.device()->device_cap_flags & IBV_DEVICE_SRQ_RESIZE)) {
    refusal.causes.fact().add(
        "attr_mask has IBV_SRQ_MAX_WR, and the device lacks IBV_DEVICE_SRQ_RESIZE");
  } else if (values.has("max_wr")) {
    explain_srq_sizes(refusal, values["max_wr"], 0);
  }
  const Settings* srq =
      settings_of(find_live_object(refusal.file.id, ObjectKind::Srq, values["srq_handle"]));
  if (srq && values["srq_limit"] > srq->qp.cap.max_recv_wr) {
    refusal.causes.fact().add("srq_limit is %llu, and the SRQ holds %u receives",
                              values["srq_limit"], srq->qp.cap.max_recv_wr);
  }
}

void explain_register(Refusal& refusal, const Decoded& values) {
  explain_registration(refusal, values);
  explain_lack_of_memory(refusal, ObjectKind::Mr);
}

void explain_alloc_mw(Refusal& refusal, const Decoded& values) {
  if (refusal.is(EINVAL) && values["mw_type"] != IBV_MW_TYPE_1 &&
      values["mw_type"] != IBV_MW_TYPE_2) {
    refusal.causes.fact().add("type is %llu, which is neither IBV_MW_TYPE_1 nor IBV_MW_TYPE_2",
                              values["mw_type"]);
  }
  explain_lack_of_memory(refusal, ObjectKind::Mw);
}

void explain_query_of_port(Refusal& refusal, const Decoded& values) {
  if (!values.has("port_num") && !values.has("port")) return;
  const UInt port = values.either("port_num", "port");
  if (refusal.check_port("port_num", port) && values.has("gid_index"))
    explain_gid_index(refusal, "The index", port, values["gid_index"]);
}

constexpr struct {
  const char* name;
  void (*explain)(Refusal& refusal, const Decoded& values);
} rules[] = {
    {"MODIFY_QP", explain_modify_qp},
    {"CREATE_QP", explain_create_qp},
    {"QP_CREATE", explain_create_qp},
    {"CREATE_CQ", explain_create_cq},
    {"CQ_CREATE", explain_create_cq},
    {"RESIZE_CQ",
     [](Refusal& refusal, const Decoded& values) { explain_new_cq_size(refusal, values["cqe"]); }},
    {"CREATE_SRQ", explain_create_srq},
    {"CREATE_XSRQ", explain_create_srq},
    {"SRQ_CREATE", explain_create_srq},
    {"MODIFY_SRQ", explain_modify_srq},
    {"REG_MR", explain_register},
    {"REREG_MR", explain_register},
    {"REG_DMABUF_MR", explain_register},
    {"DM_MR_REG", explain_register},
    {"ALLOC_MW", explain_alloc_mw},
    {"QUERY_PORT", explain_query_of_port},
    {"QUERY_GID_ENTRY", explain_query_of_port},
    {"ALLOC_PD",
     [](Refusal& refusal, const Decoded&) { explain_lack_of_memory(refusal, ObjectKind::Pd); }},
    {"CREATE_AH",
     [](Refusal& refusal, const Decoded& values) {
       explain_address(refusal, "", address_in(values, "attr.", "grh."));
     }},
    {"ATTACH_MCAST",
     [](Refusal& refusal, const Decoded& values) { explain_multicast(refusal, values, true); }},
    {"DETACH_MCAST",
     [](Refusal& refusal, const Decoded& values) { explain_multicast(refusal, values, false); }},
};

void explain_values(Refusal& refusal, const Command& command) {
  if (refusal.file.kind == File::RdmaCm)
    return explain_cm_command(refusal, command.seen.name, command.values);
  for (const auto& rule : rules) {
    if (VG_STREQ(rule.name, command.seen.name)) rule.explain(refusal, command.values);
  }
}

void explain_errno(Refusal& refusal, const Command& command) {
  explain_nonzero_field(refusal, command.values.nonzero_field());
  if (refusal.is(EOPNOTSUPP) || refusal.is(EPROTONOSUPPORT)) {
    refusal.causes.guess().add(
        "The device or this kernel does not support %s, or one of the features asked of it",
        command.seen.name);
  }
  if (refusal.is(EIO)) refusal.causes.guess().add("The device has been removed or reset");
  if (refusal.is(EMFILE))
    refusal.causes.fact().add("The process has as many descriptors as ulimit -n allows");
}

}  // namespace

void explain_command(Refusal& refusal, const Command& command) {
  ask_device(refusal.file, Question::kRefusal, refusal.error, 0, refusal.causes);
  const auto& doomed = command.pending.destroyed;
  const Object* object =
      doomed.present ? find_live_object(refusal.file.id, doomed.kind, doomed.handle) : nullptr;
  if (object && refusal.is(EBUSY)) return explain_holders(refusal.causes, *object);
  // In the kernel's order.
  for (const auto stage :
       {explain_framing, explain_context, explain_handles, explain_values, explain_errno}) {
    if (!refusal.causes.is_known()) stage(refusal, command);
  }
  if (object && object->kind == ObjectKind::Mr && refusal.is(EINVAL) && !refusal.causes.is_known())
    explain_holders(refusal.causes, *object);
}

}  // namespace uverbscheck::explain
