// The objects of java.lang.reflect that stand for fields and methods.
#pragma once

#include <string_view>

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Each `reflect_` function loads the classes that the member's descriptor names.
Throws<Handle> reflect_field(Thread& thread, const Field& field);
// Returns a Method, or for `<init>` a Constructor.
Throws<Handle> reflect_method(Thread& thread, const Method& method);
Throws<Handle> reflect_record_component(Thread& thread, const ClassVersion& version,
                                        const classfile::RecordComponent& component);

Field& reflected_field(Ref field);
// `executable` is a Method or a Constructor.
Method& reflected_method(Ref executable);

// Initialises the class, and makes an instance without running a constructor. Throws
// InstantiationException for a class that can have no instances.
Throws<Handle> instantiate(Thread& thread, Class& type);

// Returns the string of Class.getName, which the mirror caches.
Throws<Handle> class_name_string(Thread& thread, const Class& type);

// The two functions below take the attributes of `version`, or of a member in it: see
// linker::hold_version.

// Returns the Signature attribute as a string, or null if there is none.
Throws<Handle> generic_signature(Thread& thread, const ClassVersion& version,
                                 classfile::Attributes attributes);

// Returns the body of the attribute as a byte[], or null if there is none.
Throws<Handle> attribute_bytes(Thread& thread, const ClassVersion& version,
                               classfile::Attributes attributes, std::string_view name);

}  // namespace bromo::runtime
