// The numbers that an environment has attached to objects.
#pragma once

#include <jvmti.h>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "layout/objects/object.h"

namespace bromo::jvmti {

// Objects are held weakly, and found by their identity hashes, so collections need not update the
// table. The thread is running; nothing here reaches a safepoint.
class TagTable : Immovable {
 public:
  // Returns 0 for null, and for an object without a tag.
  jlong get(Ref object);
  // Returns false if there is no room for another tag.
  bool set(Ref object, jlong tag);

  void for_each(FunctionRef<void(Ref object, jlong tag)> visit);
  // Removes the entries whose objects are gone, and queues their tags for `take_freed`.
  void find_freed();
  std::optional<jlong> take_freed();
  void clear();

 private:
  struct Entry {
    Ref* slot;
    jlong tag;
  };
  using Entries = std::unordered_multimap<int32_t, Entry>;

  Entries::iterator find(Ref object);
  std::vector<jlong> sweep();

  Mutex mutex_;
  Entries entries_;
  std::vector<jlong> freed_;
  size_t next_sweep_ = 0;
};

// Whether the collector has dropped any tagged object since the last call.
bool have_tagged_objects_died();

// The size that GetObjectSize returns. It leaves out a stored hash, so it never changes.
jlong reported_size(Ref object);

}  // namespace bromo::jvmti
