// Stepping between Java and C: the binding of native methods, their prefixes, and the JNI table.

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/hooks.h"
#include "linker/classes/members.h"
#include "threads/safepoint.h"
#include "threads/stubs.h"

namespace bromo::jvmti {
namespace {

// Returns the prefixes in the order in which they are applied to a name.
std::vector<std::string_view> all_prefixes() {
  std::vector<std::string_view> prefixes;
  for_each_environment([&](const Environment& env) {
    prefixes.insert(prefixes.end(), env.native_prefixes.begin(), env.native_prefixes.end());
  });
  return prefixes;
}

Method* find_sibling(const Method& method, std::string_view name) {
  return linker::find_declared_method(*method.holder, name, method.descriptor->text());
}

std::string_view unprefixed_name(const Method& method) {
  std::string_view name = method.name->text();
  const std::vector<std::string_view> prefixes = all_prefixes();
  for (auto prefix = prefixes.rbegin(); prefix != prefixes.rend(); ++prefix) {
    if (name.starts_with(*prefix)) name.remove_prefix(prefix->size());
  }
  Method* wrapper = find_sibling(method, name);
  return wrapper != nullptr && !wrapper->current().is_native() ? name : method.name->text();
}

Method* wrapped_native(const Method& wrapper) {
  std::string name{wrapper.name->text()};
  for (const std::string_view prefix : all_prefixes()) {
    Method* method = find_sibling(wrapper, std::string{prefix} + name);
    if (method == nullptr) continue;
    if (method->current().is_native()) return method;
    name.insert(0, prefix);
  }
  return nullptr;
}

jvmtiError set_prefixes(Call& call, jint count, char** prefixes) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && prefixes == nullptr) return JVMTI_ERROR_NULL_POINTER;
  const std::span texts(prefixes, count);
  if (std::ranges::count(texts, nullptr) != 0) return JVMTI_ERROR_NULL_POINTER;
  reconfigure(call.thread_if_any(), [&] {
    call.env.native_prefixes.assign(texts.begin(), texts.end());
    store_release(tool_hooks.unprefixed_name, unprefixed_name);
    store_release(tool_hooks.wrapped_native, wrapped_native);
  });
  return JVMTI_ERROR_NONE;
}

jvmtiError set_prefix(Call& call, const char* prefix) {
  return set_prefixes(call, prefix == nullptr ? 0 : 1, const_cast<char**>(&prefix));
}

jvmtiError get_jni_table(Call& /*call*/, jniNativeInterface*& table) {
  table = allocate_array<jniNativeInterface>(1);
  *table = *static_cast<const jniNativeInterface*>(hooks.jni_functions);
  return JVMTI_ERROR_NONE;
}

// Threads in native code go on reading the table, so each entry changes atomically.
jvmtiError set_jni_table(Call& call, const jniNativeInterface& table) {
  const WorldStop stop{call.thread(), "JNI table"};
  const auto entries = std::bit_cast<std::array<Address, sizeof table / sizeof(Address)>>(table);
  for (size_t i = 0; i < entries.size(); ++i)
    store_release(at_address<Address>(address_of(hooks.jni_functions))[i], entries[i]);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void on_native_binding(Thread& thread, Method& method, Address& function) {
  for_each_listener(
      thread, &jvmtiEventCallbacks::NativeMethodBind, [&](Environment& env, auto callback) {
        const bool is_primordial = env.phase() == Phase::kPrimordial;
        void* chosen = at_address<void>(function);
        call_agent(thread, callback, &env, is_primordial ? nullptr : jni::env_of(thread),
                   is_primordial ? Handle{} : Handle{&thread.current_thread}, method_id(method),
                   chosen, &chosen);
        function = address_of(chosen);
      });
}

void add_native_functions(FunctionTable& table) {
  offer<set_prefix, During::kAnyPhase, Can::kSetNativePrefix>(table.SetNativeMethodPrefix);
  offer<set_prefixes, During::kAnyPhase, Can::kSetNativePrefix>(table.SetNativeMethodPrefixes);
  offer<get_jni_table, During::kStartOrLive>(table.GetJNIFunctionTable);
  offer<set_jni_table, During::kStartOrLive>(table.SetJNIFunctionTable);
}

}  // namespace bromo::jvmti
