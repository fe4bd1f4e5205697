// The optimizer's only way to the heap and to metadata that changes; tools/layers.py checks that.
//
// Code is right in any run that gives the same answers, which is what lets the application cache
// keep it. Only answers that allow something are noted: the program runs on during a compilation,
// so the optimizer never relies on a "not yet". Profiles only steer speculations that the code
// checks, and are read directly.
//
// The thread is running. Nothing here loads a class, runs Java code or reaches a safepoint.
#pragma once

#include <optional>
#include <string_view>

#include "base/arena.h"
#include "classfile/opcodes.h"
#include "layout/code/code.h"
#include "layout/metadata/resolved.h"
#include "optimizer/view/question.h"
#include "threads/java_call.h"

namespace bromo::optimizer {

class Transcript;

class VmView : Immovable {
 public:
  struct LinkedCall {
    const ResolvedCall* call = nullptr;
    Ref appendix;
  };
  struct Member {
    Method* method = nullptr;
    Dispatch dispatch = Dispatch::kDirect;
  };
  enum class Zero : uint8_t { kIsFinal, kMayChange };

  // `transcript` may be null. What an answer assumes of a watched word goes to `dependencies`.
  VmView(Thread& thread, Transcript* transcript, ArenaVector<Dependency>& dependencies)
      : thread_{thread}, transcript_{transcript}, dependencies_{dependencies} {}

  // Asks a question of an earlier run again. All answers before it must have been the same as then.
  void repeat(Question question, std::string_view texts);
  // Describes a question of an earlier run, for the log.
  std::string to_text(Question question, std::string_view texts) const;

  // Whether code may catch an exception without telling the runtime. False while a tool wants to
  // hear of each exception.
  bool may_catch_unseen();

  // --- The constant pool of `user`. Each gives nothing if that would take more than a look-up.

  Class* resolve_class(Method& user, classfile::PoolIndex index);
  const Field* resolve_field(Method& user, classfile::Opcode opcode, classfile::PoolIndex index);
  LinkedCall resolve_call(Method& user, Bci bci);
  std::optional<JavaValue> load_constant(Method& user, classfile::PoolIndex index);

  // --- Classes and methods

  // What the loader of `user` already knows by that name.
  Class* find_class(Class& user, std::string_view name);
  // Makes a class from a profile usable, unless it is being unloaded.
  bool use_profiled_class(Class& type);
  // Keeps the class loaded for the rest of the compilation.
  void keep_loaded(Class& type);
  // Must be called before the method's bytecode is compiled.
  void use_bytecode(Method& method);
  Class* array_class_of(Class& component);
  Ref mirror_of(Class& type);
  bool is_initialized(Class& type);
  // Only steers a speculation that the code checks, so the transcript needs no note of this.
  static bool is_being_initialized(const Class& type);
  // What a class's dispatch tables select follows from the class's contents, so the transcript
  // needs no note of this.
  static bool has_dispatch_tables(const Class& type);

  // These three answers hold for as long as the code is valid, as they add dependencies.
  Class* sole_concrete_subtype(Class& type);
  bool is_never_overridden(Method& method);
  // See linker/classes/field_writes.h. The holder's static initialiser has finished too.
  bool is_only_initialized(const Field& field);

  // --- Objects that the view has given out

  // The bits, widened, of a field or an element that will never change. Nothing if they may not be
  // folded. `field` is null only for an element, whose zero may change.
  std::optional<uint64_t> read(Ref object, size_t offset, ValueKind kind, const Field* field,
                               Zero zero);
  // Has the code invalidated once the call site's target changes.
  void watch_call_site(Ref site);
  // What invokeBasic calls, or null.
  Method* handle_entry(Ref method_handle);
  Member member_target(Ref member_name);

 private:
  template <typename Subject, typename... Answers>
  void note(Topic topic, Subject& subject, uint32_t operand, uint8_t detail, Answers... answers);
  void depend_on(uint32_t& word, uint32_t value);
  void note_read(Ref object, size_t offset, ValueKind kind, uint64_t bits);

  Thread& thread_;
  Transcript* transcript_;
  ArenaVector<Dependency>& dependencies_;
};

}  // namespace bromo::optimizer
