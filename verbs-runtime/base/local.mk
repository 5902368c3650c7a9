runtime_sources += \
  verbs-runtime/base/error.h \
  verbs-runtime/base/event_loop.cpp verbs-runtime/base/event_loop.h \
  verbs-runtime/base/explainer.h \
  verbs-runtime/base/fd.h \
  verbs-runtime/base/file.cpp verbs-runtime/base/file.h \
  verbs-runtime/base/janitor.cpp verbs-runtime/base/janitor.h \
  verbs-runtime/base/memory.cpp verbs-runtime/base/memory.h \
  verbs-runtime/base/numbered.h \
  verbs-runtime/base/processes.cpp verbs-runtime/base/processes.h \
  verbs-runtime/base/reason.cpp verbs-runtime/base/reason.h \
  verbs-runtime/base/shared_memory.cpp verbs-runtime/base/shared_memory.h
