#include "code/code_roots.h"

#include <algorithm>

#include "code/installer.h"
#include "code/keepers.h"
#include "code/registry.h"

namespace bromo::code {
namespace {

// Whether `holds` is true of every object that the code needs, the mirrors of its classes included.
bool all_referents(const Code& code, FunctionRef<bool(Ref)> holds) {
  return holds(code.method->keeper().mirror) &&
         std::all_of(code.classes.begin(), code.classes.end(),
                     [&](Link<Class> type) { return holds(type->mirror); }) &&
         std::all_of(code.constants.begin(), code.constants.end(),
                     [&](Ref constant) { return constant.is_null() || holds(constant); });
}

// Whether the sweep is about to free the code: it is no longer in use, and is on no stack.
bool is_doomed(const Code* code) { return code->state != CodeState::kInUse && !code->is_on_stack; }

void forget_doomed_code(Registry& tables) {
  std::erase_if(tables.with_movable_constants, is_doomed);
  for (CodeByLink* table : {&tables.dependents, &tables.direct_callers}) {
    for (auto entry = table->begin(); entry != table->end();) {
      std::erase_if(entry.value(), is_doomed);
      entry = entry->second.empty() ? table->erase(entry) : std::next(entry);
    }
  }
  for (Code*& code : tables.recent) {
    if (code != nullptr && is_doomed(code)) code = nullptr;
  }
}

// Marks only grow, so code that has once been found live needs no second look.
void drop_live_suspects(Registry& tables, FunctionRef<bool(Ref)> is_live) {
  const auto unseen = std::span{tables.all}.subspan(tables.suspected_count);
  tables.suspects.insert(tables.suspects.end(), unseen.begin(), unseen.end());
  tables.suspected_count = tables.all.size();
  std::erase_if(tables.suspects, [&](const Code* code) { return all_referents(*code, is_live); });
}

// Returns false if no suspect is on a stack.
bool mark_running_suspects(const Registry& tables, FunctionRef<Ref(Ref)> mark) {
  bool has_marked = false;
  for (const Code* code : tables.suspects) {
    if (!code->is_on_stack) continue;
    has_marked = true;
    all_referents(*code, [&](Ref object) { return mark(object), true; });
  }
  return has_marked;
}

}  // namespace

void visit_movable_constants(FunctionRef<bool(Ref&)> visit) {
  std::erase_if(registry().with_movable_constants, [&](Code* code) {
    bool has_movable = false;
    for (Ref& constant : code->constants) has_movable |= !constant.is_null() && visit(constant);
    code->has_movable_constants = has_movable;
    return !has_movable;
  });
}

void find_movable_constants(FunctionRef<bool(Ref)> is_movable) {
  Registry& tables = registry();
  const MutexLock lock{tables.mutex};
  for (Code* code : tables.all) {
    if (code->has_movable_constants || std::ranges::none_of(code->constants, is_movable)) continue;
    code->has_movable_constants = true;
    tables.with_movable_constants.push_back(code);
  }
}

void pass_over_live_code(FunctionRef<bool(Ref)> is_live) {
  const MutexLock lock{registry().mutex};
  drop_live_suspects(registry(), is_live);
}

void mark_from_code(bool has_run_meanwhile, FunctionRef<bool(Ref)> is_live,
                    FunctionRef<Ref(Ref)> mark) {
  Registry& tables = registry();
  drop_live_suspects(tables, is_live);
  if (mark_running_suspects(tables, mark) || !has_run_meanwhile) return;
  for (Code* code : tables.suspects) {
    if (is_live(code->method->keeper().mirror) && retire(*code)) code->is_on_stack = true;
  }
  mark_running_suspects(tables, mark);
}

// The suspects that are left are dead, so nobody else can be retiring them.
void sweep_code(FunctionRef<bool(Ref)> is_live) {
  Registry& tables = registry();
  tables.suspected_count = 0;
  for (Code* code : std::exchange(tables.suspects, {})) {
    retire(*code);
    code->is_on_stack = false;
  }

  const MutexLock lock{tables.mutex};
  for (Code* code : tables.all) {
    const Ref keeper = peek_keeper(*code);
    if (!keeper.is_null() && is_live(keeper)) code->is_on_stack = true;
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
