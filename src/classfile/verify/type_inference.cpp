// Verification by type inference (JVMS 4.10.2): data flow to a fixed point.
//
// A subroutine is analysed once for each set of live return addresses (Coglio, 2004), so `jsr` and
// `ret` are plain jumps. SlotFlow tells paths apart in the same way, which is why every method
// accepted here has exact reference maps.
#include <algorithm>

#include "classfile/analysis/liveness.h"
#include "classfile/verify/strategies.h"
#include "classfile/verify/type_machine.h"

namespace bromo::classfile {
namespace {

// Bounds the time and memory that deeply nested subroutines can take.
constexpr size_t kMaxContextsPerBlock = 4096;
constexpr size_t kMaxStoredSlots = 64 * kMiB;

bool have_same_return_addresses(std::span<const Type> a, std::span<const Type> b) {
  return std::ranges::equal(a, b, [](Type x, Type y) {
    return x == y ||
           (x.sort() != Type::Sort::kReturnAddress && y.sort() != Type::Sort::kReturnAddress);
  });
}

class TypeInference {
 public:
  TypeInference(Arena& arena, TypeSystem& types, const MethodInfo& method)
      : arena_{arena},
        types_{types},
        verdict_{types.verdict()},
        machine_{arena, types, method},
        code_{machine_.method().code},
        flow_{arena, machine_.method(), ControlFlow::EdgesOnly{}},
        liveness_{arena, flow_},
        contexts_{flow_.make_table<Context*>(arena)},
        caught_types_{arena},
        live_locals_{arena.make_array<Type>(code_.max_locals)} {}

  void run() {
    for (const ExceptionHandler row : code_.handlers) {
      verdict_.move_to(row.handler);
      caught_types_.push_back(machine_.caught_type(row));
    }
    flow_to(Bci{0}, machine_.frame());
    while (pending_count_ > 0) {
      for (const BlockIndex index : flow_.reverse_postorder()) {
        for (Context* context = contexts_[index]; context != nullptr; context = context->next) {
          if (verdict_.has_failed()) return;
          if (!std::exchange(context->is_pending, false)) continue;
          --pending_count_;
          machine_.set_frame(context->types);
          run_block(flow_.blocks()[index]);
        }
      }
    }
  }

 private:
  struct Context {
    TypeFrame types;
    Context* next;
    bool is_pending = false;
  };

  void run_block(const BasicBlock& block) {
    for (const Instruction instruction : flow_.instructions(block)) {
      verdict_.move_to(instruction.bci());
      flow_to_handlers(block);
      machine_.execute(instruction);
      // A constructor may throw after it has initialised its object.
      if (instruction.opcode() == Opcode::kInvokespecial) flow_to_handlers(block);
      if (verdict_.has_failed()) return;
    }
    const Instruction last{code_.bytecode, block.last};
    const TypeFrame frame = machine_.frame();
    if (last.opcode() == Opcode::kRet)
      flow_to(Bci{frame.locals[last.local_index()].payload()}, frame);
    if (falls_through(last.opcode())) flow_to(block.end, frame);
    last.for_each_target([&](Bci target) { flow_to(target, frame); });
  }

  void flow_to_handlers(const BasicBlock& block) {
    if (block.handlers.empty() || thrown_version_ == machine_.locals_version()) return;
    thrown_version_ = machine_.locals_version();
    TypeFrame thrown = machine_.frame();
    Type* caught = caught_types_.data();
    for (const ExceptionHandler row : code_.handlers) {
      thrown.stack = {caught++, 1};
      if (row.covers(block.start)) flow_to(row.handler, thrown);
    }
  }

  void flow_to(Bci target, TypeFrame frame) {
    if (target >= code_.bytecode.size()) verdict_.reject(kFallsOffTheEnd);
    if (frame.stack.size() > code_.max_stack) verdict_.reject(kStackOverflow);
    if (verdict_.has_failed()) return;

    const BlockIndex block = flow_.index_at(target);
    const SlotSet& live = liveness_.live_in(block);
    for (uint32_t i = 0; i < live_locals_.size(); ++i) {
      live_locals_[i] = live.contains(i) ? frame.locals[i] : kTopType;
    }
    frame.locals = live_locals_;
    if (contexts_[block] != nullptr && contexts_[block]->types.stack.size() != frame.stack.size()) {
      verdict_.reject({bromo::format("Inconsistent stack height {} != {}", frame.stack.size(),
                                     contexts_[block]->types.stack.size())},
                      "The paths meet at index {}", target);
      return;
    }

    size_t count = 0;
    for (Context* context = contexts_[block]; context != nullptr;
         context = context->next, ++count) {
      if (!flow_.has_subroutines() ||
          (have_same_return_addresses(context->types.locals, frame.locals) &&
           have_same_return_addresses(context->types.stack, frame.stack))) {
        if (merge_into(context->types, frame)) make_pending(*context);
        return;
      }
    }
    stored_slots_ += frame.locals.size() + frame.stack.size();
    if (count == kMaxContextsPerBlock || stored_slots_ > kMaxStoredSlots) {
      verdict_.reject({"The method is too complex to verify"});
      return;
    }
    const TypeFrame kept{copy_of(frame.locals), copy_of(frame.stack), frame.is_this_uninitialized};
    contexts_[block] = arena_.make<Context>(kept, contexts_[block]);
    make_pending(*contexts_[block]);
  }

  bool merge_into(TypeFrame& known, const TypeFrame& arriving) {
    bool changed = arriving.is_this_uninitialized && !known.is_this_uninitialized;
    known.is_this_uninitialized |= arriving.is_this_uninitialized;
    const auto merge_slot = [&](Type& slot, Type other) {
      const Type merged = types_.merge(slot, other);
      changed |= std::exchange(slot, merged) != merged;
    };
    for (size_t i = 0; i < known.locals.size(); ++i)
      merge_slot(known.locals[i], arriving.locals[i]);
    for (size_t i = 0; i < known.stack.size(); ++i) {
      merge_slot(known.stack[i], arriving.stack[i]);
      if (known.stack[i] == kTopType) verdict_.reject({"Mismatched stack types"});
    }
    return changed;
  }

  void make_pending(Context& context) {
    if (!std::exchange(context.is_pending, true)) ++pending_count_;
  }

  std::span<Type> copy_of(std::span<const Type> slots) {
    const std::span<Type> copy = arena_.make_array<Type>(slots.size());
    std::ranges::copy(slots, copy.begin());
    return copy;
  }

  Arena& arena_;
  TypeSystem& types_;
  Verdict& verdict_;
  TypeMachine machine_;
  const MethodCode& code_;
  ControlFlow flow_;
  Liveness liveness_;
  BlockTable<Context*> contexts_;
  ArenaVector<Type> caught_types_;  // One for each row of the exception table.
  std::span<Type> live_locals_;
  uint32_t thrown_version_ = UINT32_MAX;
  uint32_t pending_count_ = 0;
  size_t stored_slots_ = 0;
};

}  // namespace

void infer_types(Arena& arena, TypeSystem& types, const MethodInfo& method) {
  TypeInference{arena, types, method}.run();
}

}  // namespace bromo::classfile
