#include "linker/loading/recorder_edits.h"

#include "classfile/event_members.h"
#include "layout/metadata/loader.h"
#include "threads/recorder_hooks.h"

namespace bromo::linker {

bool is_event_class(const Class& type) {
  const Class* root = type.display[1];
  return root != nullptr && root->name->text() == "jdk/internal/event/Event" &&
         root->loader->is_boot();
}

std::optional<classfile::Failure> RecorderEdits::apply(Thread& thread, ClassFileChange& change,
                                                       const Class& super, const Class* redefined,
                                                       const classfile::ParseOptions& options,
                                                       classfile::ClassFile& file) {
  const auto adopt = [&](const std::vector<uint8_t>& bytes) {
    return bytes.empty() ? std::nullopt : classfile::parse(bytes, options, file = {});
  };
  if (is_event_class(super)) {
    const bool is_boot = change.loader->is_boot();
    if (is_boot && file.name() == "jdk/jfr/Event") {
      with_members_ = classfile::make_methods_overridable(file);
    } else if ((file.flags.bits & AccessFlags::kAbstract) == 0) {
      with_members_ = classfile::add_event_members(file, is_boot);
    }
    if (with_members_.empty() && !is_boot && redefined == nullptr)
      with_members_ = classfile::unmark_configuration_field(file);
    if (auto failure = adopt(with_members_)) return failure;
  }
  Instrumentation instrumentation{change.loader, &super, redefined, &file};
  notify_recorder(recorder_hooks.instrument, thread, instrumentation);
  instrumented_ = std::move(instrumentation.new_bytes);
  class_id_ = instrumentation.class_id;
  if (!instrumented_.empty() && change.untransformed.empty())
    change.untransformed.assign(file.bytes.begin(), file.bytes.end());
  return adopt(instrumented_);
}

}  // namespace bromo::linker
