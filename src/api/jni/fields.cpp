// Reading and writing fields from C.
#include "api/jni/functions.h"
#include "api/jni/ids.h"
#include "heap/access.h"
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

template <typename Type, typename Object>
Type get_field(JNIEnv* env, Object object, jfieldID id) {
  using Value = std::conditional_t<std::is_same_v<Type, jobject>, Ref, Type>;
  return enter(env, [&](Thread& thread) -> Value {
    const Handle target = handle_of(object);
    const auto held = field_of(thread, id, target.peek());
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
void set_field(JNIEnv* env, Object object, jfieldID id, Type value) {
  enter(env, [&](Thread& thread) {
    const Handle target = handle_of(object);
    const auto held = field_of(thread, id, target.peek());
    if (!held) return;
    Field& field = **held;
    notify_tools(tool_hooks.jni_field_access, thread, field, target, &value);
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
