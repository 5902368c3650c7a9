// What the tool knows that it does not follow. Each kind is warned of once, in text and in XML.
#pragma once

namespace uverbscheck {

enum class Unfollowed {
  NoPreload,
  ForeignQp,
  UnknownQueue,
  TooManyProviders,
  DirectQueues,
  WorkQueues,
  ExtendedCq,
  CompletionCounters,
  UnseenCompletions,
  RemoteWrites,
};

// `text` takes the place of the kind's own.
void warn_of_unfollowed(Unfollowed kind, const char* text = nullptr);

// Whether requests may have completed without the tool's knowing.
bool may_have_missed_completions();

// A forked child has a log of its own.
void forget_warnings_of_unfollowed();

}  // namespace uverbscheck
