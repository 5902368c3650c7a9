#include "uverbs-report/log_search.h"

#include <map>
#include <set>

#include "uverbs-report/files.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

namespace fs = std::filesystem;

// A log that is empty or cut short has only its name to go by: "rank0.xml.gz", "log.xml.4711".
bool is_named_like_log(std::string_view path) {
  std::string name = lower_case(base_name(path));
  for (const std::string_view packer :
       {".7z", ".br", ".bz2", ".gz", ".lz", ".lz4", ".lzma", ".lzo", ".xz", ".z", ".zip", ".zst"}) {
    if (name.ends_with(packer)) name.erase(name.size() - packer.size());
  }
  name.erase(name.find_last_not_of(".-_0123456789") + 1);
  return name.ends_with(".xml");
}

// Another program may have saved it with a byte order mark, or in UTF-16.
bool starts_like_valgrind_log(std::string_view bytes) {
  constexpr size_t kEnough = 256, kLongestMark = 3;
  const std::string start = replace_all(std::string(bytes.substr(0, kEnough)), {"\0", 1}, "");
  return start.find("<?xml") <= kLongestMark && contains(start, "<valgrindoutput>");
}

bool is_other_xml(std::string_view start) {
  size_t at = start.find('<');
  while (at < start.size() - 1 && (start[at + 1] == '?' || start[at + 1] == '!')) {
    at = start.find('<', at + 1);
  }
  if (at == std::string::npos || !start.starts_with("<?xml")) return false;
  const std::string_view root = start.substr(at, sizeof "valgrindoutput");
  return !std::string_view("<valgrindoutput").starts_with(root) && !contains(root, {"\0", 1});
}

bool looks_like_log(const Unpacked& file) {
  return starts_like_valgrind_log(file.start) ||
         (is_named_like_log(file.name) && !is_other_xml(file.start));
}

class Search {
 public:
  Search(const LogVisit& visit, const Complaint& complain) : visit_(visit), complain_(complain) {}

  void take_argument(const std::string& path) {
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) {
      take_file(path, true);
    } else if (!take_directory(path)) {
      complain_(path, "holds no Valgrind XML log");
    }
  }

 private:
  // These two say whether they met a log or a problem, be it for the second time.
  // NOLINTNEXTLINE(misc-no-recursion)
  bool take_directory(const fs::path& directory) {
    const auto [known, is_new] = outcomes_.try_emplace(absolute_path(directory), false);
    if (!is_new) return known->second;
    std::error_code error;
    std::set<fs::path> entries;
    for (fs::directory_iterator at(directory, error), end; !error && at != end;
         at.increment(error)) {
      entries.insert(at->path());
    }
    bool found = complain_of(directory, error);
    for (const fs::path& path : entries) {
      const fs::file_status status = fs::status(path, error);
      found |= complain_of(path, error);
      if (fs::is_directory(status)) found |= take_directory(path);
      if (fs::is_regular_file(status)) found |= take_file(path, false);
    }
    return known->second = found;
  }

  bool take_file(const std::string& path, bool was_named) {
    const std::string identity = absolute_path(path);
    if (outcomes_[identity]) return true;
    std::error_code ignored;
    const fs::file_time_type written = fs::last_write_time(path, ignored);
    bool found = false;
    bool has_members = false;
    unpack(
        path,
        [&](const Unpacked& file) {
          has_members = true;
          if (!looks_like_log(file) && !(was_named && file.name == path)) return;
          found = true;
          visit_(file, written);
        },
        [&](const std::string& name, const std::string& problem) {
          found = true;
          complain_(name, problem);
        });
    // A file of zeros passes for an archive with nothing in it.
    if (!found && (was_named || (!has_members && is_named_like_log(path)))) {
      complain_(path, "holds no Valgrind XML log");
      found = true;
    }
    return outcomes_[identity] = found;
  }

  bool complain_of(const fs::path& path, const std::error_code& error) const {
    if (error) complain_(path, "cannot be read: " + error.message());
    return static_cast<bool>(error);
  }

  const LogVisit& visit_;
  const Complaint& complain_;
  std::map<std::string, bool> outcomes_;
};

}  // namespace

bool holds_valgrind_log(const std::string& path) {
  std::error_code ignored;
  bool found = false;
  if (!fs::is_regular_file(path, ignored)) return found;
  unpack(
      path, [&](const Unpacked& file) { found |= starts_like_valgrind_log(file.start); },
      [](const std::string& /*name*/, const std::string& /*problem*/) {});
  return found;
}

void search_for_logs(const std::vector<std::string>& arguments, const LogVisit& visit,
                     const Complaint& complain) {
  Search search(visit, complain);
  for (const std::string& argument : arguments) search.take_argument(argument);
}

}  // namespace report
