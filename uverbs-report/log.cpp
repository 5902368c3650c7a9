#include "uverbs-report/log.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <span>

#include "uverbs-report/run_options.h"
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
  // NOLINTNEXTLINE(misc-no-recursion): the reader bounds the depth
  void add(const Element& element) {
    // An error that the cut runs through is worth keeping once its place is known.
    if (element.name == "error" && (element.closed || element.child("stack").closed)) {
      add_error(element);
    }
    if (element.name == "uverbs_before_exec") add_earlier_program(element);
    if (!element.closed) return;
    if (element.name == "protocolversion") protocol_ = element.text();
    if (element.name == "tool") tool_ = element.text();
    if (element.name == "status") finished_ = element.child("state").text() == "FINISHED";
    if (element.name == "args") add_arguments(element);
    if (element.name == "errorcounts") add_counts(element);
    if (element.name == "fatal_signal") add_signal(element);
    if (element.name == "uverbs_unfollowed") log_.unfollowed.push_back(error_of(element));
    if (element.name == "uverbs_summary") add_summary(element);
    if (element.name == "error_summary" && !valgrinds_count_) {
      valgrinds_count_ = number(element.child("errors"));
    }
  }

  Log finish(const XmlOutcome& outcome) {
    log_.problem = problem(outcome);
    if (log_.problem.empty()) log_.problem = shortfall();
    log_.num_callers = options_.num_callers;
    return std::move(log_);
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion)
  void add_earlier_program(const Element& element) {
    LogBuilder earlier;
    for (const Element& child : element.children) earlier.add(child);
    std::ranges::move(earlier.log_.errors, std::back_inserter(log_.errors));
    std::ranges::move(earlier.log_.unfollowed, std::back_inserter(log_.unfollowed));
    log_.totals.add(earlier.log_.totals);
    log_.has_errors_elsewhere |= earlier.log_.has_errors_elsewhere;
    first_own_error_ = log_.errors.size();
  }

  void add_arguments(const Element& element) {
    log_.program = element.child("argv").child("exe").text();
    for (const Element& argument : element.child("vargv").children) {
      options_.add(argument.text(), tool_);
    }
  }

  void add_summary(const Element& element) {
    const auto value = [&](const char* name) { return number(element.child(name)); };
    Totals totals;
    totals.commands = {value("decoded"), value("undecoded"), value("unknown_attributes")};
    if (element.child("payload_sent").closed) {
      totals.payload = {value("payload_sent"), value("payload_received"), value("payload_fetched")};
    }
    log_.totals.add(totals);
    if (element.child("errors").closed) valgrinds_count_ = value("errors");
    log_.has_errors_elsewhere |= value("inherited_errors") > 0 || value("errors_before_exec") > 0;
  }

  void add_error(const Element& element) {
    Error error = error_of(element);
    if (options_.tolerates(error.kind)) {
      log_.totals.tolerated_leaks++;
      return;
    }
    index_by_unique_[element.child("unique").text()] = log_.errors.size();
    log_.errors.push_back(std::move(error));
  }

  // A forked child also counts errors that only its parent's log describes.
  void add_counts(const Element& element) {
    for (const Element& pair : element.children) {
      const auto found = index_by_unique_.find(pair.child("unique").text());
      if (found == index_by_unique_.end()) {
        log_.has_errors_elsewhere = repeats_parents_errors_ = true;
      } else {
        log_.errors[found->second].count = std::max<uint64_t>(1, number(pair.child("count")));
      }
    }
  }

  // The gate must fail whenever --error-exitcode would.
  std::string shortfall() const {
    if (!valgrinds_count_) {
      const std::string hidden = options_.hidden_leak_kind();
      if (hidden.empty()) return "";
      return "does not show leaks of the kind '" + hidden +
             "', which count as errors: add it to --show-leak-kinds";
    }
    uint64_t described = 0;
    for (const Error& error : std::span(log_.errors).subspan(first_own_error_)) {
      described += error.count;
    }
    if (*valgrinds_count_ <= described || repeats_parents_errors_) return "";
    return "describes " + std::to_string(described) + " of the " +
           counted(*valgrinds_count_, "error") +
           " that Valgrind counted: let --show-leak-kinds cover --errors-for-leak-kinds";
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
  std::string tool_;
  RunOptions options_;
  size_t first_own_error_ = 0;
  std::optional<uint64_t> valgrinds_count_;
  bool repeats_parents_errors_ = false;
  std::map<std::string, size_t> index_by_unique_;
};

}  // namespace

void Totals::add(const Totals& more) {
  tolerated_leaks += more.tolerated_leaks;
  if (more.commands) {
    CommandCounts& sum = commands ? *commands : commands.emplace();
    sum.decoded += more.commands->decoded;
    sum.undecoded += more.commands->undecoded;
    sum.unknown_attributes += more.commands->unknown_attributes;
  }
  if (more.payload) {
    Payload& sum = payload ? *payload : payload.emplace();
    sum.sent += more.payload->sent;
    sum.received += more.payload->received;
    sum.fetched += more.payload->fetched;
  }
}

Log read_log(std::istream& file) {
  LogBuilder builder;
  return builder.finish(
      read_xml(file, "valgrindoutput", [&](const Element& element) { builder.add(element); }));
}

}  // namespace report
