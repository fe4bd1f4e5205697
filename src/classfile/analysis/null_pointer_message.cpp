// Rebuilds the source expression that was null from the instructions that computed it. People
// search for these messages, so they match those of other JVMs to the letter.
#include "classfile/analysis/null_pointer_message.h"

#include <algorithm>

#include "base/format.h"
#include "classfile/analysis/control_flow.h"
#include "classfile/analysis/stack_shuffle.h"
#include "classfile/descriptor.h"

namespace bromo::classfile {
namespace {

constexpr Bci kNoSource{UINT32_MAX};
constexpr uint32_t kMaxExpressionDepth = 5;
constexpr uint32_t kMaxIndexNesting = 8;
constexpr uint32_t kTrackedLocals = 64;

// Where the deepest two operands of an instruction were computed.
struct Sources {
  Bci first = kNoSource;
  Bci second = kNoSource;
  bool reads_argument = false;  // The instruction loads a local that has not been stored to.
};

// Sweeps the blocks in bytecode order, each once, until it has passed the goal.
class SourceFinder {
 public:
  SourceFinder(Arena& arena, const MethodBody& method)
      : arena_{arena},
        flow_{arena, method, ControlFlow::EdgesOnly{}},
        states_{flow_.make_table<State*>(arena)},
        sources_{arena.make_array<Sources>(method.code.bytecode.size())} {}

  std::span<const Sources> find(Bci goal) {
    flow_to(Bci{0}, State{ArenaVector<Bci>{arena_}});
    for (const ExceptionHandler row : flow_.method().code.handlers) {
      flow_to(row.handler, State{ArenaVector<Bci>(1, kNoSource, arena_)});
    }
    for (bool made_progress = true; made_progress;) {
      made_progress = false;
      for (BlockIndex index = kEntryBlock; index < states_.end_key(); ++index) {
        if (states_[index] == nullptr || states_[index]->is_done) continue;
        run_block(flow_.blocks()[index], *states_[index]);
        if (index == flow_.index_at(goal)) return sources_;
        made_progress = true;
      }
    }
    return sources_;
  }

 private:
  struct State {
    ArenaVector<Bci> stack;
    uint64_t stored_locals = 0;
    bool is_done = false;
  };

  void run_block(const BasicBlock& block, State& state) {
    state.is_done = true;
    for (const Instruction instruction : flow_.instructions(block)) {
      if (!execute(instruction, state)) return;
    }
    const Instruction last{flow_.method().code.bytecode, block.last};
    last.for_each_target([&](Bci target) { flow_to(target, state); });
    // A subroutine is assumed to leave the stack as it was.
    if (is_jsr(last.opcode())) state.stack.pop_back();
    if (is_jsr(last.opcode()) || falls_through(last.opcode())) flow_to(block.end, state);
  }

  bool execute(Instruction instruction, State& state) {
    const Opcode opcode = instruction.opcode();
    const auto [pops, pushes] = stack_effect(flow_.method().pool, instruction);
    ArenaVector<Bci>& stack = state.stack;
    const size_t top = stack.size();
    if (pops > top) return false;

    Sources& sources = sources_[instruction.bci()];
    if (pops >= 1) sources.first = stack[top - pops];
    if (pops >= 2) sources.second = stack[top - pops + 1];
    if (is_local_load(opcode) && instruction.local_index() < kTrackedLocals) {
      sources.reads_argument = (state.stored_locals >> instruction.local_index() & 1) == 0;
    } else if (is_local_store(opcode) && instruction.local_index() < kTrackedLocals) {
      state.stored_locals |= uint64_t{pops == 2 ? 3U : 1U} << instruction.local_index();
    }

    stack.resize(top + pushes);
    if (is_stack_shuffle(opcode)) {
      shuffle_stack(opcode, stack.data() + top);
    } else if (opcode != Opcode::kCheckcast) {
      std::fill_n(stack.data() + top - pops, pushes, instruction.bci());
    }
    stack.resize(top - pops + pushes);
    return true;
  }

  void flow_to(Bci target, const State& state) {
    if (target >= sources_.size()) return;
    State*& known = states_[flow_.index_at(target)];
    if (known == nullptr) known = arena_.make<State>(state.stack);
    if (known->is_done) return;
    known->stored_locals |= state.stored_locals;
    for (size_t i = 0; i < std::min(known->stack.size(), state.stack.size()); ++i) {
      if (known->stack[i] != state.stack[i]) known->stack[i] = kNoSource;
    }
  }

  Arena& arena_;
  ControlFlow flow_;
  BlockTable<State*> states_;
  std::span<Sources> sources_;
};

constexpr std::string_view kLanguagePackage = "java.lang.";

std::string short_class_name(std::string_view class_name) {
  const std::string name = dotted_name(class_name);
  const bool is_well_known = name == "java.lang.Object" || name == "java.lang.String";
  return name.substr(is_well_known ? kLanguagePackage.size() : 0);
}

std::string method_text(const MemberRef& method) {
  std::string parameters;
  for (const std::string_view type : Parameters{method.descriptor}) {
    const std::string name = external_type(type);
    const bool is_well_known =
        name.starts_with("java.lang.Object") || name.starts_with("java.lang.String");
    if (!parameters.empty()) parameters += ", ";
    parameters += name.substr(is_well_known ? kLanguagePackage.size() : 0);
  }
  return bromo::format("{}.{}({})", short_class_name(method.class_name), method.name, parameters);
}

std::string local_text(const MethodBody& method, Instruction load, bool reads_argument) {
  const uint32_t local = load.local_index();
  if (const auto name = method.code.local_name(method.pool, local, load.bci())) {
    return std::string{*name};
  }
  if (reads_argument) {
    if (!method.is_static && local == 0) return "this";
    uint32_t slot = method.is_static ? 0 : 1;
    uint32_t number = 1;
    for (const std::string_view type : Parameters{method.descriptor}) {
      if (slot == local) return bromo::format("<parameter{}>", number);
      slot += slot_count(kind_of(type));
      ++number;
    }
  }
  return bromo::format("<local{}>", local);
}

// An index does not count towards the depth of the chain that it stands in.
struct Depth {
  uint32_t links = 0;
  uint32_t indices = 0;
};

std::optional<std::string> expression_text(const MethodBody& method,
                                           std::span<const Sources> sources, Bci bci, Depth depth) {
  using enum Opcode;
  if (bci == kNoSource || depth.links == kMaxExpressionDepth || depth.indices == kMaxIndexNesting) {
    return std::nullopt;
  }
  const Instruction instruction{method.code.bytecode, bci};
  const Opcode opcode = instruction.opcode();
  const auto base = [&] {
    return expression_text(method, sources, sources[bci].first, {depth.links + 1, depth.indices});
  };
  const auto index = [&] {
    return expression_text(method, sources, sources[bci].second, {depth.links, depth.indices + 1});
  };
  const auto member = [&] { return method.pool.member_ref(instruction.pool_index()); };

  if (is_local_load(opcode)) return local_text(method, instruction, sources[bci].reads_argument);
  if (is_between(opcode, kIconstM1, kIconst5) || opcode == kBipush || opcode == kSipush) {
    return std::to_string(instruction.int_constant());
  }
  if (is_invoke(opcode) && opcode != kInvokedynamic) return method_text(member());
  switch (opcode) {
    case kAconstNull: return "null";
    case kIaload:
    case kAaload:
      return bromo::format("{}[{}]", base().value_or("<array>"), index().value_or("..."));
    case kGetstatic:
      return bromo::format("{}.{}", short_class_name(member().class_name), member().name);
    case kGetfield: {
      const auto object = base();
      return object ? bromo::format("{}.{}", *object, member().name) : std::string{member().name};
    }
    default: return std::nullopt;
  }
}

std::optional<std::string> failed_action(const ConstantPool& pool, Instruction instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode();
  const auto member = [&] { return pool.member_ref(instruction.pool_index()); };
  if (is_array_load(opcode) || is_array_store(opcode)) {
    const ValueKind kind = instruction.value_kind();
    return bromo::format("Cannot {} {} array", is_array_load(opcode) ? "load from" : "store to",
                         kind == ValueKind::kByte ? "byte/boolean" : keyword(kind));
  }
  if (invokes_with_receiver(opcode) && member().name != "<init>") {
    return bromo::format("Cannot invoke \"{}\"", method_text(member()));
  }
  switch (opcode) {
    case kArraylength: return "Cannot read the array length";
    case kAthrow: return "Cannot throw exception";
    case kMonitorenter: return "Cannot enter synchronized block";
    case kMonitorexit: return "Cannot exit synchronized block";
    case kGetfield: return bromo::format("Cannot read field \"{}\"", member().name);
    case kPutfield: return bromo::format("Cannot assign field \"{}\"", member().name);
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> null_pointer_message(const MethodBody& method, Bci bci) {
  auto action = failed_action(method.pool, Instruction{method.code.bytecode, bci});
  if (!action) return std::nullopt;

  Arena arena;
  const std::span<const Sources> sources = SourceFinder{arena, method}.find(bci);
  const Bci source = sources[bci].first;
  const auto expression = expression_text(method, sources, source, {});
  if (!expression) return action;
  const bool is_call = is_invoke(Instruction{method.code.bytecode, source}.opcode());
  return bromo::format("{} because {}\"{}\" is null", *action,
                       is_call ? "the return value of " : "", *expression);
}

}  // namespace bromo::classfile
