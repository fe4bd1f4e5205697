#include "linker/resolution/selection_errors.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "layout/frames/frame_walker.h"
#include "linker/classes/dispatch_tables.h"
#include "linker/classes/interface_methods.h"
#include "linker/classes/members.h"
#include "linker/resolution/resolution.h"

namespace bromo::linker {
namespace {

// Returns the method that the running instruction resolved to, if that is a call that selected
// `selected`.
const Method& resolved_by_caller(const Thread& thread, const Method& selected) {
  const ActivationWalker caller{thread};
  if (caller.done() || caller.method().bytecode == nullptr) return selected;
  const uint8_t* instruction = &caller.method().code().bytecode[caller.bci()];
  if (!classfile::invokes_with_receiver(Opcode{*instruction})) return selected;
  const ResolvedCall* call = try_resolve_call(caller.method(), instruction);
  const bool is_same_call = call != nullptr && call->method->name == selected.name &&
                            call->method->descriptor == selected.descriptor;
  return is_same_call ? *call->method : selected;
}

// Whether the first of the receiver's classes to implement `interface` has any default method.
bool came_with_defaults(const Class& receiver, const Class& interface) {
  const Class* first = &receiver;
  while (first->super->is_subtype_of(interface)) first = first->super;
  return std::ranges::any_of(first->linkage->all_interfaces, [](const Class* each) {
    return each->linkage->declares_instance_bodies;
  });
}

Thrown raise_abstract_method(Thread& thread, const Method& selected, const Class& receiver) {
  const std::string_view name = selected.name->text();
  const std::string_view descriptor = selected.descriptor->text();
  if (selected.holder->is_interface() && came_with_defaults(receiver, *selected.holder)) {
    return thread.raise(Error::kAbstractMethod, "Method {}.{}{} is abstract", receiver.name->text(),
                        name, descriptor);
  }
  const Method& resolved = resolved_by_caller(thread, selected);
  return thread.raise(
      Error::kAbstractMethod,
      "Receiver class {} does not define or inherit an implementation of the resolved method "
      "'{}{} {}({})' of {} {}.{}",
      receiver.external_name(), resolved.is_abstract() ? "abstract " : "",
      classfile::external_type(classfile::result_descriptor(descriptor)), name,
      classfile::external_parameters(descriptor), kind_word(*resolved.holder),
      resolved.holder->external_name(),
      &resolved == &selected
          ? ""
          : format(" Selected method is 'abstract {}'.", external_name(selected)));
}

}  // namespace

Thrown raise_selection_error(Thread& thread, const Method& method, const Class* receiver) {
  if (method.is_deleted) return thread.raise(Error::kNoSuchMethod, "'{}'", external_name(method));
  if (const FailedSelection* failure = as_failed_selection(method)) {
    if (failure->inaccessible != nullptr) {
      const Class& named = receiver != nullptr ? *receiver : *method.holder;
      return thread.raise(Error::kIllegalAccess, "'{}'",
                          classfile::external_method(named.external_name(), method.name->text(),
                                                     method.descriptor->text()));
    }
    return thread.raise_with_message(
        Error::kIncompatibleClassChange,
        describe_conflict(maximally_specific_defaults(*method.holder, Signature{method})));
  }
  if (receiver == nullptr)
    return thread.raise(Error::kAbstractMethod, "'{}'", external_name(method));
  return raise_abstract_method(thread, method, *receiver);
}

}  // namespace bromo::linker
