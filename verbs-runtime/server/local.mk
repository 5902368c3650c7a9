bin_uverbs_run_SOURCES += \
  verbs-runtime/server/commentary.cpp verbs-runtime/server/commentary.h \
  verbs-runtime/server/copies.cpp verbs-runtime/server/copies.h \
  verbs-runtime/server/dispatcher.cpp verbs-runtime/server/dispatcher.h \
  verbs-runtime/server/guest.cpp verbs-runtime/server/guest.h \
  verbs-runtime/server/mappings.cpp verbs-runtime/server/mappings.h \
  verbs-runtime/server/path_calls.cpp verbs-runtime/server/path_calls.h \
  verbs-runtime/server/process_memory.cpp verbs-runtime/server/process_memory.h \
  verbs-runtime/server/server.cpp verbs-runtime/server/server.h \
  verbs-runtime/server/temporary_directory.cpp verbs-runtime/server/temporary_directory.h \
  verbs-runtime/server/trapped_call.cpp verbs-runtime/server/trapped_call.h
