#include "vg-uverbs/direct/completion_ring.h"

#include "vg-uverbs/base/processor.h"
#include "vg-uverbs/base/shadow_hooks.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/base/unfollowed.h"
#include "vg-uverbs/base/watch.h"
#include "vg-uverbs/direct/cqe_pairing.h"
#include "vg-uverbs/direct/wqe.h"
#include "vg-uverbs/rules/queue_room.h"

namespace uverbscheck::direct {
namespace {

// The consumer index has 24 bits, of which one tells the laps apart.
constexpr UInt index_bits = 0xffffff, most_entries = 1 << 23;

Map<CompletionRing> g_rings_by_serial;
RangeIndex<CompletionRing> g_rings;

// No entry then lies across two pages.
bool is_completion_ring(const RingShape& shape) {
  return shape.is_sound(most_entries) && shape.entries > 1 &&
         (shape.stride == cqe_size || shape.stride == 2 * cqe_size) &&
         shape.buffer % shape.stride == 0;
}

}  // namespace

CompletionRing* CompletionRing::of(const Object* cq) {
  CompletionRing* ring = cq ? g_rings_by_serial.find(cq->serial) : nullptr;
  return ring && ring->is_watched_ ? ring : nullptr;
}

CompletionRing* CompletionRing::follow(Cq& cq, const RingShape& shape) {
  if (g_rings_by_serial.find(cq.serial)) return of(&cq);
  auto* ring = create<CompletionRing>();
  g_rings_by_serial.set(cq.serial, ring);
  ring->cq_ = &cq;
  ring->next_ = shape.doorbell_value() & index_bits;
  ring->watch_ring(shape);
  return of(&cq);
}

void CompletionRing::stop_following(const Object& cq) {
  CompletionRing* ring = g_rings_by_serial.find(cq.serial);
  if (!ring) return;
  ring->unwatch_ring();
  ring->taken_.destroy_all();
  g_rings_by_serial.erase(cq.serial, ring);
  destroy(ring);
}

void CompletionRing::watch_ring(const RingShape& shape) {
  if (!is_completion_ring(shape)) return give_up();
  shape_ = shape;
  range = shape.range();
  is_watched_ = true;
  has_ended_ = false;
  g_rings.add(this);
  watch(Watch::Contents, range);
  // A program may copy a whole entry before it looks at the owner, out of memory of its own.
  define_if_addressable(range);
}

void CompletionRing::unwatch_ring() {
  if (!std::exchange(is_watched_, false)) return;
  stop_watching(Watch::Contents, range);
  g_rings.remove(this);
}

void CompletionRing::give_up() {
  unwatch_ring();
  warn_of_unfollowed(Unfollowed::DirectQueues);
}

// The provider moves what has not been polled to the new ring, in front of the device's next entry.
void CompletionRing::follow_size() {
  if (cq_->facts.depth + 1 == shape_.entries) return;
  find_start(next_ + shape_.entries);
  while (!has_ended_) {
    if (!has_entry(next_) || !take_entry()) return give_up();
  }
  RingShape resized = ring_of(*cq_);
  resized.doorbell_record = shape_.doorbell_record;
  unwatch_ring();
  watch_ring(resized);
}

bool CompletionRing::has_entry(ULong index) const {
  UChar last = 0;
  return read_program(shape_.entry(index) + shape_.stride - 1, &last, 1) &&
         is_written(last, index, shape_.entries);
}

// The provider passes over an entry at each resize, and writes the consumer index only when it next
// polls. So the one that was found there at first can be behind.
void CompletionRing::find_start(ULong limit) {
  while (!has_taken_any_ && next_ < limit && !has_entry(next_)) ++next_;
}

ULong CompletionRing::end_of_written() const {
  ULong index = next_;
  while (has_entry(index)) ++index;
  return index;
}

void CompletionRing::on_load(Range range) {
  CompletionRing* ring = g_rings.find({range.start, 1}, [](CompletionRing&) { return true; });
  if (ring) ring->look_at(range.start);
}

// An entry may come between the program's load and this. It is then taken a little early, when its
// data has arrived all the same.
void CompletionRing::look_at(Addr address) {
  const UChar last = *reinterpret_cast<const volatile UChar*>(address | (shape_.stride - 1));
  const UInt ahead =
      shape_.slot_of(((address - shape_.buffer) >> __builtin_ctz(shape_.stride)) - next_);
  const ULong index = next_ + ahead;
  if (is_written(last, index, shape_.entries)) {
    find_start(index);
    // Only an unbroken run counts: the slots that a compressed entry stands for keep what they
    // held.
    ULong end = next_;
    while (end < index && has_entry(end)) ++end;
    while (end == index && next_ <= index && !has_ended_) {
      if (!take_entry()) give_up();
      if (!is_watched_) break;
    }
  } else if (ahead == 0) {
    cq_->due = expected_ = 0;
  }
  const bool is_full = taken_.size() > most_outstanding;
  if (taken_.size() && (is_full || !is_polling(VG_(get_running_tid)()))) hand_over(cqe_function);
}

bool CompletionRing::take_entry() {
  const Range entry{shape_.entry(next_), shape_.stride};
  UChar bytes[cqe_size];
  // The rest of it must be no older than the owner bit that was seen.
  finish_loads();
  if (!read_program(entry.end() - cqe_size, bytes, cqe_size)) return false;
  define_if_addressable(entry);
  has_taken_any_ = true;
  const Cqe cqe(bytes);
  if (cqe.kind == Cqe::Unknown) return false;
  if (cqe.is_compressed) return take_compressed(cqe);
  has_ended_ = cqe.kind == Cqe::Resize;
  keep(cqe);
  ++next_;
  return true;
}

// It takes as many slots as it has parts. Their details are in the slot after it, and from the
// ninth on in the slot of every eighth.
bool CompletionRing::take_compressed(const Cqe& title) {
  constexpr UInt per_slot = cqe_size / Cqe::part_size;
  const UInt count = title.byte_count;
  if (count < 2 || count > shape_.entries) return false;
  UChar parts[per_slot][Cqe::part_size];
  for (UInt i = 0; i < count; ++i) {
    if (i % per_slot == 0) {
      const Range slot{shape_.entry(next_ + VG_MAX(i, 1)) + shape_.stride - cqe_size, cqe_size};
      if (!read_program(slot.start, parts, sizeof parts)) return false;
      define_if_addressable(slot);
    }
    keep(title.part(i, parts[i % per_slot]));
  }
  next_ += count;
  return true;
}

void CompletionRing::keep(const Cqe& cqe) {
  if (cqe.kind != Cqe::Send && cqe.kind != Cqe::Receive) return;
  if (cqe.kind == Cqe::Send && expected_) --expected_;
  taken_.append(new (VG_(malloc)("uverbscheck", sizeof(Taken))) Taken{{}, cqe, next_});
}

void CompletionRing::hand_over(const char* function) {
  const VerbsCall call{VG_(get_running_tid)(), function, uverbs_file(cq_->file)};
  // The software device has told of the data by now.
  heed_alarm();
  while (Taken* taken = taken_.first()) {
    if (call.file) complete(call, *cq_, taken->cqe, taken->index);
    destroy(taken_.remove(taken));
  }
  note_news();
}

bool CompletionRing::on_poll(const VerbsCall& call, UInt cq_handle) {
  CompletionRing* ring = of(find_live<Cq>(call.file->id, cq_handle));
  if (ring) ring->hand_over(call.function);
  return ring;
}

void CompletionRing::expect_entry() {
  ++expected_;
  if (!cq_->facts.ignores_overrun) {
    const UInt kept = (next_ - shape_.doorbell_value()) & index_bits;
    if (kept == shape_.entries) note_consumer_index_stuck(VG_(get_running_tid)(), *cq_, kept);
  } else if (expected_ > shape_.entries) {
    // The device may lap the program, and the laps cannot be counted.
    give_up();
  }
}

void expect_completion(const Qp& qp) {
  if (CompletionRing* ring = CompletionRing::of(qp.send_cq.get())) ring->expect_entry();
}

}  // namespace uverbscheck::direct
