#include "abi-model/cli/audit.h"

#include <algorithm>
#include <set>

#include "abi-model/cli/abi.h"
#include "abi-model/cli/unmodelled.h"
#include "abi-model/commands/catalog.h"

namespace abi_cli {
namespace {

struct Watched {
  const char* prefix;
  const char* noun;
};

// Enumerators of which a new one means bytes that the model would misread or leave undecoded.
constexpr Watched kWatched[] = {{"IB_USER_VERBS_CMD_", "opcode"},
                                {"IB_USER_VERBS_EX_CMD_", "opcode"},
                                {"RDMA_USER_CM_CMD_", "opcode"},
                                {"UVERBS_OBJECT_", "object"},
                                {"MLX5_IB_OBJECT_", "object"},
                                {"UVERBS_METHOD_", "method"},
                                {"MLX5_IB_METHOD_", "method"},
                                {"UVERBS_ATTR_", "attribute"},
                                {"MLX5_IB_ATTR_", "attribute"},
                                {"RDMA_USER_CM_QUERY_", "option"},
                                {"RDMA_OPTION_", "option"},
                                {"RDMA_PS_", "port space"},
                                {"IB_UVERBS_CREATE_QP_MASK_", "mask bit"}};

const char* watched_noun(const std::string& constant) {
  for (const Watched& watched : kWatched) {
    if (constant.starts_with(watched.prefix)) return watched.noun;
  }
  return nullptr;
}

template <size_t N>
bool is_listed(const char* const (&names)[N], const std::string& name) {
  const auto has_it = [&](const auto& list) {
    return std::ranges::find(list, name) != std::ranges::end(list);
  };
  return has_it(names) || std::ranges::any_of(abi_model::driver_models(), [&](const auto* driver) {
           return has_it(driver->left_out);
         });
}

// Kernels rename these, and carve members out of them.
bool is_padding(const std::string& path) {
  const std::string name = path.substr(path.rfind('.') + 1);
  return name.starts_with("reserved") || name.starts_with("rsvd") || name.starts_with("pad");
}

std::string placed(const Placement& placement) {
  return "offset " + std::to_string(placement.offset) + ", size " + std::to_string(placement.size);
}

class Comparison {
 public:
  Comparison(Audit& audit, const Abi& model, const Abi& headers)
      : audit_(audit), model_(model), headers_(headers) {}

  void constants() {
    for (const auto& [name, value] : headers_.constants) {
      const char* noun = watched_noun(name);
      const auto modelled = model_.constants.find(name);
      if (modelled == model_.constants.end()) {
        if (noun != nullptr && !is_listed(kUnmodelledConstants, name)) {
          report(std::string("new ") + noun, name, "value " + std::to_string(value));
        }
        continue;
      }
      ++audit_.constants;
      if (modelled->second == value) continue;
      report(
          std::string("changed ") + (noun != nullptr ? noun : "constant"), name,
          "value " + std::to_string(value) + "; the model has " + std::to_string(modelled->second));
    }
    for (const auto& [name, value] : model_.constants) {
      if (watched_noun(name) != nullptr && !headers_.constants.contains(name)) absent_.insert(name);
    }
  }

  void structs() {
    for (const auto& [name, facts] : headers_.structs) {
      const auto [first, last] = model_.structs.equal_range(name);
      if (first == last && !is_listed(kUnmodelledStructs, name)) {
        report("new struct", name, "size " + std::to_string(facts.size));
      }
      if (first == last) continue;
      ++audit_.structs;
      audit_.members += facts.members.size();
      for (auto modelled = first; modelled != last; ++modelled) {
        members(name, modelled->second, facts);
      }
    }
    for (const auto& [name, facts] : model_.structs) {
      if (!headers_.structs.contains(name)) absent_.insert("struct " + name);
    }
    audit_.absent.assign(absent_.begin(), absent_.end());
  }

 private:
  void members(const std::string& tag, const StructFacts& model, const StructFacts& header) {
    const std::string prefix = tag + ".";
    for (const auto& [name, placement] : header.members) {
      const auto modelled = model.members.find(name);
      if (modelled != model.members.end() && modelled->second == placement) continue;
      if (is_padding(name) && placement.offset + placement.size <= model.size) continue;
      if (modelled == model.members.end()) {
        if (!is_listed(kUnmodelledMembers, name))
          report("new member", prefix + name, placed(placement));
      } else {
        report("changed member", prefix + name,
               placed(placement) + "; the model has " + placed(modelled->second));
      }
    }
    if (header.size > model.size) {
      report(
          "grown struct", tag,
          "size " + std::to_string(header.size) + "; the model has " + std::to_string(model.size));
    }
    for (const auto& [name, placement] : model.members) {
      // The model looks into socket addresses, which are not RDMA's structs.
      const size_t dot = name.find('.');
      const bool inside = dot != std::string::npos && header.members.contains(name.substr(0, dot));
      const auto declared = header.members.find(name);
      // C cannot declare the second of two arrays of variable length.
      if (placement.size == 0 && placement.offset == header.size) continue;
      if (declared == header.members.end() ? !inside : declared->second != placement) {
        absent_.insert(prefix + name);
      }
    }
  }

  void report(const std::string& kind, const std::string& name, const std::string& detail) {
    if (reported_.insert(kind + name).second) audit_.findings.push_back({kind, name, detail});
  }

  Audit& audit_;
  const Abi& model_;
  const Abi& headers_;
  std::set<std::string> reported_, absent_;
};

}  // namespace

Audit audit_headers(const std::string& directory) {
  Audit audit;
  audit.directory = find_rdma_headers(directory);
  const Abi model = modelled_abi();
  const Abi headers = compiled_abi(audit.directory);
  Comparison comparison(audit, model, headers);
  comparison.constants();
  comparison.structs();
  return audit;
}

}  // namespace abi_cli
