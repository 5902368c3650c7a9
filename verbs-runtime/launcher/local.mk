bin_uverbs_run_SOURCES += \
  verbs-runtime/launcher/connection.cpp verbs-runtime/launcher/connection.h \
  verbs-runtime/launcher/family.cpp verbs-runtime/launcher/family.h \
  verbs-runtime/launcher/filter.cpp verbs-runtime/launcher/filter.h \
  verbs-runtime/launcher/follower.cpp verbs-runtime/launcher/follower.h \
  verbs-runtime/launcher/main.cpp \
  verbs-runtime/launcher/mounts.cpp verbs-runtime/launcher/mounts.h \
  verbs-runtime/launcher/registers.cpp verbs-runtime/launcher/registers.h \
  verbs-runtime/launcher/settings.h \
  verbs-runtime/launcher/shared_fabric.cpp verbs-runtime/launcher/shared_fabric.h \
  verbs-runtime/launcher/spawn.cpp verbs-runtime/launcher/spawn.h \
  verbs-runtime/launcher/supervisor.cpp verbs-runtime/launcher/supervisor.h \
  verbs-runtime/launcher/visit.cpp verbs-runtime/launcher/visit.h
