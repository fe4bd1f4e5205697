// The objects of java.lang.reflect that stand for fields and methods.
#pragma once

#include <string_view>

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Each loads the classes that the member's descriptor names.
Throws<Handle> reflect_field(Thread& thread, const Field& field);
// A Method, or for `<init>` a Constructor.
Throws<Handle> reflect_method(Thread& thread, const Method& method);
Throws<Handle> reflect_record_component(Thread& thread, const ClassVersion& version,
                                        const classfile::RecordComponent& component);

Field& reflected_field(Ref field);
// Of a Method or a Constructor.
Method& reflected_method(Ref executable);

// Initialises the class, and makes an instance without running a constructor. It throws
// InstantiationException for a class that can have none.
Throws<Handle> instantiate(Thread& thread, Class& type);

// What Class.getName returns. The mirror caches it.
Throws<Handle> class_name_string(Thread& thread, const Class& type);

// These take the attributes of `version`, or of a member in it: see linker::hold_version.

// The Signature attribute as a string, or null if there is none.
Throws<Handle> generic_signature(Thread& thread, const ClassVersion& version,
                                 classfile::Attributes attributes);

// The body of the attribute as a byte[], or null if there is none.
Throws<Handle> attribute_bytes(Thread& thread, const ClassVersion& version,
                               classfile::Attributes attributes, std::string_view name);

}  // namespace bromo::runtime
