// What a class file undergoes for Flight Recorder, after any agent's changes.
#pragma once

#include "classfile/format/parser.h"
#include "layout/metadata/class.h"
#include "threads/tool_hooks.h"

namespace bromo::linker {

// Whether the class is jdk.internal.event.Event or a subclass.
bool is_event_class(const Class& type);

// A class of events always gets its members, since a recording may start at any time.
class RecorderEdits {
 public:
  // `file` is the outcome of `change`, and may borrow this object's bytes afterwards. `redefined`
  // is null for a new class.
  std::optional<classfile::Failure> apply(Thread& thread, ClassFileChange& change,
                                          const Class& super, const Class* redefined,
                                          const classfile::ParseOptions& options,
                                          classfile::ClassFile& file);

  // As in Instrumentation.
  uint64_t class_id() const { return class_id_; }

 private:
  std::vector<uint8_t> with_members_;
  std::vector<uint8_t> instrumented_;
  uint64_t class_id_ = 0;
};

}  // namespace bromo::linker
