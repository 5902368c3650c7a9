#include "uverbs-report/files.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "uverbs-report/text.h"

namespace report {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code error;
  fs::path result = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : result;
}

std::string first_bytes(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return "";
  char start[256];
  std::ifstream file(path, std::ios::binary);
  file.read(start, sizeof start);
  return {start, static_cast<size_t>(file.gcount())};
}

}  // namespace

bool has_content(const std::string& path) {
  return !trimmed(first_bytes(path)).empty();
}

std::string relative_path(const std::string& path, const std::string& directory) {
  const fs::path relative = resolved(path).lexically_relative(resolved(directory));
  return relative.empty() || *relative.begin() == ".." ? "" : relative.string();
}

std::string absolute_path(const std::string& path) {
  return resolved(path);
}

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char block[4096]; file.read(block, sizeof block) || file.gcount();) {
    text.append(block, file.gcount());
  }
  if (!file.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  return text;
}

void write_file(const std::string& path, const std::string& text) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  const bool in_place = fs::is_other(status);  // a pipe or a terminal
  const std::string target = in_place ? path : resolved(path).string();
  const std::string draft = in_place ? path : target + ".new" + std::to_string(getpid());

  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  error.assign(file ? 0 : errno, std::generic_category());
  if (!in_place) {
    if (!error && fs::exists(status)) fs::permissions(draft, status.permissions(), error);
    if (!error) fs::rename(draft, target, error);
    if (error) unlink(draft.c_str());
  }
  if (error) throw std::system_error(error, "cannot write " + path);
}

}  // namespace report
