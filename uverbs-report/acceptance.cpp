#include "uverbs-report/acceptance.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>

namespace report {
namespace {

using Places = std::span<const Place>;

bool conflict(const std::string& first, const std::string& second) {
  return !first.empty() && !second.empty() && first != second;
}

// A stale pointer into a lost block, which comes and goes with the build, makes it "possibly" lost.
bool covers(const std::string& accepted_kind, const std::string& kind) {
  return accepted_kind == kind ||
         (accepted_kind == "Leak_DefinitelyLost" && kind == "Leak_PossiblyLost");
}

bool is_same_call(const Place& first, const Place& second) {
  if (!first.has_source() || !second.has_source()) return true;
  if (!first.mark.empty() && !second.mark.empty()) return first.mark == second.mark;
  return first.line != 0 && first.line == second.line;
}

// A tail call takes frames out of a stack, and so does inlining without debug information. Gives
// how many of `longer` went that way before `caller`, or 0. That the caller is at the same call
// tells this from a bug of its own.
size_t frames_lost_before(const Place& caller, Places longer) {
  for (size_t lost = 1; lost < longer.size(); lost++) {
    if (!longer[lost].is_in_function_of(caller)) continue;
    // Without a record of inlining, the caller's name goes with the callee's line.
    const bool has_callees_line = !caller.mark.empty() && caller.mark == longer.front().mark &&
                                  caller.line == longer.front().line;
    return is_same_call(longer[lost], caller) || has_callees_line ? lost : 0;
  }
  return 0;
}

// The sighting's calls as far out as the entry goes, if that describes it.
std::optional<std::string> site_under(const Signature& entry, const Sighting& sighting) {
  const Signature& seen = sighting.signature;
  const bool is_same_error = covers(entry.kind, seen.kind) && entry.message == seen.message;
  const bool replaces_it =
      std::ranges::count(sighting.replaced, Replaced{entry.kind, entry.message}) != 0;
  if (!(is_same_error || replaces_it) || conflict(entry.address, seen.address) ||
      entry.places.empty() != seen.places.empty()) {
    return std::nullopt;
  }
  Places accepted = entry.places, actual = seen.places;
  for (bool innermost = true; !accepted.empty() && !actual.empty(); innermost = false) {
    if (accepted.front().is_in_function_of(actual.front())) {
      if (innermost && conflict(accepted.front().mark, actual.front().mark)) return std::nullopt;
    } else if (const size_t lost = frames_lost_before(actual.front(), accepted)) {
      accepted = accepted.subspan(lost);
    } else if (const size_t gained = frames_lost_before(accepted.front(), actual)) {
      actual = actual.subspan(gained);
    } else {
      return std::nullopt;
    }
    accepted = accepted.subspan(1);
    actual = actual.subspan(1);
  }
  std::string site;
  for (size_t index = 0; index < seen.places.size() - actual.size(); index++) {
    site += seen.places[index].text() + site_of(sighting.frames[index]);
  }
  return site;
}

// What one entry has been asked to accept.
struct Claims {
  const Entry* entry;
  std::set<std::string> sites;
  std::vector<Sighting*> sightings;

  bool has_room_for(const std::string& site) const {
    return sites.contains(site) || sites.size() < entry->places;
  }
  void add(Sighting* sighting, const std::string& site) {
    sites.insert(site);
    sightings.push_back(sighting);
  }
};

using ClaimsByKey = std::map<std::string, Claims>;

void claim_by_identity(ClaimsByKey& all, Sighting* sighting) {
  for (const Identity* identity : {&sighting->identity, &sighting->identity_when_cut}) {
    Signature signature{identity->kind, identity->message, "", {}};
    for (const std::string& place : identity->where) signature.places.emplace_back(place);
    auto found = all.find(signature.key());
    for (const Replaced& older : sighting->replaced) {
      if (found != all.end()) break;
      found = all.find(Signature{older.kind, older.message, "", signature.places}.key());
    }
    if (found != all.end()) return found->second.add(sighting, sighting->site);
  }
}

bool claim_own_entry(ClaimsByKey& all, Sighting* sighting, bool even_if_full = false) {
  const auto found = all.find(sighting->signature.key());
  if (found == all.end()) return false;
  const auto site = site_under(found->second.entry->signature, *sighting);
  if (!site || !(even_if_full || found->second.has_room_for(*site))) return false;
  found->second.add(sighting, *site);
  return true;
}

void claim_any_entry(ClaimsByKey& all, Sighting* sighting) {
  const Entry* full = nullptr;
  for (auto& [key, claims] : all) {
    const auto site = site_under(claims.entry->signature, *sighting);
    if (!site) continue;
    if (claims.has_room_for(*site)) return claims.add(sighting, *site);
    full = claims.entry;
  }
  if (full) sighting->exceeded_places = full->places;
  claim_own_entry(all, sighting, /*even_if_full=*/true);
}

ClaimsByKey claims_on(const Baseline& baseline, const std::vector<Sighting*>& sightings) {
  ClaimsByKey all;
  for (const Entry& entry : baseline.entries) all[entry.signature.key()].entry = &entry;
  // Those that have not changed go first, or another could take their entry.
  std::vector<Sighting*> changed;
  for (Sighting* sighting : sightings) {
    if (baseline.version == 1) {
      claim_by_identity(all, sighting);
    } else if (!claim_own_entry(all, sighting)) {
      changed.push_back(sighting);
    }
  }
  for (Sighting* sighting : changed) claim_any_entry(all, sighting);
  return all;
}

}  // namespace

// If there are more places than were accepted, nothing says which is the new one: all are shown.
std::vector<Entry> apply_baseline(const Baseline& baseline,
                                  const std::vector<Sighting*>& sightings) {
  std::vector<Entry> unused;
  for (const auto& [key, claims] : claims_on(baseline, sightings)) {
    const Entry& entry = *claims.entry;
    for (Sighting* sighting : claims.sightings) {
      sighting->in_baseline = claims.sites.size() <= entry.places;
      if (!sighting->in_baseline) sighting->exceeded_places = entry.places;
    }
    // Where frames were lost, several entries can describe one sighting.
    const auto describes = [&](const Sighting* sighting) {
      return baseline.version > 1 && site_under(entry.signature, *sighting);
    };
    if (claims.sightings.empty() && std::ranges::none_of(sightings, describes)) {
      unused.push_back(entry);
    }
  }
  return unused;
}

std::vector<Entry> entries_for(const std::vector<Sighting*>& sightings, const Baseline& previous) {
  std::map<std::string, Entry> by_key;
  std::map<const Sighting*, const Entry*> previous_entries;
  for (const auto& [key, claims] : claims_on(previous, sightings)) {
    for (const Sighting* sighting : claims.sightings) previous_entries[sighting] = claims.entry;
    if (claims.entry->is_shortened && !claims.sightings.empty()) {
      by_key[key] = *claims.entry;
      by_key[key].places = claims.sites.size();
    }
  }
  for (const Sighting* sighting : sightings) {
    const Entry* before = previous_entries[sighting];
    if (before && before->is_shortened) continue;
    Entry& entry = by_key[sighting->signature.key()];
    if (entry.places++ == 0) entry.signature = sighting->signature;
    if (before && entry.note.empty()) entry.note = before->note;
  }
  std::vector<Entry> entries;
  entries.reserve(by_key.size());
  for (auto& [key, entry] : by_key) entries.push_back(std::move(entry));
  return entries;
}

}  // namespace report
