#include "runtime/objects/native_lookup.h"

#include <dlfcn.h>

#include "base/log/log.h"
#include "base/options/options.h"
#include "classfile/modified_utf8.h"
#include "linker/classes/members.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "runtime/hooks.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {
namespace {

linker::BootMethod find_native{
    library::class_loader_class, "findNative",
    "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J"};

void* libjava = nullptr;

Address find_in_vm(const Method& method) {
  return method.holder->loader->is_boot() ? runtime_hooks.find_vm_native(method) : 0;
}

// Asks the libraries that the method's loader has loaded. Returns 0 if none has the symbol.
Throws<Address> find_in_loader(Thread& thread, const Method& method, const std::string& symbol) {
  const HandleScope scope{thread};
  const auto symbol_string = linker::new_string(thread, symbol);
  if (!symbol_string) return symbol_string.thrown();
  const auto name = linker::new_string(thread, method.name->text());
  if (!name) return name.thrown();
  const Handle loader = thread.handle(linker::loader_object(*method.holder->loader));
  const auto address = find_native.call(
      thread, {loader, thread.handle(method.holder->mirror), *symbol_string, *name});
  if (!address) return address.thrown();
  return address->bits();
}

// Returns 0 if no library has a function for the method under that name.
Throws<Address> find_by_name(Thread& thread, const Method& method, std::string_view name) {
  const std::string_view descriptor = method.descriptor->text();
  const std::string short_name =
      format("Java_{}_{}", mangle_for_jni(method.holder->name->text()), mangle_for_jni(name));
  const std::string long_name =
      short_name + "__" + mangle_for_jni(descriptor.substr(1, descriptor.find(')') - 1));
  const auto symbols = {&short_name, &long_name};

  for (const std::string* symbol : symbols) {
    void* function = method.holder->loader->is_boot() ? find_in_libjava(symbol->c_str()) : nullptr;
    if (function != nullptr) return address_of(function);
  }
  auto* const find_in_agents = load_acquire(tool_hooks.find_in_agents);
  for (const std::string* symbol : symbols) {
    const auto function = find_in_loader(thread, method, *symbol);
    if (!function || *function != 0) return function;
    if (const Address found = find_in_agents == nullptr ? 0 : find_in_agents(symbol->c_str()))
      return found;
  }
  return Address{0};
}

}  // namespace

Status initialize_native_lookup() {
  libjava = dlopen((options().java_home + "/lib/libjava.so").c_str(), RTLD_LAZY);
  return libjava == nullptr ? Status::error("{}", dlerror()) : Status{};
}

void* find_in_libjava(const char* symbol) { return dlsym(libjava, symbol); }

std::string mangle_for_jni(std::string_view text) {
  std::string mangled;
  for (const char16_t unit : classfile::to_utf16(text)) {
    const bool is_letter = (unit >= 'a' && unit <= 'z') || (unit >= 'A' && unit <= 'Z');
    if (is_letter || (unit >= '0' && unit <= '9')) {
      mangled += static_cast<char>(unit);
      continue;
    }
    switch (unit) {
      case '/': mangled += "_"; break;
      case '_': mangled += "_1"; break;
      case ';': mangled += "_2"; break;
      case '[': mangled += "_3"; break;
      default: mangled += format("_0{:04x}", unsigned{unit});
    }
  }
  return mangled;
}

Throws<Address> find_native_function(Thread& thread, Method& method) {
  const Class& holder = *method.holder;
  if (linker::is_signature_polymorphic(method)) {
    const std::string_view name = holder.name->text();
    return thread.raise(Error::kUnsupportedOperation, "{}.{} cannot be invoked reflectively",
                        name.substr(name.rfind('/') + 1), method.name->text());
  }
  if (log_enabled(LogTag::kJniResolve)) {
    log(LogTag::kJniResolve, "[Dynamic-linking native method {}.{} ... JNI]",
        holder.external_name(), method.name->text());
  }
  if (const Address bound = find_in_vm(method)) return bound;

  const auto function = find_by_name(thread, method, method.name->text());
  if (!function || *function != 0) return function;
  if (auto* const unprefixed_name = load_acquire(tool_hooks.unprefixed_name)) {
    const std::string_view name = unprefixed_name(method);
    // A redefinition may have made the wrapper out of a native method that was bound already.
    if (Method* wrapper = linker::find_declared_method(holder, name, method.descriptor->text())) {
      if (const Address bound = load_acquire(wrapper->current().native_function)) return bound;
      if (const Address bound = find_in_vm(*wrapper)) return bound;
    }
    const auto wrapped = find_by_name(thread, method, name);
    if (!wrapped || *wrapped != 0) return wrapped;
  }
  return thread.raise(Error::kUnsatisfiedLink, "'{}'", linker::external_name(method));
}

}  // namespace bromo::runtime
