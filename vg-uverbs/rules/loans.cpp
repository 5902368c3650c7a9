#include "vg-uverbs/rules/loans.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/unfollowed.h"
#include "vg-uverbs/base/watch.h"

namespace uverbscheck {
namespace {

RangeIndex<LentBuffer> g_buffers;
Spares<LentBuffer> g_spare_buffers;

// Of a long message, programs spin on the first bytes or on the last.
constexpr SizeT digested_at_each_end = 2048;

void set_watches(const LentBuffer& buffer, void (*set)(Watch, Range)) {
  using enum Options::InFlight;
  const bool is_inbox = buffer.use == LentBuffer::Inbox;
  if (is_inbox || (buffer.use == LentBuffer::Result && clo.in_flight != No)) {
    set(Watch::Loads, buffer.range);
  }
  if (buffer.use == LentBuffer::Address) return;
  if (is_inbox ? clo.in_flight == Strict : clo.in_flight != No) set(Watch::Stores, buffer.range);
}

// Any change of one word changes it.
ULong digest_of_end(Range end) {
  ULong words[digested_at_each_end / sizeof(ULong)];
  const SizeT count = VG_ROUNDUP(end.size, sizeof(ULong)) / sizeof(ULong);
  if (count == 0) return 0;
  words[count - 1] = 0;
  if (!read_program(end.start, words, end.size)) return 0;
  ULong digest = 0;
  for (SizeT i = 0; i < count; ++i) {
    digest += (words[i] ^ words[i] >> 32) * (0x9e3779b97f4a7c15 * (2 * i + 1));
  }
  return digest;
}

ULong digest_of(Range range) {
  const SizeT head = VG_MIN(range.size, digested_at_each_end);
  const SizeT tail = VG_MIN(range.size - head, digested_at_each_end);
  return digest_of_end({range.start, head}) + 3 * digest_of_end({range.end() - tail, tail});
}

// After the latest loan has joined.
void renew_digest(LentBuffer& source) {
  // The new one would hide what has answered the earlier loans.
  while (source.latest_peek && source.loans.size() > 1 &&
         source.is_answered(*source.loans.first())) {
    give_back(*source.loans.first());
  }
  source.latest_peek = 0;
  source.has_digest = (source.region && peers_may_write(*source.region)) ||
                      may_be_watched(Watch::Loads, {source.range.start, 1});
  if (source.has_digest) source.digest = digest_of(source.range);
}

LentBuffer* buffer_for(LentBuffer::Use use, Range range, Region* region) {
  LentBuffer* buffer = g_buffers.find_at(range, [&](const LentBuffer& candidate) {
    return candidate.use == use && candidate.region == region;
  });
  if (buffer) return buffer;
  buffer = g_spare_buffers.take();
  buffer->range = range;
  buffer->use = use;
  buffer->region = region;
  if (region) ++region->buffers_in_flight;
  g_buffers.add(buffer);
  set_watches(*buffer, watch);
  return buffer;
}

}  // namespace

bool LentBuffer::take_as_look(Range load) {
  const bool in_the_middle = load.start - range.start >= digested_at_each_end &&
                             load.end() + digested_at_each_end <= range.end();
  if (!has_digest || in_the_middle) return true;
  latest_peek = loans.last()->request->moment;
  return false;
}

bool LentBuffer::is_answered(const Loan& loan) const {
  if (use != Source && use != Address) return false;
  const Moment posted = loan.request->moment;
  return has_had_reply_since(posted) || (latest_peek >= posted && digest_of(range) != digest);
}

const RangeIndex<LentBuffer>& lent_buffers() {
  return g_buffers;
}

bool follows_loans() {
  return (clo.in_flight != Options::InFlight::No || clo.misuse) && !may_have_missed_completions();
}

void lend(WorkRequest& request, Loan& loan, LentBuffer::Use use, Range range, Region* region) {
  if (range.end() <= range.start) return;
  LentBuffer* buffer = buffer_for(use, range, region);
  loan.buffer = buffer;
  loan.request = &request;
  buffer->loans.append(&loan);
  buffer->was_read = false;
  if (use == LentBuffer::Source) renew_digest(*buffer);
}

void give_back(Loan& loan) {
  LentBuffer* buffer = loan.buffer;
  if (!buffer) return;
  loan.buffer = nullptr;
  buffer->loans.remove(&loan);
  if (buffer->loans.size()) return;
  set_watches(*buffer, stop_watching);
  if (buffer->region) --buffer->region->buffers_in_flight;
  g_buffers.remove(buffer);
  g_spare_buffers.give(buffer);
}

void give_back_loans_of(WorkRequest& request) {
  for (Segment& segment : request) give_back(segment.loan);
  give_back(request.own_loan);
}

void give_back_all(LentBuffer& buffer) {
  for (SizeT left = buffer.loans.size(); left; --left) give_back(*buffer.loans.first());
}

Loan* oldest_open_loan(LentBuffer& buffer) {
  for (SizeT left = buffer.loans.size(); left; --left) {
    Loan* loan = buffer.loans.first();
    if (!buffer.is_answered(*loan)) return loan;
    give_back(*loan);
  }
  return nullptr;
}

}  // namespace uverbscheck
