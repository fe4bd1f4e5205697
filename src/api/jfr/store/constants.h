// Encoding fields, and the constants that they name.
//
// A constant is encoded, names and all, when an epoch first uses it. So nothing that waits to be
// written points at a class. Readers keep a constant from one chunk to the next by its key, so no
// key ever has two meanings.
#pragma once

#include "api/jfr/store/buffers.h"
#include "api/jfr/store/schema.h"
#include "api/jfr/store/values.h"

namespace bromo::jfr {

// Before any of the rest.
void create_constant_tables();

void put_fields(const StoreLock& lock, std::string& out, const TypeSchema& type, Fields fields,
                Fields more = {});

Key key_of(const StoreLock& lock, const Value& value);
// One that is used once. `key` is from `new_key`.
Key new_key(const StoreLock& lock);
Key add_constant(const StoreLock& lock, Type type, Key key, Fields fields);
void add_string(const StoreLock& lock, uint64_t key, std::string_view text);

// --- A class has one id for life, which is also its id as a type of event.

uint64_t class_id(const StoreLock& lock, const Class& type);
// For a class that does not exist yet.
uint64_t reserve_class_id(const StoreLock& lock);
void assign_class_id(const StoreLock& lock, const Class& type, uint64_t id);
inline uint64_t method_id(uint64_t class_id, size_t position) { return class_id << 16 | position; }

// Returns how often that has happened since the recorder woke.
uint32_t count_redefinition(const StoreLock& lock, const Class& type);

// Reads the loader's name while it is alive. The collector's hooks cannot.
void note_loader(const StoreLock& lock, const Loader& loader);
// Returns the id that it had, or 0.
uint64_t forget_class(const StoreLock& lock, const Class& type);
void forget_loader(const StoreLock& lock, const Loader& loader);

// Java code writes the ids of these methods by itself, so every epoch has them.
void keep_methods(const StoreLock& lock, const Class& type, std::vector<const Method*> methods);

// A new epoch, which has no constants but those. The caller is running.
void change_epoch(const StoreLock& lock);

}  // namespace bromo::jfr
