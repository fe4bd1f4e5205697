#include "baseline/interpreter/interpreted_switch.h"

#include "classfile/bytecode_stream.h"
#include "layout/metadata/profile.h"

namespace bromo::baseline {
namespace {

// The index of the case for `key`, or one that is out of range.
uint32_t search(const classfile::Switch& cases, int32_t key) {
  uint32_t low = 0;
  for (uint32_t high = cases.case_count(); low < high;) {
    const uint32_t middle = (low + high) / 2;
    const int32_t found = cases.case_at(middle).key;
    if (found == key) return middle;
    if (found < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return UINT32_MAX;
}

}  // namespace

Link<const uint8_t> take_switch(Link<const Method> method, Link<const uint8_t> instruction,
                                int32_t key) {
  const uint8_t* bytecode = method->bytecode;
  const auto bci = static_cast<Bci>(instruction - bytecode);
  const classfile::Switch cases{bytecode, bci};
  const uint32_t index =
      *instruction == raw(classfile::Opcode::kTableswitch)
          ? static_cast<uint32_t>(key) - static_cast<uint32_t>(cases.case_at(0).key)
          : search(cases, key);
  const bool is_default = index >= cases.case_count();
  if (const Profile* profile = load_acquire(method->profile)) {
    uint32_t& count = profile->record_at<uint32_t>(bci)[is_default ? 0 : 1 + index];
    store_relaxed(count, load_relaxed(count) + 1);
  }
  return bytecode + (is_default ? cases.default_target() : cases.case_at(index).target);
}

}  // namespace bromo::baseline
