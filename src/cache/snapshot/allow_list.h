// Which classes may start out initialised, and which static fields keep their objects regardless.
#pragma once

#include "layout/metadata/class.h"

namespace bromo::cache {

// Whether a class of this name is meant to stay initialised.
bool is_on_allow_list(const Class& type);

// Whether a kept initialiser may call this native method, or read this static field of a class that
// does not stay initialised. `member` is as "java/lang/Class.isArray".
bool is_same_in_every_run(std::string_view member);

// Its initialiser has run, and all that it did is in its static fields and is the same on any
// machine. Its fields are kept.
bool is_listed(const Class& type);

// It is listed, or has nothing to initialise, or is hidden; and so are the supertypes that it
// needs.
bool can_stay_initialized(const Class& type);

// The library's initialisers use what they find in such a field, instead of making it.
bool is_archive_field(const Field& field);
// One of those that is valid only without module options.
bool is_module_field(const Field& field);

// Whether the class's initialiser takes the objects of its fields from elsewhere, so that they may
// be in the snapshot although it runs again.
bool borrows_its_objects(const Class& type);

// Whether the method has to run again at each start, if its class stays initialised.
bool is_setup_method(const Method& method);

}  // namespace bromo::cache
