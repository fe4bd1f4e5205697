// The members that Flight Recorder's Java code expects the VM to give each class of events. It
// fills in the methods later, by a retransformation, which cannot add any.
#pragma once

#include "classfile/class_file.h"

namespace bromo::classfile {

inline constexpr std::string_view kEventConfigurationField = "eventConfiguration";
inline constexpr std::string_view kEventConfigurationType = "Ljava/lang/Object;";

// Returns the class file with the event members added. Empty if the class has one of them already,
// or has no room. Only the class library's own events may bring some of the methods.
std::vector<uint8_t> add_event_members(const ClassFile& file, bool is_of_library);

// The recorder knows the added members by the synthetic configuration field, and trusts their code.
// Returns the class file without that mark on a field of its own. Empty if it has no such field.
std::vector<uint8_t> unmark_configuration_field(const ClassFile& file);

// For jdk.jfr.Event, whose methods are final only for the compiler.
std::vector<uint8_t> make_methods_overridable(const ClassFile& file);

}  // namespace bromo::classfile
