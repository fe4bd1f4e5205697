// The class files that the library generates for method handles, string concatenation, proxies and
// pattern switches.
//
// The library has no hook for them. So one call of each generator is linked to a native stand-in,
// which returns what the generator returned for the same input in an earlier run, or else calls the
// generator.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// The JNI functions of the stand-ins. Each passes its arguments to the function of its name.
struct GeneratorStandIns {
  Address form;
  Address species;
  Address concatenation;
  Address proxy;
  Address type_switch;
};

// Links the generators' calls to the stand-ins, before any Java code runs. Does nothing without
// both the snapshot and the application cache.
void link_generators(const GeneratorStandIns& stand_ins);
// A generator that the snapshot lacks, or has not initialised, is linked as it comes into use. Call
// this for each class before its initialiser runs.
Throws<void> link_generator_in(Thread& thread, const Class& user);

// Each function returns the class file as a byte[].
Throws<Handle> generate_form(Thread& thread, Handle generator);
Throws<Handle> generate_species(Thread& thread, Handle factory, Handle class_name, Handle species);
Throws<Handle> generate_concatenation(Thread& thread, Handle context, Handle name, Handle recipe);
Throws<Handle> generate_proxy(Thread& thread, Handle loader, Handle name, Handle interfaces,
                              int32_t access);
Throws<Handle> generate_type_switch(Thread& thread, Handle context, Handle name, Handle recipe);

}  // namespace bromo::cache
