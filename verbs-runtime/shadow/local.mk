runtime_sources += \
  dma-exchange/exchange.h \
  verbs-runtime/shadow/backlog.cpp verbs-runtime/shadow/backlog.h \
  verbs-runtime/shadow/definedness.cpp verbs-runtime/shadow/definedness.h \
  verbs-runtime/shadow/outbox.cpp verbs-runtime/shadow/outbox.h \
  verbs-runtime/shadow/shadow.cpp verbs-runtime/shadow/shadow.h
