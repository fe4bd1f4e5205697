// Checks the encoding and operands of every instruction, reachable or not.
#include "classfile/verify/static_constraints.h"

#include <algorithm>
#include "classfile/bytecode_stream.h"
#include "classfile/descriptor.h"
#include "classfile/version.h"

namespace bromo::classfile {
namespace {

using enum Opcode;

class ConstraintChecker {
 public:
  ConstraintChecker(Arena& arena, const MethodBody& method, Verdict& verdict)
      : pool_{method.pool},
        code_{method.code},
        length_{static_cast<Bci>(code_.bytecode.size())},
        verdict_{verdict},
        starts_{arena, length_},
        jumps_{arena} {}

  SlotSet run() {
    for (Bci bci{}; bci < length_;) {
      verdict_.move_to(bci);
      const Instruction instruction{code_.bytecode, bci};
      if (!check_encoding(bci) || !check_operands(instruction)) return starts_;
      starts_.add(bci);
      bci = instruction.next_bci();
    }
    for (const Bci bci : jumps_) {
      verdict_.move_to(bci);
      Instruction{code_.bytecode, bci}.for_each_target([&](Bci target) {
        if (is_start(target)) return;
        verdict_.reject({bromo::format("Expecting a stackmap frame at branch target {}",
                                       static_cast<int32_t>(target)),
                         "Illegal target of jump or branch"},
                        "No instruction starts at the target");
      });
    }
    for (const ExceptionHandler row : code_.handlers) {
      verdict_.move_to(row.start);
      if (!is_start(row.start) || !is_start(row.handler) ||
          !(is_start(row.end) || row.end == length_)) {
        verdict_.reject_format(
            "Illegal exception table range or handler: it points inside an instruction");
      }
    }
    return starts_;
  }

 private:
  bool is_start(Bci bci) const { return bci < length_ && starts_.contains(bci); }

  bool reject_encoding(Bci bci, const char* reason) {
    return verdict_.reject({"Bad instruction", illegal_instruction_at(bci)}, "{}", reason);
  }

  static std::string illegal_instruction_at(Bci bci) {
    return bromo::format("Illegal instruction found at offset {}", bci);
  }

  bool reject_opcode(Bci bci, const char* reason) {
    return verdict_.reject(
        {bromo::format("Bad instruction: {:x}", code_.bytecode[bci]), illegal_instruction_at(bci)},
        "{}", reason);
  }

  bool fits(Bci bci, uint64_t end) {
    return end <= length_ ||
           verdict_.reject(
               {"Bad instruction",
                bromo::format("Code stops in the middle of instruction  starting at offset {}",
                              bci)},
               "The code ends inside the instruction");
  }

  bool check_encoding(Bci bci) {
    const uint8_t byte = code_.bytecode[bci];
    if (byte >= kOpcodeCount) return reject_opcode(bci, "There is no such opcode");
    const auto opcode = static_cast<Opcode>(byte);
    if (is_switch(opcode)) return check_switch(bci, opcode);
    if (opcode != kWide) return fits(bci, bci + info(opcode).length);

    if (!fits(bci, bci + 2)) return false;
    const Instruction instruction{code_.bytecode, bci};
    const Opcode widened = instruction.opcode();
    if (!is_between(widened, kIload, kAload) && !is_between(widened, kIstore, kAstore) &&
        widened != kIinc && widened != kRet) {
      return reject_encoding(bci, "The opcode has no wide form");
    }
    return fits(bci, instruction.next_bci());
  }

  bool check_switch(Bci bci, Opcode opcode) {
    constexpr int64_t kWord = 4;
    const int64_t operands = align_up(bci + 1, kWord);
    const int64_t header = (opcode == kTableswitch ? 3 : 2) * kWord;
    if (!fits(bci, static_cast<uint64_t>(operands + header))) return false;
    const auto word = [&](int64_t index) -> int64_t {
      return read_s4(code_.bytecode.data() + operands + index * kWord);
    };
    const int64_t words = opcode == kTableswitch ? word(2) - word(1) + 1 : 2 * word(1);
    if (words < (opcode == kTableswitch ? 1 : 0)) {
      return reject_encoding(bci, "The switch has a negative number of cases");
    }
    if (!fits(bci, static_cast<uint64_t>(operands + header + words * kWord))) return false;

    const auto padding = code_.bytecode.subspan(bci + 1, operands - bci - 1);
    if (pool_.major_version() < kJava7 && std::ranges::count(padding, 0) != std::ssize(padding)) {
      return verdict_.reject({"Nonzero padding byte in lookupswitch or tableswitch"});
    }
    const Switch cases{code_.bytecode.data(), bci};
    for (uint32_t i = 1; i < cases.case_count(); ++i) {
      if (cases.case_at(i - 1).key >= cases.case_at(i).key) {
        return verdict_.reject({"Bad lookupswitch instruction", "Unsorted lookup switch"},
                               "The keys are out of order");
      }
    }
    return true;
  }

  bool check_operands(Instruction instruction) {
    const Opcode opcode = instruction.opcode();
    if (is_local_load(opcode)) return check_local(instruction, info(opcode).pushes);
    if (is_local_store(opcode)) return check_local(instruction, info(opcode).pops);
    if (is_invoke(opcode)) return check_invoke(instruction);
    if (is_field_access(opcode)) return check_entry(instruction, Tag::kFieldRef);
    if (is_branch(opcode) || is_switch(opcode)) jumps_.push_back(instruction.bci());
    if ((is_jsr(opcode) || opcode == kRet) && pool_.major_version() >= kJava7) {
      return reject_opcode(instruction.bci(), "The class file version does not allow subroutines");
    }
    switch (opcode) {
      case kIinc:
      case kRet: return check_local(instruction, 1);
      case kLdc:
      case kLdcW:
      case kLdc2W: return check_constant(instruction);
      case kCheckcast:
      case kInstanceof: return check_entry(instruction, Tag::kClass);
      case kNew:
      case kAnewarray:
      case kMultianewarray:
        return check_entry(instruction, Tag::kClass) && check_dimensions(instruction);
      case kNewarray: {
        const ValueKind kind = instruction.element_kind();
        return (kind >= ValueKind::kBoolean && kind <= ValueKind::kLong) ||
               verdict_.reject({"Illegal newarray instruction", "Bad type passed to newarray"});
      }
      default: return true;
    }
  }

  bool check_local(Instruction instruction, uint32_t slots) {
    if (instruction.local_index() + slots <= code_.max_locals) return true;
    const bool loads_pair = slots == 2 && is_local_load(instruction.opcode());
    return verdict_.reject(
        {loads_pair ? "get long/double overflows locals" : "Local variable table overflow",
         "Illegal local variable number"},
        "Local {} is beyond max_locals, which is {}", instruction.local_index() + slots - 1,
        code_.max_locals);
  }

  bool reject_entry(Instruction instruction) {
    const PoolIndex index = instruction.pool_index();
    const std::string_view type = verdict_.file().name();
    if (index == 0 || index >= pool_.size()) {
      return verdict_.reject(
          {bromo::format("Illegal constant pool index {} in class {}", index, type),
           "Illegal constant pool index"});
    }
    return verdict_.reject(
        {bromo::format("Illegal type at constant pool entry {} in class {}", index, type),
         "Illegal type in constant pool"});
  }

  bool check_entry(Instruction instruction, Tag tag) {
    return pool_.tag(instruction.pool_index()) == tag || reject_entry(instruction);
  }

  bool check_constant(Instruction instruction) {
    const PoolIndex index = instruction.pool_index();
    const bool is_too_new = pool_.tag(index) == Tag::kClass && pool_.major_version() < kJava5;
    const uint32_t slots = slot_count(constant_kind(pool_, index));
    return (slots == info(instruction.opcode()).pushes && !is_too_new) || reject_entry(instruction);
  }

  bool check_dimensions(Instruction instruction) {
    const size_t dimensions = pool_.class_name(instruction.pool_index()).find_first_not_of('[');
    switch (instruction.opcode()) {
      case kNew:
        return dimensions == 0 || verdict_.reject({"Illegal new instruction",
                                                   "Illegal creation of multi-dimensional array"},
                                                  "The class is an array class");
      case kAnewarray:
        return dimensions < kMaxArrayDimensions ||
               verdict_.reject({"Illegal anewarray instruction, array has more than 255 dimensions",
                                "Array with too many dimensions"});
      default:
        if (instruction.dimensions() != 0 && instruction.dimensions() <= dimensions) return true;
        return verdict_.reject(
            {dimensions == 0 ? "Illegal constant pool index in multianewarray instruction"
                             : bromo::format("Illegal dimension in multianewarray instruction: {}",
                                             instruction.dimensions()),
             "Illegal dimension argument"},
            "The class has {} dimensions", dimensions);
    }
  }

  bool is_callable(Opcode opcode, Tag tag) const {
    if (opcode == kInvokedynamic) return tag == Tag::kInvokeDynamic;
    if (opcode == kInvokeinterface) return tag == Tag::kInterfaceMethodRef;
    return tag == Tag::kMethodRef || (tag == Tag::kInterfaceMethodRef && opcode != kInvokevirtual &&
                                      pool_.major_version() >= kJava8);
  }

  bool check_invoke(Instruction instruction) {
    const Opcode opcode = instruction.opcode();
    const PoolIndex index = instruction.pool_index();
    if (!is_callable(opcode, pool_.tag(index))) return reject_entry(instruction);
    const auto [callee, descriptor] = pool_.name_and_type(pool_.second_operand(index));
    if (callee[0] == '<' && (opcode != kInvokespecial || callee != "<init>")) {
      return verdict_.reject({"Illegal call to internal method",
                              callee == "<init>" ? "Must call initializers using invokespecial"
                                                 : "Illegal call to internal method"},
                             "The method is {}", callee);
    }
    if (callee[0] == '<' && descriptor.back() != 'V') {
      return verdict_.reject({"Return type must be void in <init> method"});
    }
    if (opcode != kInvokeinterface && opcode != kInvokedynamic) return true;

    const uint8_t third = code_.bytecode[instruction.bci() + 3];
    const uint8_t fourth = code_.bytecode[instruction.bci() + 4];
    if (opcode == kInvokedynamic) {
      return (third | fourth) == 0 ||
             verdict_.reject({"Third and fourth operand bytes of invokedynamic must be zero"});
    }
    if (third != 1 + parameter_slots(descriptor)) {
      return verdict_.reject({"Inconsistent args count operand in invokeinterface"});
    }
    return fourth == 0 || verdict_.reject({"Fourth operand byte of invokeinterface must be zero"});
  }

  const ConstantPool& pool_;
  const MethodCode& code_;
  Bci length_;
  Verdict& verdict_;
  SlotSet starts_;
  ArenaVector<Bci> jumps_;
};

}  // namespace

SlotSet check_static_constraints(Arena& arena, const MethodBody& method, Verdict& verdict) {
  return ConstraintChecker{arena, method, verdict}.run();
}

void check_variable_ranges(const MethodBody& method, const SlotSet& starts, Verdict& verdict) {
  const auto is_boundary = [&](Bci bci) {
    return bci == method.code.bytecode.size() || starts.contains(bci);
  };
  for (const Attribute attribute : method.code.attributes().all()) {
    if (method.pool.utf8(attribute.name) != "LocalVariableTable") continue;
    for (const LocalVariable row : Table<LocalVariable>::at(attribute.body.data())) {
      if (is_boundary(row.start) && is_boundary(row.end)) continue;
      verdict.move_to(row.start);
      verdict.reject_format("Illegal local variable table range: it points inside an instruction");
    }
  }
}

}  // namespace bromo::classfile
