#include "uverbs-report/own_code.h"

#include <fnmatch.h>

#include <algorithm>
#include <iterator>

#include "uverbs-report/text.h"

namespace report {
namespace {

using Globs = std::vector<std::string>;

bool matches(const Frame& frame, const Globs& globs) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    const auto fits = [&](const std::string& path) {
      return !path.empty() && (fnmatch(glob.c_str(), path.c_str(), 0) == 0 ||
                               fnmatch(glob.c_str(), base_name(path).data(), 0) == 0);
    };
    return fits(frame.object) || fits(frame.source);
  });
}

bool is_valgrinds(const Frame& frame) {
  return base_name(frame.object).starts_with("vgpreload_");
}

}  // namespace

bool is_systems(const Frame& frame) {
  static const Globs system_globs = {
      // The distribution's libraries.
      "/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*",
      // rdma-core and the language runtimes, wherever they are installed.
      "libibverbs.so*", "librdmacm.so*", "lib*-rdmav*.so", "libmlx[45].so*", "libefa.so*",
      "libnl-*.so*", "libc.so*", "libc-[0-9]*.so", "ld-*.so*", "libstdc++.so*", "libgcc_s.so*",
      // Functions such as ibv_post_send, which headers put into the user's own object.
      "/usr/include/*", "*/include/c++/*", "*/infiniband/*.h", "*/rdma/rdma_cma.h",
      "*/rdma/rdma_verbs.h"};
  const bool anonymous = frame.object.empty() && frame.function.empty() && frame.source.empty();
  return anonymous || frame.function == "(below main)" || matches(frame, system_globs);
}

bool is_in_rdma_library(const Frame& frame) {
  static const Globs libraries = {"libibverbs.so*", "librdmacm.so*",   "lib*-rdmav*.so",
                                  "libmlx?.so*",    "libefa.so*",      "libmana.so*",
                                  "libuc?.so*",     "libuct_*.so*",    "libfabric.so*",
                                  "libmpi.so*",     "libopen-pal.so*", "mca_*.so"};
  return matches(frame, libraries);
}

Stack OwnCode::frames(const Stack& stack) const {
  Stack chosen;
  std::ranges::copy_if(stack, std::back_inserter(chosen), [&](const Frame& frame) {
    if (is_valgrinds(frame) || matches(frame, foreign)) return false;
    return matches(frame, own) || !is_systems(frame);
  });
  if (chosen.empty()) std::ranges::remove_copy_if(stack, std::back_inserter(chosen), is_valgrinds);
  return chosen;
}

}  // namespace report
