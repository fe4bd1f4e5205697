#include "linker/resolution/nests.h"

#include "classfile/descriptor.h"
#include "linker/loaders/access.h"
#include "linker/loaders/loaders.h"
#include "linker/resolution/resolution.h"
#include "linker/resolution/resolution_outcome.h"
#include "linker/tables/boot_members.h"

namespace bromo::linker {
namespace {

constinit BootClass virtual_machine_error{"java/lang/VirtualMachineError"};

PoolIndex claimed_host(const Class& type) {
  if (type.linkage == nullptr || type.is_hidden) return classfile::kNoEntry;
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

}  // namespace bromo::linker
