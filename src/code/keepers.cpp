#include "code/keepers.h"

#include "heap/access.h"
#include "heap/allocation.h"
#include "heap/roots/root_table.h"

namespace bromo::code {
namespace {

constinit heap::RootTable keepers{"code keepers", heap::RootStrength::kWeak};
constinit Mutex keepers_mutex;
constinit uint64_t freed_count = 0;

Throws<Handle> make_keeper(Thread& thread, Code& code, const Class& object_array) {
  const auto length = static_cast<int32_t>(1 + code.classes.size() + code.constants.size());
  const auto keeper = heap::allocate_array(thread, object_array, length);
  if (!keeper) return keeper;
  size_t index = 0;
  heap::store_element(*keeper, index++, heap::mirror_of(code.method->keeper()));
  for (const Class* type : code.classes) {
    heap::store_element(*keeper, index++, heap::mirror_of(*type));
  }
  for (const Ref constant : code.constants) heap::store_element(*keeper, index++, constant);

  const MutexLock lock{keepers_mutex};
  if (const Ref earlier = find_keeper(code); !earlier.is_null()) return thread.handle(earlier);
  if (code.keeper == nullptr) {
    store_release(code.keeper, keepers.add(keeper->peek()));
  } else {
    keepers.replace(code.keeper, keeper->peek());
  }
  return keeper;
}

}  // namespace

Throws<Handle> keeper_of(Thread& thread, Code& code, const Class& object_array) {
  const Ref keeper = find_keeper(code);
  if (!keeper.is_null()) return thread.handle(keeper);
  return make_keeper(thread, code, object_array);
}

Ref find_keeper(const Code& code) {
  const Ref* slot = load_acquire(code.keeper);
  return slot == nullptr ? Ref{} : heap::RootTable::load_weak(slot);
}

Ref peek_keeper(const Code& code) { return code.keeper == nullptr ? Ref{} : *code.keeper; }

uint64_t freed_code_count() { return load_acquire(freed_count); }

void forget_keeper(Code& code) {
  fetch_add(freed_count, 1);
  if (code.keeper != nullptr) keepers.remove(std::exchange(code.keeper, nullptr));
}

}  // namespace bromo::code
