runtime_sources += \
  verbs-runtime/control/line.cpp verbs-runtime/control/line.h \
  verbs-runtime/control/listeners.cpp verbs-runtime/control/listeners.h \
  verbs-runtime/control/message.cpp verbs-runtime/control/message.h \
  verbs-runtime/control/path_calls.h \
  verbs-runtime/control/sockets.cpp verbs-runtime/control/sockets.h \
  verbs-runtime/control/traps.h
