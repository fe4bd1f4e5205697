// References that the VM holds outside the heap, in slots whose addresses never change.
#pragma once

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/os/reservation.h"
#include "heap/barriers.h"
#include "threads/handle.h"

namespace bromo::heap {

// A weak slot becomes null when a phantom reference would, in any collection. It stays allocated.
enum class RootStrength : uint8_t { kStrong, kWeak };

// Declare a table as a constinit global; it registers itself when first used, and lasts for ever.
// Any running thread may use it, and nothing here reaches a safepoint. An evacuation visits only
// the slots near slots that hold movable objects, so every write goes through the table.
class RootTable : Immovable {
 public:
  constexpr RootTable(const char* name, RootStrength strength) : name_{name}, strength_{strength} {}

  // `Handle{slot}` reads a strong slot. The object may be null.
  Ref* add(Ref object);
  // Like `add`, for a table that a program can fill. Returns null if the table is full.
  [[nodiscard]] Ref* try_add(Ref object);
  void replace(Ref* slot, Ref object);
  // The collector's hooks may call this too.
  void remove(Ref* slot);

  // Reads a weak slot, and keeps its object alive. For a comparison, there is `peek_weak`.
  static Ref load_weak(const Ref* slot);

  bool contains(const Ref* slot) const {
    return slot >= slots_.data() && slot < slots_.data() + top_;
  }
  size_t size() const { return top_ - free_count_; }
  // How many slots the collector has set to null since the last call.
  size_t take_cleared_count();

  // --- For the collector. Null slots are not visited.

  static RootTable* first();
  RootTable* next() const { return next_; }
  const char* name() const { return name_; }
  RootStrength strength() const { return strength_; }

  // The world is stopped for `visit_all` and `is_remembered`.
  void visit_all(FunctionRef<void(Ref&)> visit);
  bool is_remembered(const Ref* slot) const;

  // Slots form groups, and the table remembers each group that may hold a movable object.
  uint32_t group_count();
  void take_movable_groups(FunctionRef<void(uint32_t)> visit);
  // Visits the group's non-null slots, with the table locked. The group is remembered if it holds a
  // movable object afterwards.
  void visit_group(uint32_t group, FunctionRef<void(Ref&)> visit);

 private:
  void reserve();
  void commit_groups(size_t count);
  void write(Ref* slot, Ref object);
  void remember_if_movable(const Ref* slot);

  const char* name_;
  RootStrength strength_;
  Mutex mutex_;
  RootTable* next_ = nullptr;

  ReservedArray<Ref> slots_;
  ReservedArray<uint32_t> free_slots_;
  ReservedArray<uint32_t> movable_groups_;
  ReservedArray<bool> group_is_movable_;
  uint32_t top_ = 0;
  uint32_t free_count_ = 0;
  uint32_t movable_group_count_ = 0;
  uint32_t cleared_count_ = 0;
};

// The tables for roots that need no table of their own.
extern RootTable vm_roots;
extern RootTable vm_weak_roots;

// One strong root that lasts for ever, such as a preallocated exception. It starts null.
class GlobalRoot : Immovable {
 public:
  constexpr GlobalRoot() = default;

  Handle get() const;
  // Threads that race to set the root for the first time must hold a lock of their own.
  void set(Ref object);
  void set(Handle object) { set(object.peek()); }

 private:
  Ref* slot_ = nullptr;
};

}  // namespace bromo::heap
