// Forward data flow that names the objects in a frame's slots and keeps a stack of the locked ones.
//
// Invariant: two slots with the same name hold the same object. A name is made by one instruction
// and is lost where paths disagree, so none survives from an earlier turn of a loop.
#include "classfile/analysis/monitor_balance.h"

#include <algorithm>

#include "classfile/analysis/stack_shuffle.h"

namespace bromo::classfile {
namespace {

enum class Name : uint32_t { kNone };

Name name_made_by(Instruction instruction) { return Name{instruction.bci() + 1}; }

struct State {
  using NamedLocal = std::pair<uint32_t, Name>;

  explicit State(Arena& arena) : locals{arena}, stack{arena}, locked{arena} {}

  Name local(uint32_t index) const {
    const auto found = std::ranges::lower_bound(locals, index, {}, &NamedLocal::first);
    return found != locals.end() && found->first == index ? found->second : Name::kNone;
  }

  void set_local(uint32_t index, Name name) {
    auto place = std::ranges::lower_bound(locals, index, {}, &NamedLocal::first);
    if (place != locals.end() && place->first == index) place = locals.erase(place);
    if (name != Name::kNone) locals.insert(place, {index, name});
  }

  // Sorted, and only the locals that have a name: javac gives each synchronized block locals of its
  // own.
  ArenaVector<NamedLocal> locals;
  ArenaVector<Name> stack;
  ArenaVector<Name> locked;
};

class MonitorAnalysis {
 public:
  MonitorAnalysis(Arena& arena, const ControlFlow& flow)
      : arena_{arena},
        flow_{flow},
        method_{flow.method()},
        at_start_{flow.make_table<State*>(arena)},
        is_pending_{flow.make_table<bool>(arena)},
        current_{arena},
        thrown_{arena} {}

  bool run() {
    flow_to(kEntryBlock, current_);
    for (bool is_stale = true; is_stale;) {
      is_stale = false;
      for (const BlockIndex index : flow_.reverse_postorder()) {
        if (!std::exchange(is_pending_[index], false)) continue;
        is_stale = true;
        current_ = *at_start_[index];
        if (!run_block(flow_.blocks()[index])) return false;
      }
    }
    return true;
  }

 private:
  bool run_block(const BasicBlock& block) {
    for (const Instruction instruction : flow_.instructions(block)) {
      const Opcode opcode = instruction.opcode();
      if (can_throw(opcode) && opcode != Opcode::kMonitorexit &&
          !throw_from(block, instruction.bci())) {
        return false;
      }
      if (is_return(opcode)) return current_.locked.empty();
      if (opcode == Opcode::kMonitorenter) lock_top(instruction);
      if (opcode == Opcode::kMonitorexit) {
        if (current_.locked.empty() || current_.locked.back() != current_.stack.back())
          return false;
        current_.locked.pop_back();
      }
      move_names(instruction);
    }
    return std::ranges::all_of(block.successors,
                               [&](BlockIndex next) { return flow_to(next, current_); });
  }

  // Renaming the object keeps the stack of monitors the same as names elsewhere are lost.
  void lock_top(Instruction instruction) {
    Name& top = current_.stack.back();
    if (std::ranges::find(current_.locked, top) == current_.locked.end()) {
      const Name old = std::exchange(top, name_made_by(instruction));
      if (old != Name::kNone) std::ranges::replace(current_.stack, old, top);
      for (auto& [index, name] : current_.locals) name = name == old ? top : name;
    }
    current_.locked.push_back(top);
  }

  void move_names(Instruction instruction) {
    const Opcode opcode = instruction.opcode();
    const auto [pops, pushes] = stack_effect(method_.pool, instruction);
    ArenaVector<Name>& slots = current_.stack;
    const size_t top = slots.size();
    slots.resize(top + pushes);
    if (is_local_load(opcode)) {
      const uint32_t local = instruction.local_index();
      if (current_.local(local) == Name::kNone &&
          instruction.value_kind() == ValueKind::kReference) {
        current_.set_local(local, name_made_by(instruction));
      }
      slots[top] = current_.local(local);
    } else if (is_local_store(opcode)) {
      for (uint32_t i = 0; i < pops; ++i)
        current_.set_local(instruction.local_index() + i, slots[top - pops + i]);
    } else if (is_stack_shuffle(opcode)) {
      // A value that is copied needs a name, for its copies to share.
      if (slots[top - 1] == Name::kNone) slots[top - 1] = name_made_by(instruction);
      shuffle_stack(opcode, slots.data() + top);
    } else if (opcode != Opcode::kCheckcast) {
      std::fill_n(slots.data() + top - pops, pushes, Name::kNone);
    }
    slots.resize(top - pops + pushes);
  }

  bool throw_from(const BasicBlock& block, Bci bci) {
    for (const uint32_t number : flow_.handlers().covering(bci)) {
      const ExceptionHandler row = flow_.handlers()[number];
      thrown_ = current_;
      thrown_.stack.assign(1, Name::kNone);
      if (!flow_to(flow_.target_of(block, row.handler), thrown_)) return false;
      if (row.catch_type == 0 || method_.pool.class_name(row.catch_type) == "java/lang/Throwable") {
        return true;
      }
    }
    return current_.locked.empty();
  }

  bool flow_to(BlockIndex block, const State& state) {
    State*& known = at_start_[block];
    if (known == nullptr) {
      known = arena_.make<State>(state);
      is_pending_[block] = true;
    }
    is_pending_[block] |= std::erase_if(known->locals, [&](State::NamedLocal each) {
                            return state.local(each.first) != each.second;
                          }) != 0;
    for (size_t i = 0; i < state.stack.size(); ++i) {
      if (known->stack[i] == state.stack[i] || known->stack[i] == Name::kNone) continue;
      known->stack[i] = Name::kNone;
      is_pending_[block] = true;
    }
    return known->locked == state.locked;
  }

  Arena& arena_;
  const ControlFlow& flow_;
  const MethodBody& method_;
  BlockTable<State*> at_start_;
  BlockTable<bool> is_pending_;
  State current_;
  State thrown_;
};

}  // namespace

bool has_balanced_monitors(Arena& arena, const ControlFlow& flow) {
  if (!flow.has_monitors()) return true;
  return !flow.has_shared_subroutines() && MonitorAnalysis{arena, flow}.run();
}

}  // namespace bromo::classfile
