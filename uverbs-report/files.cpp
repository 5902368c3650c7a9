#include "uverbs-report/files.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <set>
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

// A log that is empty or cut short has only its name to go by: "rank0.xml", "log.xml.4711".
bool is_named_like_log(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  const std::string_view stem =
      std::string_view(name).substr(0, name.find_last_not_of(".-_0123456789") + 1);
  return stem.ends_with(".xml");
}

bool is_other_xml(const fs::path& path) {
  const std::string start = first_bytes(path);
  size_t at = start.find('<');
  while (at != std::string::npos && (start[at + 1] == '?' || start[at + 1] == '!')) {
    at = start.find('<', at + 1);
  }
  if (at == std::string::npos || !start.starts_with("<?xml")) return false;
  const std::string_view root = std::string_view(start).substr(at, sizeof "valgrindoutput");
  return !std::string_view("<valgrindoutput").starts_with(root) && !contains(root, {"\0", 1});
}

void search(const fs::path& directory, std::vector<Input>& found) {
  std::error_code error;
  std::set<fs::path> entries;
  for (fs::directory_iterator at(directory, error), end; !error && at != end; at.increment(error)) {
    entries.insert(at->path());
  }
  if (error) found.push_back({directory, "cannot be read: " + error.message()});
  for (const fs::path& path : entries) {
    if (fs::is_directory(fs::symlink_status(path, error))) {
      search(path, found);
    } else if (!fs::is_other(path, error) && !fs::is_directory(path, error) &&
               (is_valgrind_log(path) || (is_named_like_log(path) && !is_other_xml(path)))) {
      found.push_back({path, ""});
    }
  }
}

}  // namespace

std::vector<Input> find_logs(const std::vector<std::string>& arguments) {
  std::set<fs::path> seen;
  std::vector<Input> inputs;
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    std::vector<Input> found;
    if (fs::is_directory(argument, ignored)) {
      search(argument, found);
      if (found.empty()) found.push_back({argument, "holds no Valgrind XML log"});
    } else {
      found.push_back({argument, ""});
    }
    for (Input& input : found) {
      if (seen.insert(resolved(input.path)).second) inputs.push_back(std::move(input));
    }
  }
  return inputs;
}

bool is_valgrind_log(const std::string& path) {
  const std::string start = first_bytes(path);
  return start.starts_with("<?xml") && contains(start, "<valgrindoutput>");
}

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
