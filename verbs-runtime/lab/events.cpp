// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/lab/events.h"

#include <algorithm>

#include "verbs-runtime/lab/quantities.h"
#include "verbs-runtime/lab/verbs.h"
#include "verbs-runtime/lab/words.h"

namespace runtime::lab {

namespace {

bool is_name(std::string_view word) {
  return word[0] >= 'a' && word[0] <= 'z' && word.find('=') == std::string_view::npos;
}

bool is_amount(std::string_view word) {
  return starts_with_digit(word) || word[0] == '.' || word[0] == ',' || word[0] == '-';
}

bool is_address(std::string_view word) {
  return word.find('.') != std::string_view::npos || std::ranges::count(word, ':') > 1;
}

uint8_t parse_port(std::string_view word) {
  return parse_number(word, "the port", 1, UINT8_MAX);
}

// Keywords must have been taken first.
Target take_target(Words& words) {
  std::optional<std::string> port = words.take_value("port");
  std::optional<std::string> device = words.take_value("device");
  if (!device) device = words.take_value("dev");
  if (!device) device = words.take_if(is_name);
  if (device && !port) {
    if (const size_t divide = device->find_first_of("/:"); divide != std::string::npos) {
      port = device->substr(divide + 1);
      device->resize(divide);
    }
  }
  Target target{device == "all" ? std::nullopt : device};
  if (port) target.port = parse_port(*port);
  return target;
}

// Where a number can mean nothing else, it may stand apart from its device.
Target take_port(Words& words) {
  Target target = take_target(words);
  if (!target.device || target.port) return target;
  if (const auto port = words.take_if(starts_with_digit)) target.port = parse_port(*port);
  return target;
}

// "off" is 0.
std::string take_amount(Words& words, const char* what) {
  if (words.take("off")) return "0";
  std::optional<std::string> word = words.take_value(what);
  if (!word) word = words.take_if(is_amount);
  if (!word) reject("it lacks a {}", what);
  return *word;
}

template <bool kUp>
Event link_change(Words& words) {
  return LinkChange{take_port(words), kUp};
}

Event gid_change(Words& words) {
  std::optional<std::string> address = words.take_value("gid");
  if (!address) address = words.take_if(is_address);
  return GidChange{take_port(words), address ? std::optional(parse_gid(*address)) : std::nullopt};
}

template <class OfDevice>
Event device_event(Words& words) {
  const Target target = take_port(words);
  if (target.port) reject("it strikes a whole device, and takes no port");
  return OfDevice{target};
}

Event qp_error(Words& words) {
  QpError event;
  const auto add = [&](std::string_view word) {
    // Some programs print them in hexadecimal, padded with zeros.
    if (word.starts_with('0') && starts_with_digit(word.substr(1)))
      reject("{} has a leading zero: give it in decimal or with 0x", in_quotes(word));
    event.numbers.push_back(parse_number(word, "the QP's number", 0, kLow24));
  };
  for (const char* key : {"qp", "qpn", "qp_num"}) {
    while (const std::optional<std::string> word = words.take_value(key)) add(*word);
  }
  while (const std::optional<std::string> word = words.take_if(is_amount)) add(*word);
  // DEVICE/PORT/QPN
  if (const auto path =
          words.take_if([](auto word) { return std::ranges::count(word, '/') == 2; })) {
    add(path->substr(path->rfind('/') + 1));
    Words place(path->substr(0, path->rfind('/')));
    event.target = take_target(place);
    place.require_all_taken();
  } else {
    event.target = take_target(words);
  }
  return event;
}

Event delay(Words& words) {
  const Nanoseconds time = parse_duration(take_amount(words, "time"));
  return Delay{take_target(words), time};
}

Event loss(Words& words) {
  const uint64_t seed =
      parse_number(words.take_value("seed").value_or("1"), "the seed", 0, UINT64_MAX);
  const double probability = parse_probability(take_amount(words, "rate"));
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
  words.divide_at(":,#");
  for (const char* filler : {"the", "call", "of", "to", "with"}) words.take(filler);
  const bool off = words.take("off");
  std::optional<std::string> error = words.take_value("errno");
  if (!error) error = words.take_if(is_errno_name);
  const std::optional<std::string> verb = words.take_if(is_name);
  if (off && error) reject("'off' takes no errno");
  if (off) return NoMoreFaults{verb ? std::optional(parse_verb(*verb)) : std::nullopt};
  if (!verb) reject("it lacks a verb");
  CommandFault fault{parse_verb(*verb)};
  std::optional<std::string> call;
  for (const char* key : {"call", "nth", "n"}) {
    if (!call) call = words.take_value(key);
  }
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
    {"gid-change", "[DEVICE[/PORT]] [GID]", "Replace the port's GID 0", gid_change},
    {"device-fatal", "[DEVICE]", "Fail the device", device_event<DeviceFatal>},
    {"device-reset", "[DEVICE]", "Let it be opened again", device_event<DeviceReset>},
    {"qp-error", "[DEVICE[/PORT]] [QPN...]", "Fail these QPs, or all", qp_error},
    {"delay", "[DEVICE[/PORT]] TIME|off", "Delay packets, as by 10ms", delay},
    {"loss", "[DEVICE[/PORT]] RATE|off [seed=N]", "Lose packets, such as 5%", loss},
    {"fail", "VERB [N|N+] ERRNO, or fail [VERB] off", "Fail the Nth call from now", fail},
};

const Form& take_form(Words& words) {
  std::vector<std::string> names;
  for (const Form& form : kForms) {
    if (words.take_start(form.name)) return form;
    names.emplace_back(form.name);
  }
  const std::optional<std::string> name = words.take_first();
  if (!name) reject("it is empty. The events are {}", listed(names));
  reject("there is no event {}. The events are {}", in_quotes(*name), listed(names));
}

}  // namespace

Event parse_event(std::string_view text) {
  if (text.find(';') != std::string_view::npos)
    reject("each --inject takes one event, so it has no place for a ';'");
  Words words(text);
  const Form& form = take_form(words);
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
