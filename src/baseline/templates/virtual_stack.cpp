#include "baseline/templates/virtual_stack.h"

#include <algorithm>
#include <bit>

namespace bromo::baseline {

using enum Size;
using In = VirtualStack::Value::In;

namespace {

constexpr RegisterSet mask_of(Register reg) { return RegisterSet{1} << raw(reg); }
constexpr RegisterSet mask_of(FloatRegister reg) {
  return RegisterSet{1} << (kRegistersPerBank + raw(reg));
}

RegisterSet mask_of(const VirtualStack::Value& value) {
  if (value.in == In::kRegister) return mask_of(Register{value.number});
  return value.in == In::kFloatRegister ? mask_of(FloatRegister{value.number}) : 0;
}

// The other general registers have fixed uses in the templates.
constexpr RegisterSet kGeneralPool = [] {
  RegisterSet pool = mask_of(kResultRegister);
  for (const Register argument : kArgumentRegisters) pool |= mask_of(argument);
  return pool;
}();
constexpr RegisterSet kFloatPool = RegisterSet{0xff} << kRegistersPerBank;
static_assert((kFloatPool & mask_of(kFloatScratch)) == 0);

constexpr Size slot_size(ValueKind kind) { return slot_count(kind) == 1 ? k32 : k64; }

uint64_t bit_of_local(int64_t local) { return local >= 0 && local < 64 ? uint64_t{1} << local : 0; }

}  // namespace

void VirtualStack::reset(uint32_t depth, uint64_t not_null_locals) {
  depth_ = 0;
  push_stored(depth);
  not_null_locals_ = not_null_locals;
  held_ = busy_ = 0;
}

// --- Registers

uint8_t VirtualStack::allocate(RegisterSet pool) {
  // The deepest values are the last to be needed.
  for (uint32_t slot = 0; (pool & ~(held_ | busy_)) == 0; ++slot) {
    BROMO_ASSERT(slot < depth_);
    if ((mask_of(values_[slot]) & pool & ~busy_) != 0) send_home(values_[slot]);
  }
  const int bit = std::countr_zero(pool & ~(held_ | busy_));
  busy_ |= RegisterSet{1} << bit;
  return bit % kRegistersPerBank;
}

Register VirtualStack::temporary() { return Register{allocate(kGeneralPool)}; }
FloatRegister VirtualStack::float_temporary() { return FloatRegister{allocate(kFloatPool)}; }

void VirtualStack::reserve(Register reg) {
  busy_ |= mask_of(reg);
  for (uint32_t slot = 0; (held_ & mask_of(reg)) != 0; ++slot) {
    if (mask_of(values_[slot]) == mask_of(reg)) send_home(values_[slot]);
  }
}

void VirtualStack::release(const Value& value) { held_ &= ~mask_of(value); }

// --- Reading

Memory VirtualStack::memory_of(const Value& value) const {
  return value.in == In::kLocal ? frame_slot(value.local)
                                : home(static_cast<uint32_t>(&value - values_.data()));
}

void VirtualStack::fetch(Register to, const Value& value, ValueKind kind) {
  const Size size = slot_size(kind);
  switch (value.in) {
    case In::kHome:
    case In::kLocal: return masm_.move(size, to, memory_of(value));
    case In::kRegister:
      if (Register{value.number} == to && value.kind != ValueKind::kVoid) return;
      return masm_.move(size, to, Register{value.number});
    case In::kFloatRegister: return masm_.float_to_bits(size, to, FloatRegister{value.number});
    case In::kConstant: return masm_.move(size, to, value.bits);
    case In::kNowhere: return;
  }
}

void VirtualStack::take_register(Value& value, ValueKind kind) {
  const Register reg = value.in == In::kRegister ? Register{value.number} : temporary();
  fetch(reg, value, kind);
  release(value);
  value.in = In::kRegister;
  value.kind = kind;
  value.number = raw(reg);
  held_ |= mask_of(reg);
  busy_ |= mask_of(reg);
}

Register VirtualStack::load(ValueKind kind, uint32_t above) {
  Value& value = at(kind, above);
  take_register(value, kind);
  return Register{value.number};
}

FloatRegister VirtualStack::load_float(ValueKind kind, uint32_t above) {
  Value& value = at(kind, above);
  if (value.in != In::kFloatRegister) {
    const FloatRegister reg = float_temporary();
    if (value.in == In::kHome || value.in == In::kLocal) {
      masm_.move_float(precision_of(kind), reg, memory_of(value));
    } else if (value.in == In::kRegister) {
      masm_.bits_to_float(slot_size(kind), reg, Register{value.number});
    } else {
      fetch(kScratch, value, kind);
      masm_.bits_to_float(slot_size(kind), reg, kScratch);
    }
    release(value);
    value.in = In::kFloatRegister;
    value.kind = kind;
    value.number = raw(reg);
    held_ |= mask_of(reg);
  }
  busy_ |= mask_of(value);
  return FloatRegister{value.number};
}

Source VirtualStack::source(ValueKind kind, uint32_t above) {
  const Value& value = at(kind, above);
  if (value.in == In::kHome || value.in == In::kLocal) return memory_of(value);
  return storable(kind, above);
}

Source VirtualStack::storable(ValueKind kind, uint32_t above) {
  const Value& value = at(kind, above);
  if (value.in == In::kConstant && fits_int32(value.bits)) return Immediate{value.bits};
  return load(kind, above);
}

FloatOperand VirtualStack::float_source(ValueKind kind, uint32_t above) {
  const Value& value = at(kind, above);
  if (value.in == In::kHome || value.in == In::kLocal) return memory_of(value);
  return load_float(kind, above);
}

void VirtualStack::copy_to(Register to, ValueKind kind, uint32_t above) {
  fetch(to, at(kind, above), kind);
}

bool VirtualStack::is_not_null(uint32_t above) {
  const Value& value = at(ValueKind::kReference, above);
  return value.is_not_null || (not_null_locals_ & bit_of_local(value.local)) != 0;
}

void VirtualStack::set_not_null(uint32_t above) {
  Value& value = at(ValueKind::kReference, above);
  value.is_not_null = true;
  not_null_locals_ |= bit_of_local(value.local);
}

// --- Changing

void VirtualStack::drop(uint32_t slots) {
  for (; slots != 0; --slots) release(values_[--depth_]);
}

void VirtualStack::push(const Value& value) {
  held_ |= mask_of(value);
  values_[depth_++] = value;
  if (slot_count(value.kind) == 2) values_[depth_++] = {.in = In::kNowhere};
}

void VirtualStack::push(ValueKind kind, Register reg) {
  push({.in = In::kRegister, .kind = kind, .is_stored = false, .number = raw(reg)});
}

void VirtualStack::push(ValueKind kind, FloatRegister reg) {
  push({.in = In::kFloatRegister, .kind = kind, .is_stored = false, .number = raw(reg)});
}

void VirtualStack::push_constant(ValueKind kind, int64_t bits) {
  push({.in = In::kConstant, .kind = kind, .is_stored = false, .bits = bits});
}

void VirtualStack::push_local(ValueKind kind, uint32_t local) {
  push({.in = In::kLocal, .kind = kind, .is_stored = false, .local = static_cast<int32_t>(local)});
}

void VirtualStack::push_stored(uint32_t slots) {
  for (; slots != 0; --slots) values_[depth_++] = {};
}

void VirtualStack::pop_to(ValueKind kind, Memory destination) {
  const Value& value = at(kind, 0);
  if (value.in == In::kHome) load(kind);
  store(value, destination);
  drop(slot_count(kind));
}

void VirtualStack::detach_local(uint32_t local, bool is_not_null) {
  for (Value& value : std::span{values_.data(), depth_}) {
    if (value.local != static_cast<int32_t>(local)) continue;
    if (value.in == In::kLocal) send_home(value);
    value.local = Value::kNoLocal;
  }
  not_null_locals_ &= ~bit_of_local(local);
  if (is_not_null) not_null_locals_ |= bit_of_local(local);
}

// The same value, in no register that another slot has.
VirtualStack::Value VirtualStack::copy_of(const Value& value) {
  Value copy = value;
  copy.is_stored = value.in == In::kNowhere;
  busy_ |= mask_of(value);
  if (value.in == In::kFloatRegister) {
    copy.number = raw(float_temporary());
    masm_.move_float(Precision::kDouble, FloatRegister{copy.number}, FloatRegister{value.number});
  } else if (value.in == In::kRegister || value.in == In::kHome) {
    copy.in = In::kRegister;
    copy.number = raw(temporary());
    fetch(Register{copy.number}, value, value.kind);
  }
  held_ |= mask_of(copy);
  return copy;
}

// Makes the top slots independent of their homes, so that they can change places.
void VirtualStack::lift(uint32_t count) {
  const std::span<Value> top{&values_[depth_ - count], count};
  for (const Value& value : top) busy_ |= mask_of(value);
  for (Value& value : top) {
    if (value.in == In::kHome) take_register(value, value.kind);
    value.is_stored = value.in == In::kNowhere;
  }
}

void VirtualStack::duplicate(uint32_t count, uint32_t skipped) {
  if (skipped != 0) lift(count + skipped);
  for (uint32_t i = 0; i < count; ++i) {
    const Value copy = copy_of(values_[depth_ - count]);
    values_[depth_++] = copy;
  }
  if (skipped == 0) return;
  const auto end = values_.begin() + depth_;
  std::rotate(end - count - count - skipped, end - count, end);
}

void VirtualStack::swap() {
  lift(2);
  std::swap(values_[depth_ - 1], values_[depth_ - 2]);
}

// --- Leaving

// A slot is always written whole, or a later load of all of it would stall.
void VirtualStack::store(const Value& value, Memory destination) {
  switch (value.in) {
    case In::kRegister: masm_.store(k64, destination, Register{value.number}); break;
    case In::kFloatRegister:
      masm_.store_float(Precision::kDouble, destination, FloatRegister{value.number});
      break;
    case In::kConstant: masm_.store(k64, destination, value.bits); break;
    case In::kLocal:
      fetch(kScratch, value, value.kind);
      masm_.store(k64, destination, kScratch);
      break;
    case In::kHome:
    case In::kNowhere: break;
  }
}

void VirtualStack::send_home(Value& value) {
  if (!value.is_stored) store(value, home(static_cast<uint32_t>(&value - values_.data())));
  release(value);
  if (value.in != In::kNowhere) value.in = In::kHome;
  value.is_stored = true;
}

void VirtualStack::flush(uint32_t kept) {
  for (Value& value : std::span{values_.data(), depth_ - kept}) send_home(value);
}

void VirtualStack::move_argument_registers(std::span<Value> arguments) {
  const auto holder_of = [&](Register reg) {
    return std::ranges::find_if(arguments,
                                [&](const Value& each) { return mask_of(each) == mask_of(reg); });
  };
  for (size_t i = 0; i < arguments.size(); ++i) {
    Value& value = arguments[i];
    const Register to = kArgumentRegisters[i];
    if (value.in != In::kRegister || Register{value.number} == to) continue;
    if (const auto occupant = holder_of(to); occupant != arguments.end()) {
      masm_.swap(to, Register{value.number});
      occupant->number = value.number;
    } else {
      masm_.move(k64, to, Register{value.number});
    }
    value.number = raw(to);
  }
}

void VirtualStack::pass_arguments(uint32_t slots) {
  flush(slots);
  const std::span<Value> all{values_.data() + depth_ - slots, slots};
  const std::span<Value> in_registers = all.first(std::min<size_t>(slots, kArgumentRegisterCount));
  for (Value& value : all.subspan(in_registers.size())) send_home(value);

  move_argument_registers(in_registers);
  for (size_t i = 0; i < in_registers.size(); ++i) {
    const Value& value = in_registers[i];
    if (value.in != In::kRegister) fetch(kArgumentRegisters[i], value, value.kind);
  }
  depth_ -= slots;
  held_ = busy_ = 0;
}

void VirtualStack::list_unstored_references(std::vector<Unstored>& list) const {
  for (uint32_t slot = 0; slot < depth_; ++slot) {
    const Value& value = values_[slot];
    if (!value.is_stored &&
        (value.kind == ValueKind::kReference || value.kind == ValueKind::kVoid)) {
      list.push_back({value, home(slot)});
    }
  }
}

}  // namespace bromo::baseline
