// References that the VM holds outside the heap, in slots whose addresses never change.
#pragma once

#include "base/function_ref.h"
#include "base/mutex.h"
#include "heap/barriers.h"
#include "threads/handle.h"

namespace bromo::heap {

// A weak slot becomes null when a phantom reference would, in any collection. It stays allocated.
enum class RootStrength : uint8_t { kStrong, kWeak };

// Declare one as a constinit global; it registers itself when first used, and lasts for ever. Any
// running thread may use it, and nothing here reaches a safepoint. A young collection visits only
// the slots near those that hold young objects, so every write goes through the table.
class RootTable : Immovable {
 public:
  constexpr RootTable(const char* name, RootStrength strength) : name_{name}, strength_{strength} {}

  // `Handle{slot}` reads a strong slot. The object may be null.
  Ref* add(Ref object);
  void replace(Ref* slot, Ref object);
  // The collector's hooks may call this too.
  void remove(Ref* slot);

  // Reads a weak slot, and keeps its object alive. For a comparison, there is `peek_weak`.
  static Ref load_weak(const Ref* slot);

  bool contains(const Ref* slot) const { return slot >= slots_ && slot < slots_ + top_; }
  size_t size() const { return top_ - free_count_; }
  // How many slots the collector has set to null since the last call.
  size_t take_cleared_count();

  // --- For the collector, while the world is stopped. Null slots are not visited.

  static RootTable* first();
  RootTable* next() const { return next_; }
  const char* name() const { return name_; }
  RootStrength strength() const { return strength_; }

  void visit_all(FunctionRef<void(Ref&)> visit);
  // Visits at least the slots that hold young objects. `visit` says if its object is still young.
  void visit_young(FunctionRef<bool(Ref&)> visit);
  bool is_remembered(const Ref* slot) const;

 private:
  void reserve();
  void write(Ref* slot, Ref object);

  const char* name_;
  RootStrength strength_;
  Mutex mutex_;
  RootTable* next_ = nullptr;

  Ref* slots_ = nullptr;
  uint32_t* free_slots_ = nullptr;
  uint32_t* young_groups_ = nullptr;
  bool* group_is_young_ = nullptr;
  uint32_t top_ = 0;
  uint32_t free_count_ = 0;
  uint32_t young_group_count_ = 0;
  uint32_t cleared_count_ = 0;
};

// For whatever needs no table of its own.
extern RootTable vm_roots;
extern RootTable vm_weak_roots;

// One strong root that lasts for ever, such as a preallocated exception. It starts null.
class GlobalRoot : Immovable {
 public:
  constexpr GlobalRoot() = default;

  Handle get() const;
  // Threads that race to set it first must hold a lock of their own.
  void set(Ref object);
  void set(Handle object) { set(object.peek()); }

 private:
  Ref* slot_ = nullptr;
};

}  // namespace bromo::heap
