// Lays out a method's profile.
#include "layout/metadata/profile.h"

#include "classfile/bytecode_stream.h"
#include "layout/metadata/context_profile.h"
#include "layout/metadata/metadata_arena.h"
#include "layout/metadata/metadata_limit.h"
#include "layout/metadata/profile_records.h"

namespace bromo {
namespace {

using classfile::BytecodeStream;
using classfile::Instruction;
using classfile::Opcode;

constexpr uint32_t kMaxProfileBytes = UINT16_MAX * Profile::kRecordAlignment;

bool has_type_profile(Opcode opcode) {
  return opcode == Opcode::kInvokevirtual || opcode == Opcode::kInvokeinterface ||
         opcode == Opcode::kCheckcast || opcode == Opcode::kInstanceof ||
         opcode == Opcode::kAastore;
}

uint32_t record_bytes(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  if (has_type_profile(opcode)) return sizeof(TypeProfile);
  if (is_branch(opcode) && falls_through(opcode)) return sizeof(BranchProfile);
  if (!is_switch(opcode)) return 0;
  const uint32_t counters = 1 + instruction.as_switch().case_count();
  return align_up(counters * uint32_t{sizeof(uint32_t)}, Profile::kRecordAlignment);
}

BytecodeStream instructions_of(const Method& method) {
  return BytecodeStream{{method.bytecode.get(), method.bytecode_length}};
}

}  // namespace

Profile* ensure_profile(Method& method) {
  if (Profile* existing = load_acquire(method.profile)) return existing;

  static_assert(sizeof(Profile) % Profile::kRecordAlignment == 0);
  uint32_t size = sizeof(Profile);
  for (const Instruction instruction : instructions_of(method)) size += record_bytes(instruction);
  if (size > kMaxProfileBytes) return nullptr;

  const size_t bytes_with_index = size + method.bytecode_length * sizeof(uint16_t);
  if (!spares_metadata_reserve(bytes_with_index)) return nullptr;
  void* memory = method.keeper().arena->allocate(bytes_with_index);
  if (memory == nullptr) return nullptr;
  auto* index = at_address<uint16_t>(address_of(memory) + size);
  auto* profile = new (memory) Profile{.record_index = index, .size = size};
  uint32_t offset = sizeof(Profile);
  for (const Instruction instruction : instructions_of(method)) {
    const uint32_t bytes = record_bytes(instruction);
    if (bytes == 0) continue;
    index[instruction.bci()] = static_cast<uint16_t>(offset / Profile::kRecordAlignment);
    offset += bytes;
  }

  Profile* winner = compare_and_exchange(method.profile, {}, profile);
  return winner != nullptr ? winner : profile;
}

uint32_t profiled_calls(const Method& method) {
  const Profile* profile = load_acquire(method.profile);
  if (profile == nullptr) return 0;
  const int64_t calls =
      int64_t{load_relaxed(profile->calls_granted)} - load_relaxed(method.call_countdown);
  return calls < 0 ? 0 : static_cast<uint32_t>(calls);
}

void for_each_type_profile(const Method& method, FunctionRef<void(TypeProfile&)> visit) {
  for (const Instruction instruction : instructions_of(method)) {
    if (has_type_profile(instruction.opcode()))
      visit(*method.profile->record_at<TypeProfile>(instruction.bci()));
  }
}

void forget_dead_classes(Method& method, bool (*is_dead)(const Class&)) {
  if (method.profile == nullptr) return;
  for_each_type_profile(method, [&](TypeProfile& types) {
    // Rows fill in order, and the code that fills them stops at the first free one.
    uint32_t kept = 0;
    for (const TypeProfile::Row row : types.rows) {
      if (row.id != ClassId{} && !is_dead(Class::from_id(row.id))) types.rows[kept++] = row;
    }
    while (kept < TypeProfile::kRows) types.rows[kept++] = {};
  });
  const ContextProfile* contexts = context_profile_of(method);
  if (contexts == nullptr) return;
  for (ContextClasses* site = load_acquire(contexts->classes); site != nullptr; site = site->next) {
    for (TypeProfile::Row& row : site->rows) {
      const ClassId id = load_relaxed(row.id);
      if (id == ClassId{} || !is_dead(Class::from_id(id))) continue;
      store_relaxed(row.id, ClassId{});
      store_relaxed(row.count, 0);
    }
  }
}

}  // namespace bromo
