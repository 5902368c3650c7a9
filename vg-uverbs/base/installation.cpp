#include "vg-uverbs/base/installation.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/text.h"

namespace uverbscheck {
namespace {

struct Path {
  char text[VKI_PATH_MAX];
};

Path path_in(const char* directory, const char* name) {
  Path path;
  VG_(snprintf)(path.text, sizeof path.text, "%s/%s", directory, name);
  return path;
}

bool exists(const Path& path) {
  vg_stat status;
  return !sr_isError(VG_(stat)(path.text, &status));
}

// Finds the line that a tool prints for --version. Empty if there is none.
Line version_inside(Int fd) {
  constexpr char marker[] = "valgrind-";
  constexpr Int longest_match = 64;
  static char block[1 << 16];
  Line version;
  for (Int length; (length = VG_(read)(fd, block, sizeof block - 1)) > 0;) {
    block[length] = '\0';
    const bool last = length < Int{sizeof block - 1};
    for (Int i = 0; i < (last ? length : length - longest_match); ++i) {
      if (block[i] != marker[0] || !VG_STREQN(sizeof marker - 1, block + i, marker)) continue;
      char* number = block + i + sizeof marker - 1;
      if (!VG_(isdigit)(*number)) continue;
      number[VG_(strspn)(number, "0123456789.")] = '\0';
      return version.add("%s", number);
    }
    if (last) break;
    VG_(lseek)(fd, -longest_match, VKI_SEEK_CUR);
  }
  return version;
}

// Development versions go on after the number: 3.20.0.GIT.
bool is_version_built_for(const char* version) {
  constexpr SizeT length = sizeof BUILT_FOR_VALGRIND - 1;
  return VG_STREQN(length, version, BUILT_FOR_VALGRIND) && !VG_(isdigit)(version[length]);
}

[[noreturn]] void exit_for_mismatch(const char* problem) {
  VG_(fmsg)("uverbscheck was built for Valgrind %s, but %s.\n", BUILT_FOR_VALGRIND, problem);
  VG_(fmsg)("Rebuild and reinstall uverbscheck against the installed Valgrind.\n");
  VG_(exit)(1);
}

void add_suppressions(const char* name) {
  // The system's tool directory may hold only a link to the tool.
  Path tool{};
  const bool located = VG_(readlink)("/proc/self/exe", tool.text, sizeof tool.text - 1) > 0;
  Path file = path_in(located ? VG_(dirname)(tool.text) : VG_(libdir), name);
  if (!exists(file)) file = path_in(VG_(libdir), name);
  if (exists(file)) {
    VG_(add_suppression_file)(file.text);
  } else {
    VG_(umsg)("Warning: %s is missing, so stock libraries may cause reports\n", file.text);
  }
}

}  // namespace

void exit_unless_valgrind_matches() {
  if (!exists(path_in(VG_(libdir), "vgpreload_core-" PLATFORM ".so"))) {
    exit_for_mismatch(Line().add("Valgrind's files are gone from %s", VG_(libdir)).c_str());
  }
  const Int fd = VG_(fd_open)(path_in(VG_(libdir), "memcheck-" PLATFORM).text, VKI_O_RDONLY, 0);
  if (fd < 0) return;
  const Line version = version_inside(fd);
  VG_(close)(fd);
  if (*version.c_str() && !is_version_built_for(version.c_str())) {
    exit_for_mismatch(Line().add("Valgrind %s is installed", version.c_str()).c_str());
  }
}

void add_own_suppressions() {
  const bool all = clo.suppressions == Options::Suppressions::All;
  if (all || (clo.suppressions == Options::Suppressions::Default && VG_(clo_default_supp))) {
    add_suppressions("uverbscheck.supp");
  }
  if (!all) return;
  add_suppressions("uverbscheck-bugs.supp");
  // The entries name frames that lie deep, in components that Open MPI unloads. And Valgrind would
  // cut an entry to --num-callers, which would widen it.
  constexpr Int frames_of_the_deepest = 32;
  VG_(clo_backtrace_size) = VG_MAX(VG_(clo_backtrace_size), frames_of_the_deepest);
  VG_(clo_keep_debuginfo) = True;
}

}  // namespace uverbscheck
