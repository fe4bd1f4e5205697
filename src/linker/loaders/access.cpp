#include "linker/loaders/access.h"

#include "classfile/descriptor.h"
#include "heap/identity_hash.h"
#include "linker/loaders/loaders.h"
#include "linker/loaders/modules.h"
#include "linker/tables/library_members.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

BootField loader_parent{library::class_loader_class, "parent"};

bool is_public(const Class& type) { return (type.access & AccessFlags::kPublic) != 0; }

std::string module_with_identity(const Module& module) {
  if (module.is_named()) return format("module {}", module.name->text());
  const Ref object = module_object(module);
  return format("unnamed module @0x{:08x}", object.is_null() ? 0 : heap::identity_hash(object));
}

std::string module_and_loader(const Class& type) {
  const Module& module = module_of(type);
  const std::string loader = describe_loader(*type.loader);
  if (!module.is_named()) return format("unnamed module of loader {}", loader);
  if (module.version == nullptr || is_jdk_module(module)) {
    return format("module {} of loader {}", module.name->text(), loader);
  }
  return format("module {}@{} of loader {}", module.name->text(), module.version->text(), loader);
}

}  // namespace

bool can_access_class(const Class& from, Class& target) {
  const Class& element = element_class(target);
  if (element.is_primitive() || in_same_package(from, element)) return true;
  return is_public(element) && reads(module_of(from), module_of(element)) &&
         is_exported(*element.package, module_of(from));
}

std::string module_access_problem(const Class& from, const Class& target) {
  if (!is_public(target)) return {};
  const std::string user = module_with_identity(module_of(from));
  const std::string owner = module_with_identity(module_of(target));
  const std::string reason =
      reads(module_of(from), module_of(target))
          ? format("{} does not export {} to {}", owner,
                   classfile::dotted_name(target.package->name->text()), user)
          : format("{} does not read {}", user, owner);
  return format("class {} (in {}) cannot access class {} (in {}) because {}", from.external_name(),
                user, target.external_name(), owner, reason);
}

Throws<void> check_class_access(Thread& thread, const Class& from, Class& target) {
  if (can_access_class(from, target)) return {};
  const Class& element = element_class(target);
  if (is_public(element)) {
    return thread.raise_with_message(Error::kIllegalAccess, module_access_problem(from, element));
  }
  return thread.raise(Error::kIllegalAccess, "failed to access class {} from class {} ({})",
                      element.external_name(), from.external_name(),
                      describe_locations(element, from));
}

std::string describe_location(const Class& type) {
  return format("{} is in {}", type.external_name(), module_and_loader(type));
}

std::string describe_location_with_parent(const Class& type) {
  if (type.loader->is_permanent()) return describe_location(type);
  const Ref parent = loader_parent.get(loader_object(*type.loader));
  return format("{}, parent loader {}", describe_location(type), describe_loader(parent));
}

std::string describe_locations(const Class& one, const Class& other) {
  if (&module_of(one) != &module_of(other)) {
    return format("{}; {}", describe_location(one), describe_location(other));
  }
  return format("{} and {} are in {}", one.external_name(), other.external_name(),
                module_and_loader(one));
}

}  // namespace bromo::linker
