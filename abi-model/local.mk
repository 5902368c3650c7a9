# The model is freestanding: the Valgrind tool compiles these same files with its own flags.
ABI_MODEL_SOURCES = \
  abi-model/objections.h \
  abi-model/walker.h \
  abi-model/declare/command.h \
  abi-model/declare/condition.h \
  abi-model/declare/layout.h \
  abi-model/walk/buffers.cpp \
  abi-model/walk/buffers.h \
  abi-model/walk/cm_framing.cpp \
  abi-model/walk/command_parts.cpp \
  abi-model/walk/context.cpp \
  abi-model/walk/context.h \
  abi-model/walk/framing.h \
  abi-model/walk/ioctl_framing.cpp \
  abi-model/walk/member_walk.cpp \
  abi-model/walk/member_walk.h \
  abi-model/walk/objections.cpp \
  abi-model/walk/objects.cpp \
  abi-model/walk/objects.h \
  abi-model/walk/scope.cpp \
  abi-model/walk/scope.h \
  abi-model/walk/scoped_field.cpp \
  abi-model/walk/scoped_field.h \
  abi-model/walk/text.cpp \
  abi-model/walk/walker.cpp \
  abi-model/walk/wire.h \
  abi-model/walk/write_framing.cpp \
  abi-model/commands/address.cpp \
  abi-model/commands/catalog.cpp \
  abi-model/commands/catalog.h \
  abi-model/commands/cm.cpp \
  abi-model/commands/cm_addresses.h \
  abi-model/commands/comp_counters.cpp \
  abi-model/commands/cq.cpp \
  abi-model/commands/device.cpp \
  abi-model/commands/flow.cpp \
  abi-model/commands/headers.cpp \
  abi-model/commands/memory.cpp \
  abi-model/commands/post.cpp \
  abi-model/commands/qp.cpp \
  abi-model/commands/shared_layouts.h \
  abi-model/commands/srq.cpp \
  abi-model/commands/symbols.h \
  abi-model/commands/wq.cpp \
  abi-model/drivers/bnxt_re.cpp \
  abi-model/drivers/cxgb4.cpp \
  abi-model/drivers/efa.cpp \
  abi-model/drivers/erdma.cpp \
  abi-model/drivers/hns.cpp \
  abi-model/drivers/ionic.cpp \
  abi-model/drivers/irdma.cpp \
  abi-model/drivers/mana.cpp \
  abi-model/drivers/mlx4.cpp \
  abi-model/drivers/mlx5.cpp \
  abi-model/drivers/mlx5_layouts.h \
  abi-model/drivers/mlx5_methods.cpp \
  abi-model/drivers/mthca.cpp \
  abi-model/drivers/ocrdma.cpp \
  abi-model/drivers/qedr.cpp \
  abi-model/drivers/rdmavt.cpp \
  abi-model/drivers/rxe.cpp \
  abi-model/drivers/siw.cpp \
  abi-model/drivers/usnic.cpp \
  abi-model/drivers/vmw_pvrdma.cpp

# What libibverbs and librdmacm do with their callers' structs. No part of the kernel's ABI.
LIBRARY_MODEL_SOURCES = \
  abi-model/library/address_layouts.h \
  abi-model/library/cm_functions.cpp \
  abi-model/library/flow_layouts.h \
  abi-model/library/function.h \
  abi-model/library/input.cpp \
  abi-model/library/input.h \
  abi-model/library/input_walk.cpp \
  abi-model/library/input_walk.h \
  abi-model/library/queue_layouts.h \
  abi-model/library/verbs_functions.cpp

noinst_LIBRARIES += abi-model/libabi-model.a
abi_model_libabi_model_a_SOURCES = $(ABI_MODEL_SOURCES)

# Shared with the tests, which visit the declarations too.
noinst_LIBRARIES += abi-model/libdeclarations.a
abi_model_libdeclarations_a_SOURCES = \
  abi-model/cli/declarations.cpp abi-model/cli/declarations.h \
  abi-model/cli/description.cpp abi-model/cli/description.h \
  abi-model/cli/names.cpp abi-model/cli/names.h

bin_PROGRAMS += bin/uverbs-abi
bin_uverbs_abi_SOURCES = \
  abi-model/cli/abi.h \
  abi-model/cli/audit.cpp abi-model/cli/audit.h \
  abi-model/cli/compiled_abi.cpp \
  abi-model/cli/debug_info.cpp \
  abi-model/cli/driver_summary.cpp abi-model/cli/driver_summary.h \
  abi-model/cli/json_output.cpp \
  abi-model/cli/main.cpp \
  abi-model/cli/modelled_abi.cpp \
  abi-model/cli/output.h \
  abi-model/cli/text_output.cpp \
  abi-model/cli/unmodelled.h
bin_uverbs_abi_CPPFLAGS = $(AM_CPPFLAGS) $(LIBDW_CFLAGS) $(PCH_FLAGS)
bin_uverbs_abi_LDADD = abi-model/libdeclarations.a abi-model/libabi-model.a $(LIBDW_LIBS)
# The command does little work, and optimising its libraries' templates doubles the build time.
abi-model/cli/%.o: override CXXFLAGS += -O0 -g1

dist_man1_MANS += abi-model/cli/uverbs-abi.1
