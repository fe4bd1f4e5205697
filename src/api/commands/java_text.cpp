#include "api/commands/java_text.h"

#include "base/printable.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/strings.h"

namespace bromo::commands {
namespace {

constinit linker::BootClass support_class{"jdk/internal/vm/VMSupport"};
linker::BootMethod serialize_system{support_class, "serializePropertiesToByteArray", "()[B"};
linker::BootMethod serialize_agent{support_class, "serializeAgentPropertiesToByteArray", "()[B"};

}  // namespace

Throws<std::string> text_of(Throws<JavaValue> result) {
  if (!result) return result.thrown();
  const Ref object = result->as_handle().peek();
  if (object.is_null()) return std::string{};
  if (!class_of(object).is_array()) return to_standard_utf8(linker::string_to_utf8(object));
  return std::string(&object.field<char>(kArrayElementsOffset), object.array_length());
}

Throws<std::string> system_properties(Thread& thread) {
  return text_of(serialize_system.call(thread));
}
Throws<std::string> agent_properties(Thread& thread) {
  return text_of(serialize_agent.call(thread));
}

}  // namespace bromo::commands
