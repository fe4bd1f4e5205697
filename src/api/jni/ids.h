// jmethodID and jfieldID, which are the linker's member ids.
#pragma once

#include <jni.h>

#include "linker/loaders/member_ids.h"

namespace bromo::jni {

inline jmethodID id_of(Method* method) {
  return at_address<_jmethodID>(raw(linker::id_of(*method)));
}
inline jfieldID id_of(const Field* field) {
  return at_address<_jfieldID>(raw(linker::id_of(*field)));
}

inline linker::MemberId member_id(const void* id) { return linker::MemberId{address_of(id)}; }

// `method_of` and `field_of` keep the member loaded, as linker::hold_member does, or else throw.
// `method_of` returns the original method.
inline Throws<Method*> method_of(Thread& thread, jmethodID id, Handle target = {}) {
  if (linker::hold_member(thread, member_id(id), target)) [[likely]]
    return &linker::method_of(member_id(id)).original();
  return thread.raise(Error::kNoSuchMethod, "the method id is null, or its class is unloaded");
}
inline Throws<Field*> field_of(Thread& thread, jfieldID id, Handle target = {}) {
  if (linker::hold_member(thread, member_id(id), target)) [[likely]]
    return &linker::field_of(member_id(id));
  return thread.raise(Error::kNoSuchField, "the field id is null, or its class is unloaded");
}

}  // namespace bromo::jni
