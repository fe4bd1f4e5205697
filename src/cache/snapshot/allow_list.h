// Which classes may start out initialised, and which static fields keep their objects regardless.
#pragma once

#include "layout/metadata/class.h"

namespace bromo::cache {

// Whether a class of this name is meant to stay initialised.
bool is_on_allow_list(const Class& type);

// Whether a kept initialiser may call this native method, or read this static field of a class that
// does not stay initialised. `member` has the form "java/lang/Class.isArray".
bool is_same_in_every_run(std::string_view member);

// Whether the class is on the allow list and can stay initialised. Its initialiser has then run,
// and all that it did is in its static fields, which are kept, and is the same on any machine.
bool is_listed(const Class& type);

// Whether the class is on the allow list, has nothing to initialise, or is hidden, and the same
// holds for the supertypes that it needs.
bool can_stay_initialized(const Class& type);

// Whether the library's initialisers use the object that they find in this field, instead of making
// it.
bool is_archive_field(const Field& field);
// Whether this is an archive field that is valid only without module options.
bool is_module_field(const Field& field);

// Whether the class's initialiser takes the objects of its fields from elsewhere, so that they may
// be in the snapshot although the initialiser runs again.
bool borrows_its_objects(const Class& type);

// Whether the method has to run again at each start, if its class stays initialised.
bool is_setup_method(const Method& method);

// Whether the snapshot that is being written is for Java agents, which must see the class load.
bool is_left_for_agents(const Class& type);

}  // namespace bromo::cache
