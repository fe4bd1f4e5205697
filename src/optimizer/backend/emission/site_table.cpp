// A frame that only deoptimizes needs just the references of its state; one that goes on after a
// collection needs every copy that it will read again.
#include "optimizer/backend/emission/site_table.h"

#include <algorithm>

#include "optimizer/backend/allocation/register_allocator.h"
#include "optimizer/backend/lir/frame_layout.h"
#include "target/code_patching.h"

namespace bromo::optimizer {

using In = ValueLocation::In;

void SiteTable::add(uint32_t pc_offset, const lir::Instruction& instruction,
                    const codegen::LiveVectors& saved_vectors, DeoptReason deopt_reason) {
  BROMO_CHECK(code_.sites.empty() || pc_offset >= code_.sites.back().pc_offset + kPatchedCallBytes);
  if (first_sites_) {
    if (const auto [first, is_new] = first_sites_->emplace(&instruction, code_.sites.size());
        !is_new) {
      Site& site = code_.sites.emplace_back(Site{code_.sites[first->second]});
      site.pc_offset = pc_offset;
      site.deopt_reason = deopt_reason;
      return;
    }
  }
  auto& state = static_cast<LoweredState&>(*instruction.state);
  snapshot_ = instruction.snapshot;
  virtual_objects_ = state.frame->virtual_objects;
  saved_vectors_ = saved_vectors;
  description_.clear();
  lock_count_ = 0;
  reference_registers_ = 0;

  describe_scopes(*state.frame);
  describe_virtual_objects();
  if (instruction.is_safepoint) map_references();
  std::vector<uint32_t>& words = description_.reference_words;
  std::sort(words.begin(), words.end());
  words.erase(std::unique(words.begin(), words.end()), words.end());

  code_.sites.push_back({.pc_offset = pc_offset,
                         .scope = scope_of(state),
                         .description = static_cast<uint32_t>(code_.descriptions.size()),
                         .landing_pad = 0,
                         .reference_registers = static_cast<RegisterBits<1>>(reference_registers_),
                         .resume = state.frame->resume,
                         .deopt_reason = deopt_reason});
  description_.encode(code_.descriptions, code_.classes);
}

bool SiteTable::have_same_frame(const lir::Instruction& first, const lir::Instruction& second) {
  if (first.state != second.state) return false;
  const lir::RegisterFile& one = first.snapshot->registers;
  const lir::RegisterFile& other = second.snapshot->registers;
  if (one.values == other.values) return true;
  for (const lir::StateValues* state = first.state; state != nullptr; state = state->outer) {
    for (const lir::Value value : state->values) {
      if (one.find(value) != other.find(value)) return false;
    }
  }
  return true;
}

uint32_t SiteTable::scope_of(LoweredState& state) {
  if (state.scope != LoweredState::kNoScope) return state.scope;
  const FrameState& frame = *state.frame;
  const uint32_t caller = state.outer == nullptr
                              ? Scope::kOutermost
                              : scope_of(static_cast<LoweredState&>(*state.outer));
  const Scope scope{frame.method, caller, static_cast<uint16_t>(frame.bci), frame.stack_depth,
                    static_cast<uint16_t>(frame.locks.size())};
  if (code_.scopes.empty() || code_.scopes.back() != scope) code_.scopes.push_back(scope);
  state.scope = static_cast<uint32_t>(code_.scopes.size() - 1);
  return state.scope;
}

uint32_t SiteTable::scope_of(const NodeOrigin& origin) {
  if (origin.scope == Scope::kOutermost) {
    const uint32_t caller = origin.caller == nullptr ? Scope::kOutermost : scope_of(*origin.caller);
    origin.scope = static_cast<uint32_t>(code_.scopes.size());
    code_.scopes.push_back({origin.method, caller, static_cast<uint16_t>(origin.bci)});
  }
  return origin.scope;
}

void SiteTable::note_origin(uint32_t pc_offset, const Node* node) {
  if (node == nullptr || node->origin == nullptr) return;
  const uint32_t scope = scope_of(*node->origin);
  std::vector<Origin>& origins = code_.origins;
  if (!origins.empty() && origins.back().pc_offset == pc_offset) origins.pop_back();
  if (origins.empty() || origins.back().scope != scope) origins.push_back({pc_offset, scope});
}

void SiteTable::describe_scopes(const FrameState& frame) {
  if (frame.caller != nullptr) describe_scopes(*frame.caller);
  uint32_t next_local = 0;
  const auto skip_to = [&](uint32_t local) {
    if (local > next_local) description_.values.push_back({In::kNowhere, local - next_local - 1});
    next_local = local + 1;
  };
  const auto describe = [&](const Node* slot) {
    description_.values.push_back(slot == nullptr ? ValueLocation{} : locate(slot));
  };
  for (size_t i = 0; i < frame.locals().size(); ++i) {
    if (frame.local_numbers != nullptr) skip_to(frame.local_numbers[i]);
    describe(frame.locals()[i]);
  }
  if (frame.local_numbers != nullptr) skip_to(frame.method->max_locals);
  std::ranges::for_each(frame.stack(), describe);
  for (const Node* lock : frame.locks) {
    if (lock != nullptr && lock->is(Op::kVirtualObject)) {
      description_.elided_locks.push_back({lock_count_, locate(lock)});
    }
    ++lock_count_;
  }
}

void SiteTable::describe_virtual_objects() {
  for (const VirtualObjectState& state : virtual_objects_) {
    VirtualObject object{state.object->klass, state.length, state.is_cached_box};
    object.fields.reserve(state.fields.size());
    for (const auto& field : state.fields) {
      if (has_lanes(field.value->type)) {
        describe_lanes(object, *field.value);
      } else {
        object.fields.push_back({field.offset, field.kind, locate(field.value)});
      }
    }
    description_.virtual_objects.push_back(std::move(object));
  }
}

// The lanes are all the array's elements. At a site, no vector is only in a register.
void SiteTable::describe_lanes(VirtualObject& array, const Node& vector) {
  const Type type = vector.type;
  if (vector.is(Op::kVectorConstant)) {
    const ValueKind kind = is_mask(type) ? ValueKind::kBoolean : lane_kind(type);
    for (uint32_t lane = 0; lane < lane_count(type); ++lane) {
      array.fields.push_back({kArrayElementsOffset + lane * size_in_bytes(kind),
                              kind,
                              {In::kConstant, vector.lanes[lane] & (is_mask(type) ? 1 : -1)}});
    }
    return;
  }
  const lir::Value value = lowering_.known_value(&vector);
  const lir::Register reg = snapshot_->registers.find(value);
  const int32_t start = reg == lir::kHome ? FrameLayout::offset_of_slot(function_[value].slot)
                                          : saved_vectors_.offset_of(lir::as_floating(reg));
  BROMO_CHECK(start < 0);
  array.fields.push_back({kArrayElementsOffset, lane_kind(type), {In::kLane, -start}});
}

void SiteTable::map_references() {
  const lir::RegisterFile& registers = snapshot_->registers;
  for (const lir::Register reg : lir::RegistersIn{registers.occupied}) {
    if (function_[registers.values[reg]].type == lir::Type::kReference) {
      reference_registers_ |= lir::mask_of(reg);
    }
  }
  for (const lir::Value value : snapshot_->live_references) {
    if (lir::is_at_home(function_[value], *snapshot_, registers.find(value))) {
      description_.reference_words.push_back(function_[value].slot);
    }
  }
}

ValueLocation SiteTable::locate(const Node* node) {
  switch (node->op) {
    case Op::kConstant: return {In::kConstant, node->bits};
    case Op::kClass: BROMO_UNREACHABLE();  // A link is no Java value.
    case Op::kObject: return {In::kConstantTable, lowering_.constant_index(*node)};
    case Op::kVirtualObject: {
      const auto found =
          std::find_if(virtual_objects_.begin(), virtual_objects_.end(),
                       [&](const VirtualObjectState& state) { return state.object == node; });
      BROMO_CHECK(found != virtual_objects_.end());
      return {In::kVirtualObject, found - virtual_objects_.begin()};
    }
    default: break;
  }
  const lir::Value value = lowering_.known_value(node);
  const lir::Register reg = snapshot_->registers.find(value);
  if (reg == lir::kHome) {
    const uint32_t slot = function_[value].slot;
    BROMO_CHECK(slot != 0);
    if (node->type == Type::kRef) description_.reference_words.push_back(slot);
    return {In::kStack, slot};
  }
  if (!lir::is_general(reg)) return {In::kFloatRegister, raw(lir::as_floating(reg))};
  if (node->type == Type::kRef) reference_registers_ |= lir::mask_of(reg);
  return {In::kRegister, raw(reg)};
}

}  // namespace bromo::optimizer
