// The one writer of code: it places code, makes it a method's entry, and retires it.
#pragma once

#include "layout/code/code.h"
#include "target/code_buffer.h"
#include "threads/thread.h"

namespace bromo::code {

// What a code generator hands to the installer, which copies everything.
struct Blueprint {
  CodeKind kind;
  const CodeBuffer* instructions;
  Method* method = nullptr;
  std::string_view name;  // Only for code without a method.
  int32_t osr_bci = kNotOsr;
  uint32_t frame_bytes = 0;
  Tier tier = Tier::kStandard;

  std::span<const Handle> constants;
  std::span<const Site> sites;
  std::span<const Scope> scopes;
  std::span<const Origin> origins;
  std::span<const uint8_t> descriptions;
  std::span<const JumpTableEntry> jump_table;
  std::span<const DirectCallSite> direct_calls;
  std::span<const Dependency> dependencies;
  // Each class that the code embeds, or one of whose methods it embeds or inlines.
  std::span<const Link<Class>> classes;
};

// Places stubs or the interpreter. They live for ever, and need no thread.
Code& install_stub(CodeKind kind, std::string_view name, const CodeBuffer& instructions);
// Places a stub that is made while the program runs. Returns null if the code space is full.
Code* try_install_stub(std::string_view name, const CodeBuffer& instructions);
// No thread may be executing the stub.
void free_stub(Code& stub);

// Places a method's code, whose entry is its first byte, and sends the method's calls to it unless
// it is for on-stack replacement or better code exists. Returns null if a dependency no longer
// holds or the code space is full. The thread is running, and reaches no safepoint.
Code* install(const Blueprint& blueprint);

// Stops calls and loops from entering `code`. Existing frames keep running. Returns false if the
// code was already retired.
bool retire(Code& code);

// Retires the optimized `code`, and makes each of its frames deoptimize when control returns to it.
// The world is stopped.
void invalidate(Code& code);

// Chooses the method's entry again, after a change of its `replacement` or `probes`.
void refresh_entry(Method& method);

// Sends the method's calls to the interpreter until its entry is chosen again. Its code stays.
void bypass_code(Method& method);

// Returns the method's code for on-stack replacement at `bci`, or null.
Code* find_osr_code(const Method& method, Bci bci);

// Returns where a thread continues after an implicit null check faulted at `pc`, or 0 if the fault
// is a crash. Safe in a signal handler.
Address implicit_null_target(Address pc);

// Visits all code that has a method, oldest first. `visit` must not call into this layer.
void for_each_code(FunctionRef<void(Code&)> visit);

// Visits the last few pieces of code installed, newest first, for the crash report. Takes no lock.
void for_each_recent_code(FunctionRef<void(const Code&)> visit);

}  // namespace bromo::code
