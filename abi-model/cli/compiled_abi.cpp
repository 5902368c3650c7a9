#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include "abi-model/cli/abi.h"
#include "abi-model/commands/catalog.h"

namespace abi_cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCoreHeaders[] = {"ib_user_verbs.h",       "ib_user_ioctl_cmds.h",
                                        "ib_user_ioctl_verbs.h", "rdma_user_ioctl_cmds.h",
                                        "ib_user_sa.h",          "rdma_user_cm.h"};

// Annotations that "make headers_install" removes, or that a newer linux/stddef.h defines.
constexpr const char* kPrelude = R"(#include <linux/stddef.h>
#include <linux/if_ether.h>
#define __user
#define __packed __attribute__((packed))
#ifndef __counted_by
#define __counted_by(member)
#endif
#ifndef __DECLARE_FLEX_ARRAY
#define __DECLARE_FLEX_ARRAY(type, name) struct { struct {} __empty_##name; type name[]; }
#endif
)";

class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = fs::temp_directory_path() / "uverbs-abi.XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw std::runtime_error("cannot create " + name + ": " + std::strerror(errno));
    }
    path_ = name;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

void write_source(const fs::path& file, const fs::path& rdma_directory) {
  std::string source = kPrelude;
  // Older kernels lack some of them.
  for (const std::string& header : modelled_headers()) {
    if (fs::exists(rdma_directory / header)) source += "#include <rdma/" + header + ">\n";
  }
  source += "int uverbs_abi_audit;\n";
  FILE* out = std::fopen(file.c_str(), "w");
  const bool written = out != nullptr && std::fputs(source.c_str(), out) >= 0;
  if ((out != nullptr && std::fclose(out) != 0) || !written) {
    throw std::runtime_error("cannot write " + file.string() + ": " + std::strerror(errno));
  }
}

// Through the shell, since $CC may have several words. Its messages go to our stderr.
bool run_compiler(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"sh", "-c", R"(exec ${CC:-cc} "$@")", "uverbs-abi"});
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  pid_t child = 0;
  int status = 0;
  return posix_spawn(&child, "/bin/sh", nullptr, nullptr, argv.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

std::vector<std::string> modelled_headers() {
  std::vector<std::string> headers(std::begin(kCoreHeaders), std::end(kCoreHeaders));
  for (const abi_model::DriverModel* driver : abi_model::driver_models()) {
    headers.insert(headers.end(), driver->headers.begin(), driver->headers.end());
  }
  return headers;
}

std::string find_rdma_headers(const std::string& directory) {
  if (!fs::is_directory(directory)) throw std::runtime_error(directory + " is not a directory");
  for (const char* below : {"rdma", "uapi/rdma", "include/rdma", "include/uapi/rdma", ""}) {
    const fs::path candidate = fs::path(directory) / below;
    if (fs::exists(candidate / kCoreHeaders[0])) return candidate;
  }
  throw std::runtime_error(directory + " has no rdma/" + kCoreHeaders[0] +
                           ": give a kernel tree, or a directory of its uapi headers");
}

Abi compiled_abi(const std::string& rdma_directory) {
  // Only rdma/ comes from there. A kernel tree's linux/*.h do not compile outside the kernel.
  const TemporaryDirectory work;
  fs::create_directory_symlink(fs::absolute(rdma_directory), work.path() / "rdma");
  const fs::path source = work.path() / "headers.c";
  const fs::path binary = work.path() / "headers.so";
  write_source(source, rdma_directory);
  if (!run_compiler({"-g", "-fno-eliminate-unused-debug-types", "-w", "-shared", "-nostdlib", "-I",
                     work.path(), "-o", binary, source})) {
    throw std::runtime_error("the C compiler ($CC, or cc) failed on the headers in " +
                             rdma_directory);
  }
  return read_debug_info(binary);
}

}  // namespace abi_cli
