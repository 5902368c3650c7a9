runtime_sources += \
  verbs-runtime/wire/addresses.cpp verbs-runtime/wire/addresses.h \
  verbs-runtime/wire/capture.cpp verbs-runtime/wire/capture.h \
  verbs-runtime/wire/roce.cpp verbs-runtime/wire/roce.h
