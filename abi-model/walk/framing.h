// The three framings, and the parts of a command that they share.
#pragma once

#include "abi-model/walk/buffers.h"

namespace abi_model {

void walk_write_request(Context& context);
void walk_ioctl_request(Context& context);
void walk_cm_request(Context& context);
void walk_ioctl_response(Context& context, int error);

// Tells the observer which command this is; null if the model does not know it.
void announce(Context& context, const Command* command, const char* form);
void check_header(Context& context, const char* name, const Layout& header, Range bytes);

struct Input {
  Range bytes = {};
  Buffer::Place place = Buffer::Own;
};

// These take the command and the response buffers from the context's state.
void check_core(Context& context, Input request, Use surplus);
void check_driver_data(Context& context, Input request);
void report_core_response(Context& context);
void report_driver_response(Context& context);

}  // namespace abi_model
