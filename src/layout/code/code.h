// A piece of generated code and the tables that describe it. All of it is one block of code space.
#pragma once

#include "layout/metadata/method.h"
#include "layout/metadata/profile.h"
#include "target/register_limits.h"

namespace bromo {

// The kind of the code at a return address also gives the kind of the caller's frame.
enum class CodeKind : uint8_t {
  kStub,  // Never a frame's caller, so never found by the walker.
  kEntry,
  kInterpreter,
  kBaseline,
  kNativeWrapper,
  kOptimized,
};

enum class CodeState : uint8_t {
  kInUse,
  kRetired,      // No longer entered. Existing frames keep running.
  kInvalidated,  // Each of its frames deoptimizes when control returns to it.
};

// Which inlining budget and which profiles the optimizer has used.
enum class Tier : uint8_t {
  kStandard,   // A small budget, and each method's own profile.
  kProfiling,  // Like kTop, but the code fills the ContextProfile and is soon replaced.
  kTop,        // A large budget, and the method's ContextProfile.
};

// One method's activation inside optimized code.
struct Scope {
  static constexpr uint32_t kOutermost = ~uint32_t{0};

  Link<Method> method;
  uint32_t caller;  // An index into Code::scopes, or kOutermost.
  uint16_t bci;
  uint16_t stack_depth;  // Without the arguments, if the scope is in the middle of a call.
  uint16_t lock_count;   // Elided locks and a synchronized method's own included.

  bool operator==(const Scope&) const = default;
};

// How the innermost scope continues after deoptimization. The outer scopes are all in a call.
enum class Resume : uint8_t {
  kReexecute,  // The state is the one before the instruction at `bci`.
  kAfterCall,  // The invoke at `bci` has returned; its result is in the result register.
};

// A safepoint in optimized code: a return address with its reference map and deoptimization state.
// An optimized frame can be stopped only at a site.
struct Site {
  uint32_t pc_offset;
  uint32_t scope;
  uint32_t description;  // Where its references and values start in Code::descriptions.
  // Where an exception continues, in the result register, if a handler of some scope catches it;
  // else 0, and the frame is deoptimized for that. The pad runs with no other register live.
  uint32_t landing_pad;
  RegisterBits<1> reference_registers;  // General registers; none at a call of Java code.
  Resume resume;
  DeoptReason deopt_reason;  // At a call of Stubs::deoptimize, what to record.
};

// Maps the instructions from `pc_offset` up to the next Origin to a scope. It describes no values:
// it is for tools that stop optimized code between its sites.
struct Origin {
  uint32_t pc_offset;
  uint32_t scope;
};

// For optimized code: an instruction that may fault on null, and where to go if it does (an
// implicit null check). For baseline code: a bci where a frame can come in from elsewhere, and the
// code for it.
struct JumpTableEntry {
  uint32_t key;
  uint32_t pc_offset;
};

// A call that does not read `callee->entry`. The installer keeps the instruction in step with it.
struct DirectCallSite {
  uint32_t pc_offset;  // Of the return address.
  Link<Method> callee;
};

// A compiler assumption: the code is valid only while a watched word of metadata keeps its value.
struct Dependency {
  Link<uint32_t> word;
  uint32_t expected;
};

inline constexpr int32_t kNotOsr = -1;

struct Code {
  CodeKind kind;
  CodeState state;
  bool is_on_stack;  // Possibly on a stack, as far as the current marking knows.
  bool has_movable_constants;
  uint32_t block_bytes;
  Tier tier;
  uint16_t time_samples;  // How often the tiering policy's clock has lately found a thread here.

  Link<Method> method;
  LinkSpan<const char> name;  // Only for code without a method.
  int32_t osr_bci;
  uint32_t frame_bytes;  // From an optimized frame's frame pointer down to its stack pointer.
  Link<Code> next_osr;
  Ref* keeper;  // A weak root, or null: see code/keepers.h.

  LinkSpan<uint8_t> instructions;
  LinkSpan<Ref> constants;
  LinkSpan<Site> sites;  // Sorted by pc.
  LinkSpan<Scope> scopes;
  LinkSpan<Origin> origins;               // Sorted by pc.
  LinkSpan<uint8_t> descriptions;         // See site_description.h.
  LinkSpan<JumpTableEntry> jump_table;    // Sorted by key.
  LinkSpan<DirectCallSite> direct_calls;  // Sorted by pc.
  LinkSpan<Dependency> dependencies;
  LinkSpan<Link<Class>> classes;  // The code is unloaded with any of these classes.

  Address start() const { return address_of(instructions.data()); }

  // Returns null unless `pc` is exactly a site.
  const Site* site_at(Address pc) const;
  // Returns the address that the jump table gives for `key`, or 0.
  Address jump_target(uint32_t key) const;
  std::string display_name() const;
};

}  // namespace bromo
