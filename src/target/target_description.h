// The facts about the machine that code outside its own folders asks for.
//
// What is the same on every target is not here: a word and a slot have 8 bytes and a reference 4, a
// frame starts with its link, and code embeds no objects. See docs/architecture.md.
#pragma once

#include <cstdint>

#include "target/register_limits.h"

namespace bromo {

struct TargetDescription {
  // Those that may hold a value: general ones by hardware number, then a bank of floating ones.
  RegisterBits<2> allocatable_registers;
  uint32_t argument_register_count;
  uint32_t frame_alignment;  // Of the stack pointer in Java code. At least a slot.
  uint32_t stack_alignment;  // At a call of C.

  uint32_t entry_alignment;  // Of the first instruction of any code. At most the code granule.
  uint32_t loop_alignment;
  uint32_t longest_instruction_bytes;

  uint32_t cache_line_bytes;
  uint32_t vector_bytes;
  // An access this near to null is sure to fault, so it needs no explicit check.
  uint32_t implicit_null_check_limit;
  // Other threads see every order between accesses but that of a store before a later load. So only
  // a full fence needs an instruction.
  bool has_total_store_order;
  // A releasing store stays before a later acquiring load, with no fence between them.
  bool orders_release_before_acquire;
  // One instruction's address may have a scaled index beside a displacement, or no base.
  bool has_complex_addresses;
  bool allows_unaligned_access;
  bool has_fused_multiply_add;
  bool has_half_conversions;  // Between floats and binary16.
  bool has_bit_compression;   // As `Long.compress` and `Long.expand`.
};

const TargetDescription& target_description();

// The extensions that vectors of `vector_bytes` come with, as the class library names them.
const char* vector_feature_names();

// The highest value of -XX:UseAVX whose instructions, with the fused multiply-add from 2 on, are
// all in use.
uint32_t avx_level_in_use();

// Differs between processors for which the code generators may choose different instructions.
uint64_t processor_features();

}  // namespace bromo
