// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/server/mappings.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <optional>
#include <vector>

#include "verbs-runtime/base/processes.h"

namespace runtime {

namespace {

struct Mapping {
  uint64_t start, end;
  bool readable, writable;
};

// Linux's struct procmap_query, which the system's headers may lack.
struct Query {
  static constexpr uint64_t kReadable = 1, kWritable = 2;
  uint64_t size = sizeof(Query), flags = 0, address = 0;
  uint64_t start = 0, end = 0, rights = 0;
  uint64_t unused[7] = {};
};
constexpr unsigned long kProcmapQuery = _IOWR('f', 17, Query);

// Empty if the kernel takes no such questions.
std::optional<uint64_t> ask(const Fd& maps, uint64_t address, uint64_t end, bool writable) {
  while (address < end) {
    Query query{.flags = writable ? Query::kWritable : Query::kReadable, .address = address};
    if (ioctl(maps.get(), kProcmapQuery, &query) != 0) {
      if (errno == ENOENT || errno == ESRCH) break;
      return std::nullopt;
    }
    address = query.end;
  }
  return address;
}

// Those that start below `end`, and perhaps some more.
std::vector<Mapping> read_mappings(const Fd& maps, uint64_t end) {
  std::vector<Mapping> mappings;
  std::string text;
  char block[4096];
  for (off_t offset = 0; mappings.empty() || mappings.back().end < end;) {
    const ssize_t got = pread(maps.get(), block, sizeof block, offset);
    if (got <= 0) break;
    offset += got;
    text.append(block, got);
    // Lines read "START-END rwxp ...", in rising order.
    size_t line = 0;
    for (size_t stop = 0; (stop = text.find('\n', line)) != std::string::npos; line = stop + 1) {
      char* rest = nullptr;
      const uint64_t first = std::strtoull(&text[line], &rest, 16);
      const uint64_t last = std::strtoull(rest + 1, &rest, 16);
      mappings.push_back({first, last, rest[1] == 'r', rest[2] == 'w'});
    }
    text.erase(0, line);
  }
  return mappings;
}

uint64_t follow(const std::vector<Mapping>& mappings, uint64_t address, uint64_t end,
                bool writable) {
  auto next = std::partition_point(mappings.begin(), mappings.end(),
                                   [address](const Mapping& each) { return each.end <= address; });
  for (; address < end && next != mappings.end(); address = next++->end) {
    if (next->start > address || !(writable ? next->writable : next->readable)) break;
  }
  return address;
}

// All pages, and the private writable ones.
using PageCounts = std::array<uint64_t, 2>;

PageCounts page_counts(pid_t thread) {
  const std::string text = read_file(proc_path(thread, "statm"));
  uint64_t columns[6] = {};
  const char* next = text.c_str();
  for (uint64_t& column : columns) {
    char* rest = nullptr;
    column = std::strtoull(next, &rest, 10);
    next = rest;
  }
  return {columns[0], columns[5]};
}

struct Reading {
  PageCounts counts{};
  std::vector<Mapping> mappings;
};

uint64_t look_up(const Fd& maps, pid_t thread, uint64_t address, uint64_t end, bool writable,
                 Reuse reuse) {
  constexpr size_t kLong = 512, kMostKept = 64;
  static std::map<pid_t, Reading> readings;
  if (readings.size() >= kMostKept && !readings.contains(thread)) readings.clear();
  Reading& reading = readings[thread];

  const PageCounts counts = page_counts(thread);
  const bool is_unchanged = counts == reading.counts && counts[0] != 0;
  const bool is_reused =
      is_unchanged && (reuse == Reuse::kAnyReading || reading.mappings.size() >= kLong);
  if (is_reused) {
    const uint64_t reached = follow(reading.mappings, address, end, writable);
    if (reached >= end) return reached;
  }
  // A process that goes on mapping finds its new memory near the start. One that has stopped may
  // ask about any.
  reading = {counts, read_mappings(maps, is_reused ? UINT64_MAX : end)};
  return follow(reading.mappings, address, end, writable);
}

}  // namespace

uint64_t end_of_access(const Fd& maps, pid_t thread, uint64_t address, uint64_t end, bool writable,
                       Reuse reuse) {
  const std::optional<uint64_t> answer = ask(maps, address, end, writable);
  return answer ? *answer : look_up(maps, thread, address, end, writable, reuse);
}

}  // namespace runtime
