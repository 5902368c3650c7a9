// A refusal that is being explained, and the rules that explain one. They follow Linux 6.12: a
// cause is a fact only where the kernel or this very driver is known to answer it with this errno.
#pragma once

#include <infiniband/verbs.h>
#include <linux/errno.h>

#include "vg-uverbs/explain/questions.h"
#include "vg-uverbs/explain/settings.h"

namespace uverbscheck::explain {

class Refusal {
 public:
  // For a provider's own refusal, since many of those leave errno as it was.
  static constexpr int any_error = 0;

  Refusal(const File& on, int answer, Causes& into) : file(on), error(answer), causes(into) {}

  bool is(int wanted) const { return error == wanted || error == any_error; }
  bool is_on(abi_model::Driver driver) const { return file.driver == driver; }
  bool is_on_connectx() const {
    return is_on(abi_model::Driver::Mlx4) || is_on(abi_model::Driver::Mlx5);
  }

  // Null if the kernel does not tell.
  const ib_uverbs_query_device_resp* device();

  // Each says whether the value is good, or might be.
  bool check_port(const char* member, UInt port);
  bool check_limit(const char* member, ULong value, const char* limit_name, ULong limit,
                   bool is_sure = true);

  const File& file;
  const int error;
  Causes& causes;

 private:
  ib_uverbs_query_device_resp device_;
  int device_error_ = -1;
};

// `name` is the struct's in the user's call, with a dot, or empty.
void explain_address(Refusal& refusal, const char* name, const ibv_ah_attr& address);
void explain_gid_index(Refusal& refusal, const char* member, UInt port, UInt index);
void explain_modify_qp(Refusal& refusal, const Decoded& command);
void explain_multicast(Refusal& refusal, const Decoded& command, bool attaching);

void explain_qp_sizes(Refusal& refusal, const ibv_qp_cap& cap, UInt type, bool has_srq);
void explain_cq_size(Refusal& refusal, UInt entries);
void explain_new_cq_size(Refusal& refusal, UInt entries);
void explain_srq_sizes(Refusal& refusal, UInt requests, UInt entries);
// For ENOMEM from a command that makes an object.
void explain_lack_of_memory(Refusal& refusal, ObjectKind kind);

void explain_registration(Refusal& refusal, const Decoded& command);
// `bytes` is 0 if it is not known.
void explain_locked_memory(Refusal& refusal, ULong bytes);

// Says whether rdma_cm knows it.
bool check_family(Causes& causes, const char* name, UInt family);
void explain_cm_command(Refusal& refusal, const char* name, const Decoded& command);

// What keeps it from being destroyed.
void explain_holders(Causes& causes, const Object& object);

}  // namespace uverbscheck::explain
