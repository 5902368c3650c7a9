LIBRARY_CHECK_SOURCES = $(LIBRARY_MODEL_SOURCES) \
  vg-uverbs/library/declared_call.cpp \
  vg-uverbs/library/declared_call.h \
  vg-uverbs/library/flawed_call.cpp \
  vg-uverbs/library/flawed_call.h \
  vg-uverbs/library/input_check.cpp \
  vg-uverbs/library/input_check.h \
  vg-uverbs/library/library_code.cpp \
  vg-uverbs/library/library_code.h \
  vg-uverbs/library/suspect.cpp \
  vg-uverbs/library/suspect.h
