// Expands the table's differences into whole frames. Frames with the same locals share them.
#include "classfile/verify/stack_map.h"

#include <algorithm>

#include "classfile/verify/stack_map_format.h"

namespace bromo::classfile {
namespace {

using Sort = Type::Sort;

class StackMapReader {
 public:
  StackMapReader(Arena& arena, TypeSystem& types, const MethodBody& method, const SlotSet& starts,
                 std::span<const uint8_t> table)
      : arena_{arena},
        types_{types},
        verdict_{types.verdict()},
        method_{method},
        starts_{starts},
        reader_{table},
        scratch_{arena} {}

  std::span<const DeclaredFrame> read(std::span<const Type> arguments) {
    locals_ = read_locals(arguments, 0);
    const std::span<DeclaredFrame> frames = arena_.make_array<DeclaredFrame>(reader_.u2());
    Bci earliest{};
    for (DeclaredFrame& frame : frames) {
      frame = read_frame(earliest);
      if (!is_start(frame.bci)) {
        verdict_.reject({"StackMapTable error: bad offset"},
                        "No instruction starts at the frame's index");
      }
      if (verdict_.has_failed()) return {};
      earliest = frame.bci + 1;
    }
    if (!frames.empty() && !reader_.is_exactly_consumed()) reject_size();
    return frames;
  }

 private:
  DeclaredFrame read_frame(Bci earliest) {
    const uint8_t type = reader_.u1();
    const Bci bci = earliest + read_offset_delta(reader_, type);
    verdict_.move_to(bci);
    if (reader_.is_truncated()) reject_size();
    std::span<Type> stack;
    if (type == kFullFrame) {
      locals_ = read_locals({}, reader_.u2());
      stack = read_stack(reader_.u2());
    } else if (type > kSameExtended) {
      locals_ = read_locals(locals_, type - kSameExtended);
    } else if (type > kOneStackItemExtended) {
      chop(kSameExtended - type);
    } else if (type == kOneStackItemExtended || (type >= kOneStackItem && type < kReservedFrame)) {
      stack = read_stack(1);
    } else if (type >= kReservedFrame) {
      verdict_.reject_stack_map("StackMapTable format error: reserved frame type");
    }
    const bool is_this_uninitialized = std::ranges::count(locals_, kUninitializedThisType) != 0;
    return {bci, {locals_, stack, is_this_uninitialized}};
  }

  void reject_size() {
    verdict_.reject_stack_map("StackMapTable format error: wrong attribute size");
  }

  bool is_start(Bci bci) const {
    return bci < method_.code.bytecode.size() && starts_.contains(bci);
  }

  bool is_from_no_new(Type type) const {
    return type.sort() == Sort::kUninitialized &&
           !(is_start(Bci{type.payload()}) &&
             method_.code.bytecode[type.payload()] == raw(Opcode::kNew));
  }

  void chop(uint32_t count) {
    for (; count > 0 && !locals_.empty(); --count) {
      locals_ = locals_.first(locals_.size() - (locals_.back() == kSecondHalfType ? 2 : 1));
    }
    if (count > 0) verdict_.reject_format("StackMapTable format error: bad chop");
  }

  std::span<Type> read_locals(std::span<const Type> kept, uint32_t count) {
    return read_types(kept, count, method_.code.max_locals);
  }
  std::span<Type> read_stack(uint32_t count) {
    return read_types({}, count, method_.code.max_stack);
  }

  // Which fault comes first decides whether a class of Java 6 may still be verified by inference.
  // As on HotSpot, a list is decoded to its end before it is checked against the method.
  std::span<Type> read_types(std::span<const Type> prefix, uint32_t count, size_t most_slots) {
    scratch_.assign(prefix.begin(), prefix.end());
    for (; count > 0 && !reader_.is_truncated(); --count) {
      scratch_.push_back(read_type());
      if (scratch_.back().is_two_slots()) scratch_.push_back(kSecondHalfType);
    }
    if (reader_.is_truncated()) reject_size();
    if (std::ranges::any_of(scratch_, [&](Type type) { return is_from_no_new(type); })) {
      verdict_.reject_format("StackMapTable format error: bad offset for Uninitialized");
    } else if (scratch_.size() > most_slots) {
      verdict_.reject_format("StackMapTable format error: bad type array size");
    }
    const std::span<Type> kept = arena_.make_array<Type>(scratch_.size());
    std::ranges::copy(scratch_, kept.begin());
    return kept;
  }

  Type read_type() {
    constexpr Sort kSortsByTag[] = {Sort::kTop,
                                    Sort::kInt,
                                    Sort::kFloat,
                                    Sort::kDouble,
                                    Sort::kLong,
                                    Sort::kNull,
                                    Sort::kUninitializedThis,
                                    Sort::kNamed,
                                    Sort::kUninitialized};
    const uint8_t tag = reader_.u1();
    if (tag < std::size(kSortsByTag)) {
      const Sort sort = kSortsByTag[tag];
      if (sort != Sort::kNamed && sort != Sort::kUninitialized) return Type{sort};
      const uint16_t operand = reader_.u2();
      if (sort == Sort::kNamed && method_.pool.tag(PoolIndex{operand}) == Tag::kClass) {
        return types_.of_class_entry(PoolIndex{operand});
      }
      if (sort == Sort::kUninitialized) return Type{sort, operand};
    }
    verdict_.reject_stack_map("StackMapTable format error: bad verification type");
    return kTopType;
  }

  Arena& arena_;
  TypeSystem& types_;
  Verdict& verdict_;
  const MethodBody& method_;
  const SlotSet& starts_;
  ByteReader reader_;
  ArenaVector<Type> scratch_;
  std::span<Type> locals_;
};

}  // namespace

std::span<const DeclaredFrame> read_stack_map(Arena& arena, TypeSystem& types,
                                              const MethodBody& method,
                                              std::span<const Type> arguments,
                                              const SlotSet& starts) {
  const auto table = method.code.attributes().find(method.pool, "StackMapTable");
  if (!table || table->empty()) return {};
  return StackMapReader{arena, types, method, starts, *table}.read(arguments);
}

}  // namespace bromo::classfile
