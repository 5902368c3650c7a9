runtime_sources += \
  verbs-runtime/cm/abi.h \
  verbs-runtime/cm/address.cpp verbs-runtime/cm/address.h \
  verbs-runtime/cm/addressing.cpp verbs-runtime/cm/addressing.h \
  verbs-runtime/cm/channel.cpp verbs-runtime/cm/channel.h \
  verbs-runtime/cm/commands.cpp verbs-runtime/cm/commands.h \
  verbs-runtime/cm/connection.cpp verbs-runtime/cm/connection.h \
  verbs-runtime/cm/connection_manager.cpp verbs-runtime/cm/connection_manager.h \
  verbs-runtime/cm/device_watch.cpp verbs-runtime/cm/device_watch.h \
  verbs-runtime/cm/id.cpp verbs-runtime/cm/id.h \
  verbs-runtime/cm/lane.cpp verbs-runtime/cm/lane.h \
  verbs-runtime/cm/multicast.cpp verbs-runtime/cm/multicast.h \
  verbs-runtime/cm/names.cpp verbs-runtime/cm/names.h \
  verbs-runtime/cm/path.cpp verbs-runtime/cm/path.h \
  verbs-runtime/cm/qp_attributes.cpp verbs-runtime/cm/qp_attributes.h \
  verbs-runtime/cm/queries.cpp verbs-runtime/cm/queries.h \
  verbs-runtime/cm/request.cpp verbs-runtime/cm/request.h \
  verbs-runtime/cm/services.cpp verbs-runtime/cm/services.h
