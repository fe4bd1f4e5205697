// Verification by type checking (JVMS 4.10.1): one pass, in which every jump must fit the frame
// that the stack map declares for its target.
#include <algorithm>

#include "classfile/analysis/handler_index.h"
#include "classfile/verify/stack_map.h"
#include "classfile/verify/strategies.h"

namespace bromo::classfile {
namespace {

class TypeChecker {
 public:
  TypeChecker(Arena& arena, TypeSystem& types, const MethodInfo& method, const SlotSet& starts)
      : types_{types},
        verdict_{types.verdict()},
        machine_{arena, types, method},
        code_{machine_.method().code},
        frames_{read_stack_map(arena, types, machine_.method(),
                               machine_.frame().locals.first(method.argument_slots), starts)},
        index_{arena, code_.handlers},
        handlers_{arena} {}

  void run() {
    for (const ExceptionHandler row : code_.handlers) {
      verdict_.move_to(row.handler);
      handlers_.push_back({row, machine_.caught_type(row)});
    }
    auto next_frame = frames_.begin();
    bool is_fallen_into = true;
    for (const Instruction instruction : BytecodeStream{code_.bytecode}) {
      if (verdict_.has_failed()) return;
      verdict_.move_to(instruction.bci());
      if (next_frame != frames_.end() && next_frame->bci == instruction.bci()) {
        if (is_fallen_into)
          check_fits(machine_.frame(), *next_frame, "Instruction type does not match stack map");
        machine_.set_frame(next_frame->types);
        ++next_frame;
      } else if (!is_fallen_into) {
        verdict_.reject({"Expecting a stack map frame"});
      }
      step(instruction);
      is_fallen_into = falls_through(instruction.opcode());
    }
    if (is_fallen_into) verdict_.reject(kFallsOffTheEnd);
  }

 private:
  struct Handler {
    ExceptionHandler row;
    Type caught;
    uint32_t checked_version = UINT32_MAX;
  };

  void step(Instruction instruction) {
    const Opcode opcode = instruction.opcode();
    if (is_jsr(opcode) || opcode == Opcode::kRet)
      verdict_.reject({"Bad instruction"}, "Stack maps cannot describe subroutines");
    check_handlers(instruction.bci());
    machine_.execute(instruction);
    // A constructor may throw after it has initialised its object.
    if (opcode == Opcode::kInvokespecial) check_handlers(instruction.bci());
    instruction.for_each_target([&](Bci target) {
      check_jump(machine_.frame(), target, "Inconsistent stackmap frames at branch target {}");
    });
  }

  void check_handlers(Bci bci) {
    for (const uint32_t number : index_.covering(bci)) {
      Handler& handler = handlers_[number];
      if (handler.checked_version == machine_.locals_version()) continue;
      handler.checked_version = machine_.locals_version();
      TypeFrame thrown = machine_.frame();
      thrown.stack = {&handler.caught, 1};
      check_jump(thrown, handler.row.handler,
                 "Stack map does not match the one at exception handler {}");
    }
  }

  // `mismatch` is the headline if the frames differ, and may show the target.
  void check_jump(const TypeFrame& from, Bci target, FormatString<Bci> mismatch) {
    const auto frame = std::ranges::lower_bound(frames_, target, {}, &DeclaredFrame::bci);
    if (frame == frames_.end() || frame->bci != target) {
      verdict_.reject({bromo::format("Expecting a stackmap frame at branch target {}", target)});
    } else {
      check_fits(from, *frame, mismatch);
    }
  }

  void check_fits(const TypeFrame& from, const DeclaredFrame& declared,
                  FormatString<Bci> mismatch) {
    if (const auto reason = find_misfit(from, declared.types)) {
      verdict_.reject({bromo::format(mismatch, declared.bci)}, "{}", *reason);
    }
  }

  std::optional<std::string> find_misfit(const TypeFrame& from, const TypeFrame& to) {
    if (from.stack.size() != to.stack.size()) {
      return bromo::format("The stack has {} slots, and the stack map's has {}", from.stack.size(),
                           to.stack.size());
    }
    if (from.is_this_uninitialized && !to.is_this_uninitialized) {
      return "The stack map drops the uninitialized 'this'";
    }
    auto reason = find_misfit(from.locals, to.locals, "locals");
    return reason ? reason : find_misfit(from.stack, to.stack, "stack");
  }

  std::optional<std::string> find_misfit(std::span<const Type> from, std::span<const Type> to,
                                         const char* place) {
    for (size_t i = 0; i < to.size(); ++i) {
      if (types_.is_assignable(from[i], to[i])) continue;
      return bromo::format(
          "Type {0} (current frame, {1}[{2}]) is not assignable to {3} (stack map, {1}[{2}])",
          types_.describe(from[i]), place, i, types_.describe(to[i]));
    }
    return std::nullopt;
  }

  TypeSystem& types_;
  Verdict& verdict_;
  TypeMachine machine_;
  const MethodCode& code_;
  std::span<const DeclaredFrame> frames_;
  HandlerIndex index_;
  ArenaVector<Handler> handlers_;
};

}  // namespace

void check_types(Arena& arena, TypeSystem& types, const MethodInfo& method, const SlotSet& starts) {
  TypeChecker{arena, types, method, starts}.run();
}

}  // namespace bromo::classfile
