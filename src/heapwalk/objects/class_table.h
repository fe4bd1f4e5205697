// Tells the classes of a VM from whatever else a class id may lead to in garbage or after damage.
#pragma once

#include <vector>

#include "heapwalk/objects/memory.h"
#include "layout/metadata/loader.h"

namespace bromo::heapwalk {

class ClassTable {
 public:
  ClassTable();

  // Null unless there is a class whose name, fields and supertypes can be trusted.
  const Class* find(ClassId id) {
    if (raw(id) >= verdicts_.size()) return nullptr;
    if (verdicts_[raw(id)] == Verdict::kUnknown) [[unlikely]]
      judge(id);
    return verdicts_[raw(id)] == Verdict::kSound ? &Class::from_id(id) : nullptr;
  }
  const Class* find(const Class* candidate);

  size_t id_limit() const { return verdicts_.size(); }

  // Those of all loaders. False if the lists are damaged.
  bool for_each_loaded(FunctionRef<void(const Class&)> visit);

 private:
  enum class Verdict : uint8_t { kUnknown, kSound, kUnsound };

  void judge(ClassId id);

  std::vector<Verdict> verdicts_;  // By id.
};

// Whether the class stays loaded even if nothing refers to it.
inline bool is_root_class(const Class& type) {
  return type.loader->is_permanent() && !can_die_alone(type);
}

}  // namespace bromo::heapwalk
