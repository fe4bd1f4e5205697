// Which classes may start out initialised, and which static fields keep their objects regardless.
#pragma once

#include "layout/class.h"

namespace bromo::cache {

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

// What has to be done again at each start for a class that stays initialised, or null.
Method* setup_method_of(const Class& type);

}  // namespace bromo::cache
