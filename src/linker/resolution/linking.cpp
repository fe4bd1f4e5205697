// Verifying a class and completing its dispatch tables. Threads may race, and need no lock: each
// step gives every thread the same result.
#include "linker/resolution/linking.h"

#include "classfile/format/parser.h"
#include "classfile/verify/verifier.h"
#include "linker/classes/dispatch_tables.h"
#include "linker/classes/members.h"
#include "linker/loaders/access.h"
#include "linker/loading/defining.h"
#include "linker/loading/loading.h"
#include "linker/resolution/initialization.h"
#include "linker/tables/load_timer.h"
#include "linker/tables/verification_cache.h"
#include "threads/tool_hooks.h"

namespace bromo::linker {
namespace {

using classfile::ClassToken;

class LoadedHierarchy final : public classfile::ClassHierarchy {
 public:
  LoadedHierarchy(Thread& thread, const Class& current) : thread_{thread}, current_{current} {}

  ClassToken current() override { return token_of(&current_); }
  bool is_current_hidden() override { return current_.is_hidden; }
  ClassToken load(std::string_view name) override {
    return token_of(load_class(thread_, *current_.loader, name).value_or_default());
  }
  ClassToken superclass(ClassToken type) override { return token_of(class_for(type).super); }
  std::string_view name(ClassToken type) override { return class_for(type).name->text(); }
  bool is_interface(ClassToken type) override { return class_for(type).is_interface(); }

  bool is_protected_elsewhere(ClassToken type, std::string_view name,
                              std::string_view descriptor) override {
    const auto is_foreign = [&](const auto* member) {
      return member != nullptr && AccessFlags{member->access}.is_protected() &&
             !in_same_package(*member->holder, current_);
    };
    return descriptor.starts_with('(') ? is_foreign(find_method(class_for(type), name, descriptor))
                                       : is_foreign(find_field(class_for(type), name, descriptor));
  }

 private:
  static ClassToken token_of(const Class* type) { return ClassToken{address_of(type)}; }
  static const Class& class_for(ClassToken token) { return *at_address<Class>(raw(token)); }

  Thread& thread_;
  const Class& current_;
};

Throws<void> run_verifier(Thread& thread, const classfile::ClassFile& file,
                          classfile::ClassHierarchy& hierarchy) {
  if (const auto failure = classfile::verify(file, hierarchy))
    return raise_failure(thread, *failure);
  return {};
}

Throws<void> verify_class(Thread& thread, const Class& type) {
  const VerificationTimer timer;
  const auto run = [&](classfile::ClassHierarchy& hierarchy) -> Throws<void> {
    const std::vector<uint8_t> bytes = type.version->write_class_file();
    classfile::ClassFile file;
    const auto failure = classfile::parse(bytes, {.trusted = true, .enable_preview = true}, file);
    return failure ? raise_failure(thread, *failure) : run_verifier(thread, file, hierarchy);
  };
  LoadedHierarchy hierarchy{thread, type};
  const auto remembering = verification_cache.verify;
  if (remembering == nullptr || type.is_redefined) return run(hierarchy);
  return remembering(thread, type.linkage->file_digest, hierarchy, run);
}

}  // namespace

Throws<void> verify_file(Thread& thread, const Class& type, const classfile::ClassFile& file) {
  LoadedHierarchy hierarchy{thread, type};
  return run_verifier(thread, file, hierarchy);
}

Throws<void> link_class(Thread& thread, Class& type) {
  if (load_acquire(type.state) != ClassState::kLoaded) return {};
  if (!check_recursion_depth(thread)) return thread.thrown();
  if (type.super != nullptr && !link_class(thread, *type.super)) return thread.thrown();
  for (Class* interface : type.interfaces) {
    if (!link_class(thread, *interface)) return thread.thrown();
  }
  const LoadTimer timer;
  const HandleScope scope{thread};
  if (type.linkage->needs_verification && !verify_class(thread, type)) return thread.thrown();
  if (!fill_itables(thread, type)) return thread.thrown();
  become_linked(thread, type);
  return {};
}

}  // namespace bromo::linker
