bin_uverbs_run_SOURCES += \
  verbs-runtime/sysfs/file_tree.cpp verbs-runtime/sysfs/file_tree.h \
  verbs-runtime/sysfs/live_file.cpp verbs-runtime/sysfs/live_file.h \
  verbs-runtime/sysfs/port_files.cpp verbs-runtime/sysfs/port_files.h \
  verbs-runtime/sysfs/sysfs_directory.cpp verbs-runtime/sysfs/sysfs_directory.h
