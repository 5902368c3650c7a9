runtime_sources += verbs-runtime/cm/connection_manager.h
