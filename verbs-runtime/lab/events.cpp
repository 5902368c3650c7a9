// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/lab/events.h"

#include <algorithm>

#include "verbs-runtime/lab/quantities.h"
#include "verbs-runtime/lab/verbs.h"
#include "verbs-runtime/lab/words.h"
#include "verbs-runtime/wire/addresses.h"

namespace runtime::lab {

namespace {

bool is_name(std::string_view word) {
  return word[0] >= 'a' && word[0] <= 'z' && word.find('=') == std::string_view::npos;
}

bool is_amount(std::string_view word) {
  return starts_with_digit(word) || word[0] == '.' || word[0] == ',' || word[0] == '-';
}

// Keywords must have been taken first.
Target take_target(Words& words) {
  const std::optional<std::string> word = words.take_if(is_name);
  if (!word || word == "all") return {};
  const size_t divide = word->find_first_of("/:");
  Target target{word->substr(0, divide)};
  if (divide != std::string::npos)
    target.port = parse_number(word->substr(divide + 1), "the port", 1, UINT8_MAX);
  return target;
}

// "off" is 0.
std::string take_amount(Words& words, const char* what) {
  if (words.take("off")) return "0";
  const std::optional<std::string> word = words.take_if(is_amount);
  if (!word) reject("it lacks {}", what);
  return *word;
}

template <bool kUp>
Event link_change(Words& words) {
  return LinkChange{take_target(words), kUp};
}

Event gid_change(Words& words) {
  return GidChange{take_target(words)};
}

Event device_fatal(Words& words) {
  const Target target = take_target(words);
  if (target.port) reject("it strikes a whole device, and takes no port");
  return DeviceFatal{target};
}

Event qp_error(Words& words) {
  QpError event{take_target(words)};
  while (const std::optional<std::string> word = words.take_if(is_amount))
    event.numbers.push_back(parse_number(*word, "the QP's number", 0, kLow24));
  return event;
}

Event delay(Words& words) {
  const Nanoseconds time = parse_duration(take_amount(words, "a time"));
  return Delay{take_target(words), time};
}

Event loss(Words& words) {
  const uint64_t seed =
      parse_number(words.take_value("seed").value_or("1"), "the seed", 0, UINT64_MAX);
  const double probability = parse_probability(take_amount(words, "a rate"));
  return Loss{take_target(words), probability, seed};
}

// "3", "3rd" or "3+".
void read_call(std::string_view word, CommandFault& fault) {
  fault.lasts = word.ends_with('+');
  if (fault.lasts) word.remove_suffix(1);
  for (const std::string_view ending : {"st", "nd", "rd", "th"}) {
    if (word.ends_with(ending)) word.remove_suffix(ending.size());
  }
  fault.call = parse_number(word, "the call's number", 1, UINT64_MAX);
}

Event fail(Words& words) {
  const bool off = words.take("off");
  const std::optional<std::string> verb = words.take_if(is_name);
  if (off) return NoMoreFaults{verb ? std::optional(parse_verb(*verb)) : std::nullopt};
  if (!verb) reject("it lacks a verb");
  CommandFault fault{parse_verb(*verb)};
  std::optional<std::string> error = words.take_value("errno");
  std::optional<std::string> call = words.take_value("call");
  if (!call) call = words.take_if(starts_with_digit);
  if (!error) error = words.take_first();
  if (!error) reject("it lacks an errno");
  if (call) read_call(*call, fault);
  fault.error = parse_errno(*error);
  require_noticeable(fault.verb, fault.error);
  return fault;
}

struct Form {
  const char* name;
  const char* arguments;
  const char* effect;
  Event (*parse)(Words&);
};

constexpr Form kForms[] = {
    {"port-down", "[DEVICE[/PORT]]", "Pull the cable", link_change<false>},
    {"port-up", "[DEVICE[/PORT]]", "Plug it in again", link_change<true>},
    {"gid-change", "[DEVICE[/PORT]]", "Change the port's GIDs", gid_change},
    {"device-fatal", "[DEVICE]", "Fail the device for good", device_fatal},
    {"qp-error", "[DEVICE[/PORT]] [QPN...]", "Fail these QPs, or all", qp_error},
    {"delay", "[DEVICE[/PORT]] TIME|off", "Delay packets, as by 10ms", delay},
    {"loss", "[DEVICE[/PORT]] RATE|off [seed=N]", "Lose packets, such as 5%", loss},
    {"fail", "VERB [N|N+] ERRNO, or fail [VERB] off", "Fail the Nth call from now", fail},
};

const Form& find_form(std::optional<std::string> name) {
  if (name) std::ranges::replace(*name, '_', '-');
  std::vector<std::string> names;
  for (const Form& form : kForms) {
    if (name == form.name) return form;
    names.emplace_back(form.name);
  }
  if (!name) reject("it is empty. The events are {}", listed(names));
  reject("there is no event {}. The events are {}", in_quotes(*name), listed(names));
}

}  // namespace

Event parse_event(std::string_view text) {
  Words words(text);
  const Form& form = find_form(words.take_first());
  try {
    Event event = form.parse(words);
    words.require_all_taken();
    return event;
  } catch (const std::invalid_argument& cause) {
    reject("{}. The form is: {} {}", cause.what(), form.name, form.arguments);
  }
}

std::string describe_events() {
  constexpr size_t kFormWidth = 46;
  std::string text;
  for (const Form& form : kForms) {
    std::string line = std::string("  ") + form.name + " " + form.arguments;
    line.resize(kFormWidth, ' ');
    text += line + form.effect + "\n";
  }
  return text;
}

}  // namespace runtime::lab
