#include "uverbs-report/log.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "uverbs-report/text.h"
#include "uverbs-report/xml_reader.h"

namespace report {
namespace {

uint64_t number(const Element& element) {
  const std::string text = element.text();
  return std::strtoull(text.c_str(), nullptr, text.starts_with("0x") ? 16 : 10);
}

Stack stack_of(const Element& element) {
  Stack stack;
  for (const Element& frame : element.children) {
    std::string source = frame.child("file").text();
    const std::string directory = frame.child("dir").text();
    if (!source.empty() && !directory.empty() && !source.starts_with('/')) {
      source.insert(0, directory + '/');
    }
    stack.push_back({number(frame.child("ip")), frame.child("obj").text(), frame.child("fn").text(),
                     source, number(frame.child("line"))});
  }
  return stack;
}

Error error_of(const Element& element) {
  Error error;
  error.kind = element.child("kind").text();
  bool has_stack = false;
  for (const Element& part : element.children) {
    if (!part.closed) break;
    const bool primary = part.name == "what" || part.name == "xwhat";
    if (primary || part.name == "auxwhat" || part.name == "xauxwhat") {
      const std::string text = (part.name.starts_with('x') ? part.child("text") : part).text();
      if (primary && error.message.empty()) {
        error.message = text;
      } else {
        error.details.push_back({text, {}});
      }
    } else if (part.name == "stack" && !has_stack) {
      error.stack = stack_of(part);
      has_stack = true;
    } else if (part.name == "stack") {
      if (error.details.empty() || !error.details.back().stack.empty()) {
        error.details.emplace_back();
      }
      error.details.back().stack = stack_of(part);
    }
  }
  if (error.kind.empty()) error.kind = "Unknown";
  if (error.message.empty()) error.message = error.kind;
  return error;
}

// SIGTERM and its like are how a test harness ends a server.
bool is_crash(std::string_view signal) {
  constexpr std::string_view kCrashes[] = {"SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE",
                                           "SIGABRT", "SIGSYS", "SIGTRAP"};
  return std::ranges::count(kCrashes, signal) > 0;
}

class LogBuilder {
 public:
  void add(const Element& element) {
    // An error that the cut runs through is worth keeping once its place is known.
    if (element.name == "error" && (element.closed || element.child("stack").closed)) {
      add_error(element);
    }
    if (!element.closed) return;
    if (element.name == "protocolversion") protocol_ = element.text();
    if (element.name == "status") finished_ = element.child("state").text() == "FINISHED";
    if (element.name == "args") add_arguments(element);
    if (element.name == "errorcounts") add_counts(element);
    if (element.name == "fatal_signal") add_signal(element);
    if (element.name == "uverbs_summary") {
      log_.commands = {number(element.child("decoded")), number(element.child("undecoded")),
                       number(element.child("unknown_attributes"))};
    }
  }

  Log finish(const XmlOutcome& outcome) {
    log_.problem = problem(outcome);
    return std::move(log_);
  }

 private:
  void add_arguments(const Element& element) {
    constexpr std::string_view kOption = "--errors-for-leak-kinds=";
    for (const Element& argument : element.child("vargv").children) {
      const std::string text = replace_all(argument.text(), "--memcheck:", "--");
      if (text.starts_with(kOption)) failing_leaks_ = text.substr(kOption.size());
    }
  }

  // The gate fails on the leaks that --error-exitcode would have failed on.
  bool is_tolerated_leak(std::string_view kind) const {
    constexpr std::pair<std::string_view, std::string_view> kOptionWords[] = {
        {"Leak_DefinitelyLost", "definite"},
        {"Leak_IndirectlyLost", "indirect"},
        {"Leak_PossiblyLost", "possible"},
        {"Leak_StillReachable", "reachable"}};
    for (const auto& [leak_kind, word] : kOptionWords) {
      if (kind == leak_kind) return failing_leaks_ != "all" && !contains(failing_leaks_, word);
    }
    return false;
  }

  void add_error(const Element& element) {
    Error error = error_of(element);
    if (is_tolerated_leak(error.kind)) {
      log_.tolerated_leaks++;
      return;
    }
    index_by_unique_[element.child("unique").text()] = log_.errors.size();
    log_.errors.push_back(std::move(error));
  }

  // A forked child also counts errors that only its parent's log describes.
  void add_counts(const Element& element) {
    for (const Element& pair : element.children) {
      const auto found = index_by_unique_.find(pair.child("unique").text());
      if (found == index_by_unique_.end()) continue;
      log_.errors[found->second].count = std::max<uint64_t>(1, number(pair.child("count")));
    }
  }

  void add_signal(const Element& element) {
    const std::string signal = element.child("signame").text();
    if (!is_crash(signal)) return;
    Error error = error_of(element);
    error.kind = "FatalSignal";
    error.message = "The process died of " + signal;
    log_.errors.push_back(std::move(error));
  }

  std::string problem(const XmlOutcome& outcome) const {
    using Status = XmlOutcome::Status;
    switch (outcome.status) {
      case Status::Unreadable:
        return "cannot be read: " + outcome.detail;
      case Status::Empty:
        return "is empty: Valgrind did not start, or ran without --xml=yes";
      case Status::NotXml:
        return "is not XML (" + outcome.detail + "): run Valgrind with --xml=yes --xml-file=FILE";
      case Status::OtherRoot:
        return "is not Valgrind's XML: its root is <" + printable(outcome.detail) + ">";
      case Status::Cut:
        return "is truncated at " + outcome.detail +
               ": the process was killed, is still running, or called exec without "
               "--trace-children=yes";
      case Status::Malformed:
        return "is malformed at " + outcome.detail;
      case Status::Trailing:
        return "goes on after its end, at " + outcome.detail +
               ": put %p in --xml-file, so that each process has a log of its own";
      case Status::Complete:
        break;
    }
    if (protocol_.empty()) return "states no protocol version";
    if (protocol_ != "4" && protocol_ != "5" && protocol_ != "6") {
      return "is in protocol " + protocol_ + ", and only 4 to 6 are understood";
    }
    return finished_ ? "" : "is truncated: Valgrind stopped before the program finished";
  }

  Log log_;
  std::string protocol_;
  bool finished_ = false;
  std::string failing_leaks_ = "definite,possible";
  std::map<std::string, size_t> index_by_unique_;
};

}  // namespace

Log read_log(const std::string& path) {
  LogBuilder builder;
  return builder.finish(
      read_xml(path, "valgrindoutput", [&](const Element& element) { builder.add(element); }));
}

}  // namespace report
