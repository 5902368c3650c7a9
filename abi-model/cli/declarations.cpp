#include "abi-model/cli/declarations.h"

#include "abi-model/commands/catalog.h"

namespace abi_cli {

void for_each_member(List<Member> members, const std::function<void(const Member&)>& visit) {
  for (const Member& member : members) {
    visit(member);
    if (member.layout != nullptr) for_each_member(member.layout->members, visit);
  }
}

void for_each_driver_data(const Command& command,
                          const std::function<void(const DriverModel&, const DriverData&)>& visit) {
  for (const DriverModel* driver : driver_models()) {
    for (const DriverData& data : driver->data) {
      if (data.call == command.driver_call) visit(*driver, data);
    }
  }
}

void for_each_extension(
    const Command& method,
    const std::function<void(const DriverModel&, const MethodExtension&)>& visit) {
  if (method.form != Form::Method) return;
  for (const DriverModel* driver : driver_models()) {
    for (const MethodExtension& extension : driver->extensions) {
      if (same_text(extension.method, method.name)) visit(*driver, extension);
    }
  }
}

std::vector<const Layout*> framing_layouts() {
  return {&kWriteHeader, &kExtendedHeader, &kIoctlHeader, &kIoctlAttribute, &kCmHeader};
}

std::vector<const Layout*> outermost_layouts() {
  std::vector<const Layout*> layouts = framing_layouts();
  for (const Command* command : all_commands()) {
    layouts.insert(layouts.end(), {&command->request, &command->response});
    for (const Response& response : command->responses) layouts.push_back(&response.layout);
  }
  for (const DriverModel* driver : driver_models()) {
    for (const DriverData& data : driver->data) {
      layouts.insert(layouts.end(), {&data.request, &data.response});
    }
  }
  return layouts;
}

std::vector<NamedAttribute> all_attributes() {
  std::vector<NamedAttribute> named;
  const auto add = [&](const char* prefix, List<Attribute> attributes) {
    for (const Attribute& attribute : attributes) {
      named.push_back({uapi_name(prefix, attribute), &attribute});
    }
  };
  for (const Command* command : all_commands()) {
    add(command->prefix, command->attributes);
    for_each_extension(*command, [&](const DriverModel&, const MethodExtension& extension) {
      add(extension.prefix, extension.attributes);
    });
  }
  return named;
}

}  // namespace abi_cli
