// Reading and writing fields from C.
#include <atomic>
#include <optional>

#include "api/jni/functions.h"
#include "api/jni/ids.h"
#include "heap/access.h"
#include "linker/classes/field_writes.h"
#include "threads/tool_hooks.h"

namespace bromo::jni {
namespace {

heap::Order order_of(const Field& field) {
  return field.is_volatile() ? heap::Order::kVolatile : heap::Order::kPlain;
}

// The class that C code passes for a static field may be a subclass of the holder.
Ref container_of(const Field& field, Handle target) {
  return field.is_static() ? heap::mirror_of(*field.holder) : target.peek();
}

// A stop arms the thread's poll before it moves anything, and only the thread disarms it.
bool has_been_stopped(const Thread& thread) {
  std::atomic_thread_fence(std::memory_order_acquire);
  return load_relaxed(thread.poll_word) == kPollArmed;
}

// Reads a primitive field while the thread stays in native code, which spares it a fence. What a
// strong handle refers to moves only while the world is stopped, and the heap stays mapped, so the
// read is safe and can be validated afterwards. Returns nullopt if the thread has to enter the VM.
template <typename Type>
std::optional<Type> read_speculatively(const Thread& thread, jobject object, jfieldID id) {
  const linker::MemberId member = member_id(id);
  if (object == nullptr || is_weak(object) || linker::link_in(member) == 0 ||
      load_relaxed(tool_hooks.jni_field_access) != nullptr) {
    return {};
  }
  const Ref target = load_relaxed(*slot_of(object));
  // The id of a class that can be unloaded is followed only if the object keeps that class alive.
  if (const uint32_t serial = linker::serial_in(member); serial != 0) {
    const Header header = load_relaxed(target.header());
    if (has_been_stopped(thread) || Class::from_id(header.class_id()).serial != serial) return {};
  }
  const Field& field = linker::field_of(member);
  const Type value = heap::load<Type>(field.is_static() ? heap::mirror_of(*field.holder) : target,
                                      field.offset, heap::Order::kVolatile);
  return has_been_stopped(thread) ? std::nullopt : std::optional{value};
}

template <typename Type>
[[gnu::noinline]] Type get_field_in_vm(JNIEnv* env, jobject object, jfieldID id) {
  using Value = std::conditional_t<std::is_same_v<Type, jobject>, Ref, Type>;
  return enter(env, [&](Thread& thread) -> Value {
    const Handle target = handle_of(object);
    const auto held = field_of(thread, id, target);
    if (!held) return {};
    Field& field = **held;
    notify_tools(tool_hooks.jni_field_access, thread, field, target, nullptr);
    if constexpr (std::is_same_v<Type, jobject>) {
      return heap::load_reference(container_of(field, target), field.offset, order_of(field));
    } else {
      return heap::load<Type>(container_of(field, target), field.offset, order_of(field));
    }
  });
}

template <typename Type, typename Object>
Type get_field(JNIEnv* env, Object object, jfieldID id) {
  if constexpr (!std::is_same_v<Type, jobject>) {
    if (const auto value = read_speculatively<Type>(thread_of(env), object, id)) return *value;
  }
  return get_field_in_vm<Type>(env, object, id);
}

template <typename Type, typename Object>
void set_field(JNIEnv* env, Object object, jfieldID id, Type value) {
  enter(env, [&](Thread& thread) {
    const Handle target = handle_of(object);
    const auto held = field_of(thread, id, target);
    if (!held) return;
    Field& field = **held;
    notify_tools(tool_hooks.jni_field_access, thread, field, target, &value);
    linker::allow_rewriting(thread, field);
    const Ref container = container_of(field, target);
    if constexpr (std::is_same_v<Type, jobject>) {
      heap::store_reference(container, field.offset, handle_of(value), order_of(field));
    } else {
      if constexpr (std::is_same_v<Type, jboolean>) value &= 1;  // As putfield does.
      heap::store<Type>(container, field.offset, value, order_of(field));
    }
  });
}

}  // namespace

void add_field_functions(FunctionTable& table) {
#define BROMO_FILL(Name, Type)                            \
  table.Get##Name##Field = get_field<Type, jobject>;      \
  table.Set##Name##Field = set_field<Type, jobject>;      \
  table.GetStatic##Name##Field = get_field<Type, jclass>; \
  table.SetStatic##Name##Field = set_field<Type, jclass>;
  BROMO_JNI_PRIMITIVES(BROMO_FILL)
  BROMO_FILL(Object, jobject)
#undef BROMO_FILL
}

}  // namespace bromo::jni
