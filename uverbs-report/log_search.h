// Finds the logs among files, directories and archives.
#pragma once

#include <filesystem>
#include <vector>

#include "uverbs-report/unpack.h"

namespace report {

bool holds_valgrind_log(const std::string& path);

using LogVisit = std::function<void(const Unpacked& log, std::filesystem::file_time_type written)>;

// Each file once. Directories are searched to any depth and through links, passing over other
// programs' files. What might hold a log but cannot be looked into gets a complaint.
void search_for_logs(const std::vector<std::string>& arguments, const LogVisit& visit,
                     const Complaint& complain);

}  // namespace report
