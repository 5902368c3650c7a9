// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/event_file.h"

#include "verbs-runtime/device/burst.h"

namespace runtime {

constexpr size_t kMaxUnreadEvents = 1 << 18;

size_t EventFile::record_size() const {
  return kind_ == Kind::kAsync ? sizeof(ib_uverbs_async_event_desc)
                               : sizeof(ib_uverbs_comp_event_desc);
}

void EventFile::forget_all_but(size_t unread) {
  for (; piped_ > unread; --piped_) events_.pop_front();
}

void EventFile::fill_pipe() {
  while (piped_ < events_.size() && pipe_.put(&events_[piped_].record, record_size())) ++piped_;
  if (piped_ < events_.size()) pipe_.when_writable([this] { fill_pipe(); });
}

bool EventFile::post(const EventSource* source, uint64_t cookie, uint32_t type) {
  if (pipe_.closed()) return false;
  Burst::settle();  // No event overtakes data.
  if (piped_ >= 16) forget_all_but(pipe_.unread_bytes() / record_size());
  if (events_.size() >= kMaxUnreadEvents) return false;
  events_.push_back({source, {.element = cookie, .event_type = type, .reserved = 0}});
  fill_pipe();
  return true;
}

uint32_t EventFile::withdraw(const EventSource* source) {
  const auto from_source = [source](const Event& event) { return event.source == source; };
  forget_all_but(pipe_.unread_bytes() / record_size());
  if (std::none_of(events_.begin(), events_.end(), from_source)) return 0;
  // Only draining settles which events a concurrent reader has got.
  forget_all_but(pipe_.drain());
  piped_ = 0;
  const size_t withdrawn = std::erase_if(events_, from_source);
  fill_pipe();
  return withdrawn;
}

std::optional<Reason> EventSource::take_reason(uint32_t event) {
  std::optional<Reason> reason = answered_.take(event);
  if (const std::optional<Reason> next = failures_.take(event)) reason = next;
  if (reason) answered_.add(event, *reason);
  return reason;
}

}  // namespace runtime
