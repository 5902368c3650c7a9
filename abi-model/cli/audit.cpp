#include "abi-model/cli/audit.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "abi-model/cli/abi.h"
#include "abi-model/cli/unmodelled.h"
#include "abi-model/commands/catalog.h"

namespace abi_cli {
namespace {

struct Watched {
  const char* text;
  const char* noun;
};

// Enumerators of which a new one means bytes that the model would misread or leave undecoded.
constexpr Watched kWatchedPrefixes[] = {{"IB_USER_VERBS_CMD_", "opcode"},
                                        {"IB_USER_VERBS_EX_CMD_", "opcode"},
                                        {"RDMA_USER_CM_CMD_", "opcode"},
                                        {"RDMA_DRIVER_", "driver"},
                                        {"UVERBS_OBJECT_", "object"},
                                        {"UVERBS_METHOD_", "method"},
                                        {"UVERBS_ATTR_", "attribute"},
                                        {"RDMA_USER_CM_QUERY_", "option"},
                                        {"RDMA_OPTION_", "option"},
                                        {"RDMA_PS_", "port space"},
                                        {"IB_UVERBS_BUFFER_TYPE_", "buffer type"},
                                        {"IB_UVERBS_CORE_SUPPORT_", "mask bit"},
                                        {"IB_UVERBS_CREATE_QP_MASK_", "mask bit"}};
// Drivers share no prefix. Theirs are known by the end of the enum's tag, or else by a word.
constexpr Watched kWatchedTags[] = {
    {"_objects", "object"}, {"_methods", "method"}, {"_attrs", "attribute"}};
constexpr Watched kWatchedWords[] = {
    {"_IB_OBJECT_", "object"}, {"_METHOD_", "method"}, {"_IB_ATTR_", "attribute"}};

const char* watched_noun(const Abi& headers, const std::string& constant) {
  for (const Watched& prefix : kWatchedPrefixes) {
    if (constant.starts_with(prefix.text)) return prefix.noun;
  }
  const auto tag = headers.enums.find(constant);
  for (const Watched& end : kWatchedTags) {
    if (tag != headers.enums.end() && tag->second.ends_with(end.text)) return end.noun;
  }
  for (const Watched& word : kWatchedWords) {
    if (constant.find(word.text) != std::string::npos) return word.noun;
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
constexpr const char* kPaddingNames[] = {"reserved", "rsvd", "resv", "revd", "pad"};

bool is_padding(const std::string& path) {
  const std::string name = path.substr(path.rfind('.') + 1);
  return std::ranges::any_of(kPaddingNames,
                             [&](const char* start) { return name.starts_with(start); });
}

bool is_dated(const StructFacts& model, const std::string& member) {
  return model.dated.contains(member) || is_padding(member);
}

// The model's name for a member that older headers call otherwise, or "".
std::string todays_name(const StructFacts& model, const StructFacts& header,
                        const std::string& name) {
  const auto renamed = model.renamed.find(name);
  if (renamed != model.renamed.end()) return renamed->second;
  for (const std::string& newer : model.dated) {
    if (!is_padding(newer) && !header.members.contains(newer) &&
        model.members.at(newer) == header.members.at(name)) {
      return newer;
    }
  }
  return "";
}

// The model looks into socket addresses, whose members the headers' facts leave out.
bool is_in_foreign_struct(const StructFacts& header, const std::string& path) {
  const std::string outermost = path.substr(0, path.find('.'));
  const auto first_inside = header.members.lower_bound(outermost + ".");
  return header.members.contains(outermost) && (first_inside == header.members.end() ||
                                                !first_inside->first.starts_with(outermost + "."));
}

std::string placed(const Placement& placement) {
  return "offset " + std::to_string(placement.offset) + ", size " + std::to_string(placement.size);
}

class Comparison {
 public:
  Comparison(Audit& audit, const Abi& model, const Abi& headers)
      : audit_(audit), model_(model), headers_(headers) {}

  void files() {
    const std::vector<std::string> modelled = modelled_headers();
    std::set<std::string> unknown;
    for (const auto& file : std::filesystem::recursive_directory_iterator(audit_.directory)) {
      const std::string name = file.path().lexically_relative(audit_.directory);
      if (name.ends_with(".h") && std::ranges::find(modelled, name) == modelled.end() &&
          !is_listed(kUnmodelledHeaders, name)) {
        unknown.insert(name);
      }
    }
    for (const std::string& name : unknown) report("new header", name, "not compared");
  }

  void constants() {
    for (const auto& [name, value] : headers_.constants) {
      const char* noun = watched_noun(headers_, name);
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
      if (headers_.constants.contains(name)) continue;
      if (model_.numbering.contains(name) || watched_noun(headers_, name) != nullptr) {
        note_absent(name, !model_.undated.contains(name));
      }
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
      if (headers_.structs.contains(name)) continue;
      const StructFacts& model = facts;
      note_absent("struct " + name, std::ranges::all_of(model.members, [&](const auto& member) {
                    return is_dated(model, member.first);
                  }));
    }
    audit_.absent.assign(absent_.begin(), absent_.end());
    audit_.undated.assign(undated_.begin(), undated_.end());
  }

 private:
  void members(const std::string& tag, const StructFacts& model, const StructFacts& header) {
    const std::string prefix = tag + ".";
    std::set<std::string> matched;
    for (const auto& [name, placement] : header.members) {
      auto modelled = model.members.find(name);
      if (modelled == model.members.end() && !is_padding(name)) {
        modelled = model.members.find(todays_name(model, header, name));
      }
      if (modelled != model.members.end() && modelled->second == placement) {
        matched.insert(modelled->first);
        continue;
      }
      if (is_padding(name) && placement.offset + placement.size <= model.size) continue;
      if (modelled == model.members.end()) {
        if (!is_listed(kUnmodelledMembers, name) && !is_listed(kUnmodelledMembers, prefix + name)) {
          report("new member", prefix + name, placed(placement));
        }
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
      // C cannot declare the second of two arrays of variable length.
      if (placement.size == 0 && placement.offset == header.size) continue;
      if (header.members.contains(name) ? !matched.contains(name)
                                        : !is_in_foreign_struct(header, name)) {
        note_absent(prefix + name, is_dated(model, name) || matched.contains(name));
      }
    }
  }

  void note_absent(const std::string& name, bool dated) {
    absent_.insert(name);
    if (!dated) undated_.insert(name);
  }

  void report(const std::string& kind, const std::string& name, const std::string& detail) {
    if (reported_.insert(kind + name).second) audit_.findings.push_back({kind, name, detail});
  }

  Audit& audit_;
  const Abi& model_;
  const Abi& headers_;
  std::set<std::string> reported_, absent_, undated_;
};

}  // namespace

Audit audit_headers(const std::string& directory) {
  Audit audit;
  audit.directory = find_rdma_headers(directory);
  const Abi model = modelled_abi();
  const Abi headers = compiled_abi(audit.directory);
  Comparison comparison(audit, model, headers);
  comparison.files();
  comparison.constants();
  comparison.structs();
  return audit;
}

}  // namespace abi_cli
