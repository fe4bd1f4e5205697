#include "api/jfr/store/library.h"

#include <algorithm>

#include "heap/access.h"
#include "heap/allocation.h"
#include "layout/metadata/method.h"
#include "linker/loaders/loaders.h"
#include "linker/loading/loading.h"
#include "linker/resolution/linking.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/strings.h"

namespace bromo::jfr {
namespace {

Throws<JavaValue> call_named(Thread& thread, const Class& type, std::string_view name,
                             std::span<const JavaValue> arguments) {
  const size_t end = std::min(name.find('('), name.size());
  size_t slots = 0;
  for (const JavaValue& each : arguments)
    slots += each.kind() == ValueKind::kLong || each.kind() == ValueKind::kDouble ? 2 : 1;
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    for (const Method& method : holder->methods) {
      if (method.name->text() == name.substr(0, end) && method.argument_slots == slots &&
          method.descriptor->text().starts_with(name.substr(end)))
        return call_java(thread, method, arguments);
    }
  }
  return thread.raise(Error::kNoSuchMethod, "{}.{}", type.external_name(), name);
}

}  // namespace

const Field& field_named(const Class& type, std::string_view name) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (holder->loader->is_boot() && field.name->text() == name) return field;
    }
  }
  fatal("the class library lacks the field {}.{}", type.external_name(), name);
}

Ref reference_field(Ref object, std::string_view name) {
  return heap::load_reference(object, field_named(class_of(object), name).offset);
}

std::string text_of(Ref string) { return string.is_null() ? "" : linker::string_to_utf8(string); }

Throws<Handle> new_text(Thread& thread, std::string_view text) {
  const auto bytes =
      new_array(thread, std::span{reinterpret_cast<const uint8_t*>(text.data()), text.size()});
  const auto encoding = bytes ? linker::new_string(thread, "UTF-8") : bytes;
  if (!encoding) return encoding;
  return construct(thread, "java/lang/String", {*bytes, *encoding}, "([BLjava/lang/String;)");
}

Throws<Class*> library_class(Thread& thread, std::string_view name) {
  const auto type = linker::load_class(thread, linker::boot_loader(), name);
  if (!type || !linker::initialize_class(thread, **type)) return thread.thrown();
  return type;
}

Throws<JavaValue> call_static(Thread& thread, std::string_view class_name, std::string_view name,
                              std::initializer_list<JavaValue> arguments) {
  const auto type = library_class(thread, class_name);
  if (!type) return type.thrown();
  return call_named(thread, **type, name, arguments);
}

Throws<JavaValue> call_method(Thread& thread, std::string_view name,
                              std::initializer_list<JavaValue> arguments) {
  return call_named(thread, heap::type_of(arguments.begin()->as_handle()), name, arguments);
}

Throws<Handle> construct(Thread& thread, std::string_view class_name,
                         std::initializer_list<JavaValue> arguments, std::string_view parameters) {
  const auto type = library_class(thread, class_name);
  if (!type) return type.thrown();
  const auto object = heap::allocate_instance(thread, **type);
  if (!object) return object;
  std::vector<JavaValue> with_receiver{*object};
  with_receiver.insert(with_receiver.end(), arguments);
  if (!call_named(thread, **type, format("<init>{}", parameters), with_receiver))
    return thread.thrown();
  return object;
}

template <typename T>
Throws<Handle> new_array(Thread& thread, std::span<const T> elements) {
  const auto type = library_class(thread, sizeof(T) == 1 ? "[B" : sizeof(T) == 4 ? "[I" : "[J");
  if (!type) return type.thrown();
  const auto array = heap::allocate_array(thread, **type, static_cast<int32_t>(elements.size()));
  if (array) std::ranges::copy(elements, heap::elements<T>(*array).begin());
  return array;
}

template Throws<Handle> new_array(Thread&, std::span<const uint8_t>);
template Throws<Handle> new_array(Thread&, std::span<const int32_t>);
template Throws<Handle> new_array(Thread&, std::span<const int64_t>);

std::vector<std::string> texts_of(Ref array) {
  std::vector<std::string> texts;
  for (int32_t i = 0; !array.is_null() && i < array.array_length(); ++i)
    texts.push_back(text_of(heap::load_element(array, i)));
  return texts;
}

}  // namespace bromo::jfr
