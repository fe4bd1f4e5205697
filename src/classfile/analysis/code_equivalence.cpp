#include "classfile/analysis/code_equivalence.h"

#include <algorithm>

#include "classfile/bytecode_stream.h"

namespace bromo::classfile {
namespace {

bool names_constant(Opcode opcode) {
  using enum Opcode;
  return is_between(opcode, kLdc, kLdc2W) || is_between(opcode, kGetstatic, kNew) ||
         opcode == kAnewarray || opcode == kCheckcast || opcode == kInstanceof ||
         opcode == kMultianewarray;
}

class Comparison {
 public:
  Comparison(const CodeSource& one, const CodeSource& other) : one_{one}, other_{other} {}

  bool same_code() {
    const std::span<const uint8_t> first = one_.code.bytecode;
    const std::span<const uint8_t> second = other_.code.bytecode;
    if (first.size() != second.size()) return false;
    for (const Instruction instruction : BytecodeStream{first}) {
      Bci rest = instruction.bci();
      if (first[rest] != second[rest]) return false;
      if (names_constant(instruction.opcode())) {
        if (!same_constant(instruction.pool_index(), Instruction{second, rest}.pool_index()))
          return false;
        rest += instruction.opcode() == Opcode::kLdc ? 2 : 3;
      }
      if (!std::equal(first.data() + rest, first.data() + instruction.next_bci(),
                      second.data() + rest))
        return false;
    }
    return same_rows(one_.code.handlers, other_.code.handlers,
                     [&](ExceptionHandler a, ExceptionHandler b) {
                       return a.start == b.start && a.end == b.end && a.handler == b.handler &&
                              same_constant(a.catch_type, b.catch_type);
                     });
  }

 private:
  template <typename Row>
  static bool same_rows(Table<Row> first, Table<Row> second, const auto& same) {
    if (first.size() != second.size()) return false;
    auto other = second.begin();
    for (const Row row : first) {
      if (!same(row, *other)) return false;
      ++other;
    }
    return true;
  }

  bool same_constant(PoolIndex a, PoolIndex b) {
    const ConstantPool& first = one_.pool;
    const ConstantPool& second = other_.pool;
    const auto same_first = [&] {
      return same_constant(first.first_operand(a), second.first_operand(b));
    };
    const auto same_second = [&] {
      return same_constant(first.second_operand(a), second.second_operand(b));
    };
    if (first.tag(a) != second.tag(b)) return false;
    switch (first.tag(a)) {
      case Tag::kInvalid: return true;
      case Tag::kUtf8: return first.utf8(a) == second.utf8(b);
      case Tag::kInteger:
      case Tag::kFloat:
        return first.first_operand(a) == second.first_operand(b) &&
               first.second_operand(a) == second.second_operand(b);
      case Tag::kLong: return first.long_value(a) == second.long_value(b);
      case Tag::kDouble:
        return std::bit_cast<uint64_t>(first.double_value(a)) ==
               std::bit_cast<uint64_t>(second.double_value(b));
      case Tag::kFieldRef:
      case Tag::kMethodRef:
      case Tag::kInterfaceMethodRef:
      case Tag::kNameAndType: return same_first() && same_second();
      case Tag::kMethodHandle:
        return first.method_handle(a).kind == second.method_handle(b).kind &&
               same_constant(first.method_handle(a).member, second.method_handle(b).member);
      case Tag::kDynamic:
      case Tag::kInvokeDynamic:
        return same_second() && same_bootstrap(first.first_operand(a), second.first_operand(b));
      default: return same_first();
    }
  }

  // A dynamic constant can be among its own arguments. Deeply nested constants simply count as
  // different.
  bool same_bootstrap(uint16_t a, uint16_t b) {
    constexpr uint32_t kDeepest = 4;
    if (depth_ == kDeepest) return false;
    const BootstrapMethod first = one_.class_attributes.bootstrap_methods(one_.pool)[a];
    const BootstrapMethod second = other_.class_attributes.bootstrap_methods(other_.pool)[b];
    ++depth_;
    const bool is_same = same_constant(first.method_handle, second.method_handle) &&
                         same_rows(first.arguments, second.arguments,
                                   [&](PoolIndex x, PoolIndex y) { return same_constant(x, y); });
    --depth_;
    return is_same;
  }

  const CodeSource& one_;
  const CodeSource& other_;
  uint32_t depth_ = 0;
};

}  // namespace

bool is_equivalent(const CodeSource& one, const CodeSource& other) {
  return Comparison{one, other}.same_code();
}

}  // namespace bromo::classfile
