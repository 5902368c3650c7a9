runtime_sources += verbs-runtime/wire/capture.h verbs-runtime/wire/roce.h
