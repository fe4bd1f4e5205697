// Classes of events: registering them with the library, and having it instrument them.
//
// A class registers as it is initialised. Until the recorder wakes that is put off, so a program
// that only declares events never loads the module's machinery.
#pragma once

#include <span>
#include <vector>

#include "threads/java_call.h"
#include "threads/recorder_hooks.h"

namespace bromo::jfr {

// As the recorder wakes: notes those whose registration has been put off.
void find_unregistered_classes();
Throws<void> register_if_wanted(Thread& thread, const Class& type);
// Those that were put off, and are initialised by now. False while any are left.
bool register_waiting_classes(Thread& thread);

// False for one that declares members of the names that it would have been given.
bool has_event_members(const Class& type);
// Whether it is a `commit` whose code comes from the recorder or the class library.
bool is_generated_commit(const Method& method);
Throws<Handle> configuration_of(Thread& thread, Class& type);
void set_configuration(const Class& type, Ref configuration);
// Those that have one.
std::vector<Handle> configured_classes(Thread& thread);
// Whether a program's class has got one since the last call.
bool take_news_of_event_types();
uint64_t unloaded_event_class_count();

// Whether classes are instrumented as they load, even if their events are disabled.
void force_instrumentation(bool is_forced);
bool is_instrumented(const Class& type);
void instrument_event_class(Thread& thread, Instrumentation& instrumentation);
Throws<void> instrument_loaded_classes(Thread& thread, std::span<Class* const> classes);
// `id` is the class's.
void forget_event_class(const Class& type, uint64_t id);

// --- Shared with the tracing of methods

// The id that the class has, or is going to have.
uint64_t class_id_for(Instrumentation& instrumentation);
// The class file so far, as a byte[].
Throws<Handle> bytes_of(Thread& thread, const Instrumentation& instrumentation);
// Takes the byte[] that an upcall has returned, unless it is null or `old_bytes`.
bool adopt_bytes(Thread& thread, Instrumentation& instrumentation, Handle old_bytes,
                 Throws<JavaValue> result);
Throws<void> retransform(Thread& thread, std::span<Class* const> classes);

}  // namespace bromo::jfr
