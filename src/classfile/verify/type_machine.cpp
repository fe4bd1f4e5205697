// The type rule of each instruction.
//
// Invariant: a slot that holds a long or double is followed by kSecondHalfType.
#include "classfile/verify/type_machine.h"

#include <algorithm>

#include "classfile/analysis/stack_shuffle.h"

namespace bromo::classfile {
namespace {

using enum Opcode;
using Sort = Type::Sort;

constexpr std::string_view kAnyElement = "BCDFIJSZL[";

constexpr std::string_view kBadOperand = "Bad type on operand stack";
constexpr Headline kNoReference{kBadOperand, "Expecting to find object/array on stack"};
constexpr Headline kStackUnderflow{"Operand stack underflow",
                                   "Unable to pop operand off an empty stack"};
constexpr Headline kBadReceiver{kBadOperand, "Incompatible object argument for function call"};
constexpr std::string_view kWrongReturn = "Wrong return type in function";
constexpr std::string_view kWrongConstructor = "Call to wrong initialization method";

// The operands and result of an instruction on primitives, as descriptor letters: "JI>J".
std::string_view primitive_rule(Opcode opcode) {
  const auto pick = [&](Opcode first, std::initializer_list<std::string_view> cycle) {
    return cycle.begin()[static_cast<size_t>(raw(opcode) - raw(first)) % cycle.size()];
  };
  if (opcode <= kIconst5 || opcode == kBipush || opcode == kSipush) return ">I";
  if (opcode <= kDconst1) return pick(kLconst0, {">J", ">J", ">F", ">F", ">F", ">D", ">D"});
  if (opcode <= kDrem) return pick(kIadd, {"II>I", "JJ>J", "FF>F", "DD>D"});
  if (opcode <= kDneg) return pick(kIneg, {"I>I", "J>J", "F>F", "D>D"});
  if (opcode <= kLushr) return pick(kIshl, {"II>I", "JI>J"});
  if (opcode <= kLxor) return pick(kIand, {"II>I", "JJ>J"});
  if (opcode <= kI2s) {
    return pick(kI2l, {"I>J", "I>F", "I>D", "J>I", "J>F", "J>D", "F>I", "F>J", "F>D", "D>I", "D>J",
                       "D>F", "I>I", "I>I", "I>I"});
  }
  if (opcode <= kDcmpg) return pick(kLcmp, {"JJ>I", "FF>I", "FF>I", "DD>I", "DD>I"});
  return is_between(opcode, kIfIcmpeq, kIfIcmple) ? "II>" : "I>";
}

bool has_primitive_rule(Opcode opcode) {
  return is_between(opcode, kIconstM1, kSipush) || is_switch(opcode) ||
         (is_between(opcode, kIadd, kIfIcmple) && opcode != kIinc);
}

std::string_view element_letters(ValueKind kind) {
  if (kind == ValueKind::kReference) return "L[";
  if (kind == ValueKind::kByte) return "BZ";
  return kAnyElement.substr(kAnyElement.find(descriptor_letter(kind)), 1);
}

std::string_view primitive_array_name(ValueKind element) {
  constexpr std::string_view kNames = "[B[C[D[F[I[J[S[Z";
  return kNames.substr(kNames.find(descriptor_letter(element)) - 1, 2);
}

}  // namespace

TypeMachine::TypeMachine(Arena& arena, TypeSystem& types, const MethodInfo& method)
    : types_{types},
      verdict_{types.verdict()},
      body_{types.file().body(method)},
      locals_{arena.make_array<Type>(body_.code.max_locals)},
      stack_{arena.make_array<Type>(body_.code.max_stack)} {
  uint32_t local = 0;
  if (!body_.is_static) {
    is_this_uninitialized_ =
        body_.pool.utf8(method.name) == "<init>" && types.current() != types.object();
    locals_[local++] = is_this_uninitialized_ ? kUninitializedThisType : types.current();
  }
  const Signature& signature = types.of_method_descriptor(method.descriptor);
  result_ = signature.result;
  for (const Type parameter : signature.parameters) {
    locals_[local++] = parameter;
    if (parameter.is_two_slots()) locals_[local++] = kSecondHalfType;
  }
}

void TypeMachine::set_frame(const TypeFrame& frame) {
  std::fill(std::ranges::copy(frame.locals, locals_.begin()).out, locals_.end(), kTopType);
  std::ranges::copy(frame.stack, stack_.begin());
  depth_ = static_cast<uint32_t>(frame.stack.size());
  is_this_uninitialized_ = frame.is_this_uninitialized;
  ++locals_version_;
}

Type TypeMachine::caught_type(const ExceptionHandler& handler) {
  const Type throwable = types_.named("java/lang/Throwable");
  if (handler.catch_type == 0) return throwable;
  const Type caught = types_.of_class_entry(handler.catch_type);
  if (!types_.is_assignable(caught, throwable)) {
    verdict_.reject(
        {bromo::format("Catch type is not a subclass of Throwable in exception handler {}",
                       handler.handler),
         "catch_type not a subclass of Throwable"},
        "The type is {}", types_.describe(caught));
  }
  return caught;
}

void TypeMachine::execute(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  if (is_local_load(opcode)) {
    load_local(instruction);
  } else if (is_invoke(opcode)) {
    invoke(opcode, instruction.pool_index());
  } else if (is_local_store(opcode)) {
    store_local(instruction);
  } else if (is_field_access(opcode)) {
    access_field(opcode, instruction.pool_index());
  } else if (has_primitive_rule(opcode)) {
    compute(opcode);
  } else if (is_stack_shuffle(opcode)) {
    shuffle(opcode);
  } else if (is_return(opcode)) {
    return_from_method(opcode);
  } else if (is_array_load(opcode) || is_array_store(opcode)) {
    access_array(instruction);
  } else {
    execute_other(instruction);
  }
}

void TypeMachine::push(Type type) {
  if (depth_ + (type.is_two_slots() ? 2 : 1) > stack_.size()) {
    verdict_.reject(kStackOverflow);
    return;
  }
  stack_[depth_++] = type;
  if (type.is_two_slots()) stack_[depth_++] = kSecondHalfType;
}

Type TypeMachine::pop_slot() {
  if (depth_ > 0) return stack_[--depth_];
  verdict_.reject(kStackUnderflow);
  return kTopType;
}

Type TypeMachine::pop(Type expected) { return pop(expected, kNoReference); }

Type TypeMachine::pop(Type expected, Headline mismatch) {
  Type found = pop_slot();
  if (found == kSecondHalfType) found = pop_slot();
  if (types_.is_assignable(found, expected)) return found;
  const std::string wanted = types_.describe(expected);
  if (!expected.is_reference()) {
    reject_operand({kBadOperand, bromo::format("Expecting to find {} on stack", wanted)}, found,
                   wanted);
  } else {
    reject_operand(found.is_initialized_reference() ? mismatch : kNoReference, found, wanted);
  }
  return found;
}

Type TypeMachine::pop_reference() {
  const Type found = pop_slot();
  if (!found.is_reference()) reject_operand(kNoReference, found, "a reference");
  return found;
}

// Returns the null type in place of a bad operand.
Type TypeMachine::pop_array(Opcode opcode, std::string_view element_letters) {
  const Type found = pop_slot();
  if (types_.is_array_of(found, element_letters)) return found;
  const ValueKind element = kind_of_descriptor(element_letters[0]);
  const std::string wanted =
      element_letters == kAnyElement ? "array" : bromo::format("array of {}s", keyword(element));
  const std::string place = found.is_reference() ? bromo::format(" in {}", name(opcode)) : "";
  reject_operand({bromo::format("{}{}", kBadOperand, place),
                  bromo::format("Expecting to find {} on stack", wanted)},
                 found, "an " + wanted);
  return kNullType;
}

void TypeMachine::reject_operand(Headline headline, Type found, std::string_view expected) {
  verdict_.reject(headline, "Type {} is not assignable to {}", types_.describe(found), expected);
}

void TypeMachine::reject_local(Instruction instruction, Type found, uint32_t slots) {
  const uint32_t index = instruction.local_index();
  std::string inferred = bromo::format("Register {} contains wrong type", index);
  if (slots == 2) {
    inferred = bromo::format("Register pair {}/{} contains wrong type", index, index + 1);
  } else if (found == kTopType) {
    inferred = bromo::format("Accessing value from uninitialized register {}", index);
  }
  verdict_.reject({"Bad local variable type", inferred}, "Local {} holds {}", index,
                  types_.describe(found));
}

void TypeMachine::replace_everywhere(Type old_type, Type new_type) {
  std::ranges::replace(stack_.first(depth_), old_type, new_type);
  for (Type& local : locals_) {
    if (local != old_type) continue;
    local = new_type;
    ++locals_version_;
  }
}

void TypeMachine::load_local(Instruction instruction) {
  const Type found = locals_[instruction.local_index()];
  const ValueKind kind = instruction.value_kind();
  if (kind == ValueKind::kReference ? !found.is_reference() : found != Type::of(kind)) {
    reject_local(instruction, found, slot_count(kind));
  }
  push(found);
}

void TypeMachine::store_local(Instruction instruction) {
  const ValueKind kind = instruction.value_kind();
  const Type value = kind == ValueKind::kReference ? pop_slot() : pop(Type::of(kind));
  if (kind == ValueKind::kReference && !value.is_reference() &&
      value.sort() != Sort::kReturnAddress) {
    reject_operand(kNoReference, value, "a reference");
  }
  const uint32_t index = instruction.local_index();
  if (index > 0 && locals_[index - 1].is_two_slots()) locals_[index - 1] = kTopType;
  locals_[index] = value;
  if (slot_count(kind) == 2) locals_[index + 1] = kSecondHalfType;
  ++locals_version_;
}

void TypeMachine::access_array(Instruction instruction) {
  const ValueKind kind = instruction.value_kind();
  const bool is_reference = kind == ValueKind::kReference;
  const bool is_store = is_array_store(instruction.opcode());
  if (is_store) pop(is_reference ? types_.object() : Type::of(kind));
  pop(kIntType);
  const Type array = pop_array(instruction.opcode(), element_letters(kind));
  if (!is_store) push(is_reference ? types_.element_of(array) : Type::of(kind));
}

void TypeMachine::shuffle(Opcode opcode) {
  const uint32_t touched = info(opcode).pops;
  const uint32_t pushes = info(opcode).pushes;
  if (touched > depth_) {
    verdict_.reject(kStackUnderflow);
    return;
  }
  // The slots fall into two groups that move as wholes: the top `moved`, and the rest.
  const uint32_t moved = opcode == kSwap ? 1 : pushes > touched ? pushes - touched : touched;
  const std::span<Type> operands = stack_.subspan(depth_ - touched, touched);
  if (operands[0] == kSecondHalfType || operands[touched - moved] == kSecondHalfType ||
      std::ranges::find(operands, kTopType) != operands.end()) {
    verdict_.reject({kBadOperand, "Attempt to split long or double on the stack"},
                    "It would split a long or double, or move an unusable value");
  }
  if (depth_ - touched + pushes > stack_.size()) {
    verdict_.reject(kStackOverflow);
    return;
  }
  shuffle_stack(opcode, stack_.data() + depth_);
  depth_ = depth_ - touched + pushes;
}

void TypeMachine::compute(Opcode opcode) {
  const std::string_view rule = primitive_rule(opcode);
  const size_t arrow = rule.size() - (rule.back() == '>' ? 1 : 2);
  for (size_t i = arrow; i-- > 0;) pop(Type::of(kind_of_descriptor(rule[i])));
  if (rule.back() != '>') push(Type::of(kind_of_descriptor(rule.back())));
}

void TypeMachine::load_constant(PoolIndex index) {
  const ConstantPool& pool = body_.pool;
  switch (pool.tag(index)) {
    case Tag::kString: return push(types_.named("java/lang/String"));
    case Tag::kClass: return push(types_.named("java/lang/Class"));
    case Tag::kMethodHandle: return push(types_.named("java/lang/invoke/MethodHandle"));
    case Tag::kMethodType: return push(types_.named("java/lang/invoke/MethodType"));
    case Tag::kDynamic:
      return push(types_.of_field_descriptor(pool.second_operand(pool.second_operand(index))));
    default: return push(Type::of(constant_kind(pool, index)));
  }
}

void TypeMachine::return_from_method(Opcode opcode) {
  constexpr Sort kSorts[] = {Sort::kInt,    Sort::kLong,  Sort::kFloat,
                             Sort::kDouble, Sort::kNamed, Sort::kTop};
  const Sort returned = kSorts[raw(opcode) - raw(kIreturn)];
  constexpr Headline kBadResult{"Bad return type", kWrongReturn};
  if (result_.sort() != returned) {
    Headline headline = kBadResult;
    if (opcode == kReturn) headline.checked = "Method expects a return value";
    if (result_ == kTopType) headline.checked = "Method does not expect a return value";
    verdict_.reject(headline);
  } else if (opcode != kReturn) {
    pop(result_, kBadResult);
  } else if (is_this_uninitialized_) {
    verdict_.reject({"Constructor must call super() or this() before return",
                     "Constructor must call super() or this()"});
  }
}

void TypeMachine::access_field(Opcode opcode, PoolIndex index) {
  const ConstantPool& pool = body_.pool;
  const Type holder = types_.of_class_entry(pool.first_operand(index));
  const PoolIndex name_and_type = pool.second_operand(index);
  const Type value = types_.of_field_descriptor(pool.second_operand(name_and_type));

  const bool is_write = opcode == kPutfield || opcode == kPutstatic;
  if (is_write) pop(value, {kBadOperand, "Bad type in putfield/putstatic"});
  if (opcode == kGetfield || opcode == kPutfield) {
    const NameAndType field = pool.name_and_type(name_and_type);
    // A constructor may set its own class's fields before it calls another constructor.
    if (is_write && depth_ > 0 && stack_[depth_ - 1] == kUninitializedThisType &&
        holder == types_.current() && declares_field(field)) {
      pop_slot();
    } else {
      const Headline bad_holder{is_write ? "Bad type on operand stack in putfield" : kBadOperand,
                                "Incompatible type for getting or setting field"};
      check_protected(opcode, holder, field, pop(holder, bad_holder));
    }
  }
  if (!is_write) push(value);
}

bool TypeMachine::declares_field(NameAndType field) const {
  return std::ranges::any_of(types_.file().fields, [&](const FieldInfo& own) {
    return body_.pool.utf8(own.name) == field.name &&
           body_.pool.utf8(own.descriptor) == field.descriptor;
  });
}

void TypeMachine::check_protected(Opcode opcode, Type holder, NameAndType member, Type receiver) {
  if (types_.passes_protected_check(holder, member, receiver)) return;
  const std::string what =
      opcode == kInvokespecial ? "<init> method" : bromo::format("data in {}", name(opcode));
  verdict_.reject({"Bad access to protected " + what, "Bad access to protected data"},
                  "{}.{} is reached through {}", types_.name(holder), member.name,
                  types_.describe(receiver));
}

void TypeMachine::invoke(Opcode opcode, PoolIndex index) {
  const ConstantPool& pool = body_.pool;
  const PoolIndex name_and_type = pool.second_operand(index);
  const Signature& signature = types_.of_method_descriptor(pool.second_operand(name_and_type));
  for (size_t i = signature.parameters.size(); i-- > 0;) {
    pop(signature.parameters[i], {kBadOperand, "Incompatible argument to function"});
  }

  if (invokes_with_receiver(opcode)) {
    const Type holder = types_.of_class_entry(pool.first_operand(index));
    const NameAndType callee = pool.name_and_type(name_and_type);
    if (callee.name[0] == '<') {
      invoke_constructor(holder, callee);
    } else if (opcode == kInvokespecial) {
      check_invokespecial_holder(holder);
      pop(types_.current(), kBadReceiver);
    } else if (opcode == kInvokevirtual) {
      check_protected(opcode, holder, callee, pop(holder, kBadReceiver));
    } else {
      pop(holder, kBadReceiver);
    }
  }
  if (signature.result != kTopType) push(signature.result);
}

void TypeMachine::check_invokespecial_holder(Type holder) {
  if (holder == types_.current()) return;
  for (const PoolIndex interface : types_.file().interfaces()) {
    if (holder == types_.of_class_entry(interface)) return;
  }
  const PoolIndex super_class = types_.file().super_class;
  if (super_class != 0 && holder == types_.of_class_entry(super_class)) return;
  const auto reject = [&](const char* fault) {
    verdict_.reject({bromo::format("Bad invokespecial instruction: {}.", fault),
                     "Illegal use of nonvirtual function call"},
                    "{} is neither a superclass nor a direct superinterface",
                    types_.describe(holder));
  };
  if (!types_.is_assignable(types_.current(), holder)) {
    reject("current class isn't assignable to reference class");
  } else if (types_.is_interface(holder)) {
    reject("interface method to invoke is not in a direct superinterface");
  }
}

void TypeMachine::invoke_constructor(Type holder, NameAndType constructor) {
  const Type receiver = pop_slot();
  if (receiver == kUninitializedThisType) {
    const PoolIndex super_class = types_.file().super_class;
    if (holder != types_.current() &&
        (super_class == 0 || holder != types_.of_class_entry(super_class))) {
      verdict_.reject({"Bad <init> method call", kWrongConstructor},
                      "{} is not this class or its superclass", types_.describe(holder));
    }
    replace_everywhere(receiver, types_.current());
    is_this_uninitialized_ = false;
  } else if (receiver.sort() == Sort::kUninitialized) {
    const Instruction allocation{body_.code.bytecode, Bci{receiver.payload()}};
    if (holder != types_.of_class_entry(allocation.pool_index())) {
      verdict_.reject({"Call to wrong <init> method", kWrongConstructor});
    }
    check_protected(kInvokespecial, holder, constructor, holder);
    replace_everywhere(receiver, holder);
  } else {
    reject_operand({"Bad operand type when invoking <init>",
                    "Expecting to find uninitialized object on stack"},
                   receiver, "an uninitialized object");
  }
}

// An object from an earlier run of the same `new` would be mistaken for the new one.
void TypeMachine::allocate(Instruction instruction) {
  const Type fresh{Sort::kUninitialized, instruction.bci()};
  if (std::ranges::count(stack_.first(depth_), fresh) != 0) {
    verdict_.reject({"Uninitialized object exists on backwards branch"},
                    "The stack still holds an uninitialized object from this instruction");
  }
  replace_everywhere(fresh, kTopType);
  push(fresh);
}

void TypeMachine::execute_other(Instruction instruction) {
  const auto named_class = [&] { return types_.of_class_entry(instruction.pool_index()); };
  switch (instruction.opcode()) {
    case kAconstNull: return push(kNullType);
    case kLdc:
    case kLdcW:
    case kLdc2W: return load_constant(instruction.pool_index());
    case kIinc:
    case kRet: {
      const Type found = locals_[instruction.local_index()];
      if (found.sort() != (instruction.opcode() == kIinc ? Sort::kInt : Sort::kReturnAddress)) {
        reject_local(instruction, found, 1);
      }
      return;
    }
    case kIfAcmpeq:
    case kIfAcmpne: pop_reference(); [[fallthrough]];
    case kIfnull:
    case kIfnonnull:
    case kMonitorenter:
    case kMonitorexit: pop_reference(); return;
    case kJsr:
    case kJsrW: return push(Type{Sort::kReturnAddress, instruction.next_bci()});
    case kNew: return allocate(instruction);
    case kNewarray:
      pop(kIntType);
      return push(types_.named(primitive_array_name(instruction.element_kind())));
    case kAnewarray: pop(kIntType); return push(types_.array_of(named_class()));
    case kMultianewarray:
      for (uint32_t i = 0; i < instruction.dimensions(); ++i) pop(kIntType);
      return push(named_class());
    case kArraylength: pop_array(kArraylength, kAnyElement); return push(kIntType);
    case kAthrow:
      pop(types_.named("java/lang/Throwable"), {kBadOperand, "Can only throw Throwable objects"});
      return;
    case kCheckcast: pop(types_.object()); return push(named_class());
    case kInstanceof: pop(types_.object()); return push(kIntType);
    case kNop:
    case kGoto:
    case kGotoW: return;
    default: BROMO_UNREACHABLE();
  }
}

}  // namespace bromo::classfile
