// Subroutines that keep the templates short.
#pragma once

#include "classfile/opcodes.h"
#include "target/abi.h"

namespace bromo::baseline {

// The templates' fixed registers. The virtual stack hands out none of them.
inline constexpr Register kTypeRegister = kMethodRegister;  // A class id, its class, a method.
inline constexpr Register kRecordRegister = kTemporary;     // A profile record.
// Only the interpreter uses the next three.
inline constexpr Register kOwnMethodRegister = kSavedTemporaries[0];
inline constexpr Register kPositionRegister = kSavedTemporaries[1];
inline constexpr FloatRegister kStepReturnRegister = kFloatScratch;  // No general one is left.

struct TemplateStubs {
  Address throw_null_pointer;
  // Takes the index in the record register and the length in the scratch register.
  Address throw_index_out_of_bounds;
  // For a class id that is not in a TypeProfile's first row: leaves the record register at the row
  // whose count is to grow. Keeps the other registers.
  Address find_type_row;
  // Releases the frame's locks before a return, with every slot at home and the position stored.
  Address release_locks;

  // How compiled code runs an instruction that was not resolved when it was compiled: the
  // interpreter's template, as a subroutine. It takes the position register, and the stack pointer
  // at the top of the operand stack. An invoke's result is in the result register; any other is at
  // home.
  Address step[classfile::kOpcodeCount];
  Address first_step;  // The steps come last in the interpreter's code.

  // The interpreter's table of templates, and what replaces it for a debugger.
  Address dispatch_table;
  Address tracing_table;
};

extern TemplateStubs template_stubs;

// Fills the stubs up to `release_locks`. The others are parts of the interpreter.
void generate_template_stubs();

}  // namespace bromo::baseline
