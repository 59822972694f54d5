#include "recording/layout.hpp"

#include "supervisor/core.hpp"

namespace go2 {
namespace {

std::string joined(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

std::string in_quotes(std::string_view text) { return joined({"\"", text, "\""}); }

void append(std::string& list, const std::string& item) { list += joined({list.empty() ? "" : ", ", item}); }

template <class T>
std::string type_json(int joints) {
  if constexpr (std::is_same_v<T, bool>) {
    return in_quotes("?");
  } else if constexpr (std::is_scalar_v<T>) {
    const std::string kind = std::is_floating_point_v<T> ? "<f" : (std::is_signed_v<T> ? "<i" : "<u");
    return in_quotes(kind + std::to_string(sizeof(T)));
  } else if constexpr (std::ranges::range<T>) {
    return type_json<typename T::value_type>(joints) + ", " + std::to_string(kIsPerJoint<T> ? joints : T{}.size());
  } else {
    std::string fields;
    Fields<T>::each([&]<class Member>(const char* name, Member T::*) {
      append(fields, joined({"[", in_quotes(name), ", ", type_json<Member>(joints), "]"}));
    });
    return joined({"[", fields, "]"});
  }
}

template <class Enum>
std::string enum_json() {
  std::string members;
  for (const auto& member : Names<Enum>::kAll) append(members, in_quotes(member.first));
  return in_quotes(Names<Enum>::kType) + ": [" + members + "]";
}

}  // namespace

std::string step_layout_json(int joints) {
  std::string enums;
  for (const std::string& each : {enum_json<Checksum>(), enum_json<Source>(), enum_json<Request>(),
                                  enum_json<Ownership>(), enum_json<Mode>(), enum_json<Trip>()})
    append(enums, each);
  return R"({"types": {"state": )" + type_json<RobotState>(joints) + R"(, "grid": )" + type_json<Grid>(joints) +
         R"(, "posture": )" + type_json<Posture>(joints) + R"(, "velocity": )" + type_json<VelocityCommand>(joints) +
         R"(, "motors": )" + type_json<MotorCommand>(joints) + R"(}, "enums": {)" + enums + "}}";
}

}  // namespace go2
