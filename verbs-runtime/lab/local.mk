runtime_sources += \
  verbs-runtime/lab/effects.cpp verbs-runtime/lab/effects.h \
  verbs-runtime/lab/events.cpp verbs-runtime/lab/events.h \
  verbs-runtime/lab/injection.cpp verbs-runtime/lab/injection.h \
  verbs-runtime/lab/quantities.cpp verbs-runtime/lab/quantities.h \
  verbs-runtime/lab/verbs.cpp verbs-runtime/lab/verbs.h \
  verbs-runtime/lab/words.cpp verbs-runtime/lab/words.h
