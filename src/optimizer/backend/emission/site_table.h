// Records the sites of allocated code: their scopes, reference maps and value locations.
#pragma once

#include <tsl/robin_map.h>

#include "base/number_hash.h"
#include "codegen/sequences/java_masm.h"
#include "layout/code/site_description.h"
#include "optimizer/backend/emission/generated_code.h"
#include "optimizer/backend/selection/lowering.h"

namespace bromo::optimizer {

class SiteTable {
 public:
  SiteTable(Lowering& lowering, GeneratedCode& code)
      : lowering_{lowering}, function_{lowering.function()}, code_{code} {}

  // Sites come in increasing order of `pc_offset`. The caller fills in a landing pad.
  void add(uint32_t pc_offset, const lir::Instruction& instruction,
           const codegen::LiveVectors& saved_vectors,
           DeoptReason deopt_reason = DeoptReason::kNone);

  // Has the sites of one instruction share their description.
  void expect_repeated_sites() { first_sites_.emplace(); }

  // The instructions from here on belong to `node`. One without an origin changes nothing.
  void note_origin(uint32_t pc_offset, const Node* node);

  // Whether deoptimizing at one instruction is the same as at the other.
  static bool have_same_frame(const lir::Instruction& first, const lir::Instruction& second);

 private:
  uint32_t scope_of(LoweredState& state);
  uint32_t scope_of(const NodeOrigin& origin);
  void describe_scopes(const FrameState& frame);
  void describe_virtual_objects();
  void map_references();
  ValueLocation locate(const Node* node);
  void describe_lanes(VirtualObject& array, const Node& vector);

  Lowering& lowering_;
  const lir::Function& function_;
  GeneratedCode& code_;
  // For each instruction, an index into GeneratedCode::sites.
  std::optional<tsl::robin_map<const lir::Instruction*, size_t, NumberHash>> first_sites_;

  // Of the site being added.
  SiteDescription description_;
  const lir::Snapshot* snapshot_ = nullptr;
  std::span<const VirtualObjectState> virtual_objects_;
  codegen::LiveVectors saved_vectors_;
  uint32_t lock_count_ = 0;
  lir::RegisterMask reference_registers_ = 0;
};

}  // namespace bromo::optimizer
