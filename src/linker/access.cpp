// Access to classes across packages and modules, nests, and the words for where a class is.
#include "linker/access.h"

#include "classfile/descriptor.h"
#include "heap/identity_hash.h"
#include "linker/library_members.h"
#include "linker/loading.h"
#include "linker/modules.h"
#include "linker/resolution.h"
#include "linker/resolution_outcome.h"

namespace bromo::linker {
namespace {

constinit BootClass virtual_machine_error{"java/lang/VirtualMachineError"};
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

PoolIndex claimed_host(const Class& type) {
  if (type.linkage == nullptr || type.is_hidden) return 0;
  return type.attributes().nest_host(type.pool());
}

bool lists_member(const Class& host, const Class& member) {
  if (host.linkage == nullptr) return false;
  const classfile::ConstantPool pool = host.pool();
  for (const PoolIndex index : host.attributes().nest_members(pool)) {
    if (pool.class_name(index) == member.name->text()) return true;
  }
  return false;
}

const char* why_not_host(const Class& host, const Class& member) {
  if (host.is_array()) return "host is not an instance class";
  return in_same_package(host, member) ? "current type is not listed as a nest member"
                                       : "types are in different packages";
}

std::string describe_cause(Ref error) {
  return error.is_null() ? "" : ": " + describe_throwable(error);
}

// The first answer stands.
Class* settle_nest_host(Class& type, Class& host) {
  Class* earlier = compare_and_exchange(type.nest_host, Link<Class>{}, Link<Class>{&host});
  return earlier != nullptr ? earlier : &host;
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

Class* try_nest_host(Class& type) {
  if (Class* host = load_acquire(type.nest_host)) return host;
  const PoolIndex index = claimed_host(type);
  if (index == 0) return settle_nest_host(type, type);
  Class* host = try_resolve_class(*type.version, index);
  if (host == nullptr) return nullptr;
  return settle_nest_host(type,
                          in_same_package(type, *host) && lists_member(*host, type) ? *host : type);
}

Throws<Class*> nest_host(Thread& thread, Class& type) {
  if (Class* host = try_nest_host(type)) return host;
  if (resolve_class(thread, *type.version, claimed_host(type))) return try_nest_host(type);
  if (virtual_machine_error.is_instance(thread.pending_exception)) return thread.thrown();
  thread.pending_exception = {};
  return settle_nest_host(type, type);
}

Throws<bool> are_nestmates(Thread& thread, Class& one, Class& other) {
  const auto first = nest_host(thread, one);
  if (!first) return first.thrown();
  const auto second = nest_host(thread, other);
  if (!second) return second.thrown();
  return *first == *second;
}

std::string nest_problem(Class& type) {
  const PoolIndex index = claimed_host(type);
  if (index == 0 || type.nest_host != &type) return {};
  const Class* host = try_resolve_class(*type.version, index);
  if (host == nullptr) {
    return format("Nest host resolution of {} with host {} failed{}", type.external_name(),
                  classfile::dotted_name(type.pool().class_name(index)),
                  describe_cause(resolution_error(*type.version, index)));
  }
  return format("Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}",
                type.external_name(), describe_loader(*type.loader), host->external_name(),
                describe_loader(*host->loader), why_not_host(*host, type));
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
