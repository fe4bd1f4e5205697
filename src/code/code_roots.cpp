#include "code/code_roots.h"

#include <algorithm>

#include "code/installer.h"
#include "code/keepers.h"
#include "code/registry.h"

namespace bromo::code {
namespace {

// Whether `holds` is true of every object that the code needs, the mirrors of its classes included.
bool all_referents(const Code& code, FunctionRef<bool(Ref)> holds) {
  return holds(code.method->holder->mirror) &&
         std::all_of(code.classes.begin(), code.classes.end(),
                     [&](Link<Class> type) { return holds(type->mirror); }) &&
         std::all_of(code.constants.begin(), code.constants.end(),
                     [&](Ref constant) { return constant.is_null() || holds(constant); });
}

// Only code that is about to be freed is in this state while the tables are being swept.
bool is_doomed(const Code* code) { return code->state != CodeState::kInUse && !code->is_on_stack; }

void forget_doomed_code(Registry& tables) {
  std::erase_if(tables.with_young_constants, is_doomed);
  for (auto entry = tables.dependents.begin(); entry != tables.dependents.end();) {
    std::erase_if(entry.value(), is_doomed);
    entry = entry->second.empty() ? tables.dependents.erase(entry) : std::next(entry);
  }
  for (Code*& code : tables.recent) {
    if (code != nullptr && is_doomed(code)) code = nullptr;
  }
}

}  // namespace

void visit_young_constants(FunctionRef<bool(Ref&)> visit) {
  std::erase_if(registry().with_young_constants, [&](Code* code) {
    bool has_young = false;
    for (Ref& constant : code->constants) has_young |= !constant.is_null() && visit(constant);
    code->has_young_constants = has_young;
    return !has_young;
  });
}

void mark_running_code(Code& code, FunctionRef<void(Ref)> mark) {
  if (code.method == nullptr || atomic_exchange(code.is_on_stack, true)) return;
  all_referents(code, [&](Ref object) {
    mark(object);
    return true;
  });
}

void sweep_code(FunctionRef<bool(Ref)> is_live) {
  Registry& tables = registry();
  for (Code* code : tables.all) {
    if (const Ref keeper = peek_keeper(*code); !keeper.is_null() && is_live(keeper)) {
      code->is_on_stack = true;
    }
    if (code->state == CodeState::kInUse && !all_referents(*code, is_live)) retire(*code);
  }
  forget_doomed_code(tables);
  std::erase_if(tables.all, [](Code* code) {
    const bool doomed = is_doomed(code);
    code->is_on_stack = false;
    if (doomed) free_code(*code);
    return doomed;
  });
}

void visit_all_constants(FunctionRef<void(Ref&)> visit) {
  for (const Code* code : registry().all) {
    for (Ref& constant : code->constants) {
      if (!constant.is_null()) visit(constant);
    }
  }
}

}  // namespace bromo::code
