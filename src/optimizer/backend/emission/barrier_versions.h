// Hot code is emitted twice from one register allocation: without the barriers of concurrent
// collection, and with them. Only a pause arms a barrier, so it is enough to choose between the two
// versions on entry and after each safepoint, where they hold all values in the same places.
//
// Invariant: the unarmed version runs an instruction that has such a barrier only while no barrier
// is armed, and a kAfterPause store only if no pause has followed the allocation of its object. The
// armed version is always right, so exceptions land there.
#pragma once

#include <tsl/robin_map.h>

#include "base/number_hash.h"
#include "optimizer/backend/selection/instruction.h"

namespace bromo::optimizer::machine {

// Code that has only one version has the armed one.
enum class Version : uint8_t { kUnarmed, kArmed };

class BarrierVersions : Immovable {
 public:
  static bool are_worthwhile(const lir::Function& function, Tier tier);

  BarrierVersions(const lir::Function& function, codegen::JavaMasm& masm);

  // After the prologue, where the unarmed version follows.
  void choose_on_entry(Label& armed_entry);
  void begin(Version version);
  // Follows the inline code of each instruction.
  void choose_after(const Instruction& instruction);
  // Comes before the jump back from the slow path of a safepoint.
  void choose_after_slow_path(const Instruction& instruction);

 private:
  // The place after a safepoint.
  struct Crossing {
    Label labels[2];  // By version.
    // Whether control may get from here to a barrier before it gets to a call.
    bool leads_to_barrier = false;
  };

  void jump_if_armed(bool is_armed, Label& target);

  codegen::JavaMasm& masm_;
  tsl::robin_map<const Instruction*, Crossing, NumberHash> crossings_;
  bool entry_leads_to_barrier_ = false;
  Version version_ = Version::kUnarmed;
};

}  // namespace bromo::optimizer::machine
