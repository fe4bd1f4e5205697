#include "cache/generated/form_shape.h"

#include <algorithm>

#include "base/digest.h"
#include "heap/access.h"
#include "linker/tables/boxing.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

using linker::BootClass;
using linker::BootField;
using linker::BootMethod;

constinit BootClass generator_class{"java/lang/invoke/InvokerBytecodeGenerator"};
BootField generator_form{generator_class, "lambdaForm"};
BootField generator_class_name{generator_class, "className"};
BootField generator_method_name{generator_class, "invokerName"};
BootField generator_method_type{generator_class, "invokerType"};
BootField generator_data{generator_class, "classData"};
constinit BootClass datum_class{"java/lang/invoke/InvokerBytecodeGenerator$ClassData"};
BootField datum_value{datum_class, "value"};

constinit BootClass form_class{"java/lang/invoke/LambdaForm"};
BootField form_arity{form_class, "arity"};
BootField form_result{form_class, "result"};
BootField form_is_inlined{form_class, "forceInline"};
BootField form_customized{form_class, "customized"};
BootField form_names{form_class, "names"};
constinit BootClass name_class{"java/lang/invoke/LambdaForm$Name"};
BootField name_type{name_class, "type"};
BootField name_index{name_class, "index"};
BootField name_function{name_class, "function"};
BootField name_arguments{name_class, "arguments"};
constinit BootClass function_class{"java/lang/invoke/LambdaForm$NamedFunction"};
BootField function_member{function_class, "member"};
BootField function_handle{function_class, "resolvedHandle"};
BootMethod resolve_function{function_class, "resolvedHandle", "()Ljava/lang/invoke/MethodHandle;"};

BootField handle_type{library::method_handle_class, "type"};
constinit BootClass intrinsic_class{"java/lang/invoke/MethodHandleImpl$IntrinsicMethodHandle"};
BootField intrinsic_name{intrinsic_class, "intrinsicName"};
BootField intrinsic_data{intrinsic_class, "intrinsicData"};

constinit BootClass enum_class{"java/lang/Enum"};
BootField enum_ordinal{enum_class, "ordinal"};
constinit BootClass list_class{"java/util/List"};
BootMethod list_to_array{list_class, "toArray", "()[Ljava/lang/Object;"};
BootMethod list_clear{list_class, "clear", "()V"};
BootMethod list_add{list_class, "add", "(Ljava/lang/Object;)Z"};

void for_each_element(Ref array, FunctionRef<void(Ref)> visit) {
  for (int32_t i = 0; i < heap::array_length(array); ++i) visit(heap::load_element(array, i));
}

}  // namespace

template <typename... Numbers>
void FormShape::add(Numbers... numbers) {
  sum_ = digest_numbers(sum_, numbers...);
}

FormShape::FormShape(Thread& thread, Handle generator) : thread_{thread}, generator_{generator} {
  add_text(generator_class_name.get(generator.peek()));
  add_text(generator_method_name.get(generator.peek()));
  add_type(generator_method_type.get(generator.peek()));
  const Ref form = generator_form.get(generator.peek());
  add_identity(form);
  add(form_arity.at<int32_t>(form), form_result.at<int32_t>(form), form_is_inlined.at<bool>(form),
      heap::array_length(form_names.get(form)));
  add_handle(form_customized.get(form));
  for_each_element(form_names.get(form), [&](Ref name) { add_name(name); });
  add_subtypings();
  is_known_ &= objects_.size() <= UINT16_MAX;
}

// Returns false if there is no more to add: the object is null, or has appeared before.
bool FormShape::add_identity(Ref object) {
  const size_t number = std::ranges::find(objects_, object, &Handle::peek) - objects_.begin();
  add(object.is_null(), number);
  if (object.is_null() || number < objects_.size()) return false;
  objects_.push_back(thread_.handle(object));
  return true;
}

void FormShape::add_text(Ref string) {
  is_known_ &= !string.is_null();
  if (!string.is_null()) add(digest(linker::string_to_utf8(string)));
}

// `type` is a Class or a MethodType.
void FormShape::add_type(Ref type) {
  if (!add_identity(type)) return;
  if (library::method_type_class.is_instance(type)) {
    add(heap::array_length(library::method_type_parameters.get(type)));
    add_type(library::method_type_result.get(type));
    for_each_element(library::method_type_parameters.get(type), [&](Ref each) { add_type(each); });
  } else if (class_of(type).kind == ClassKind::kMirror) {
    add(classes_.emplace_back(&class_from_mirror(type))->digest);
  } else {
    is_known_ = false;
  }
}

void FormShape::add_handle(Ref handle) {
  if (!add_identity(handle)) return;
  add_type(handle_type.get(handle));
  add(intrinsic_class.is_instance(handle));
  if (!intrinsic_class.is_instance(handle)) return;
  add(enum_ordinal.at<int32_t>(intrinsic_name.get(handle)));
  add_argument(intrinsic_data.get(handle));
}

void FormShape::add_function(Ref function) {
  if (!add_identity(function)) return;
  add_handle(function_handle.get(function));
  const Ref member = function_member.get(function);
  if (!add_identity(member)) return;
  add(library::member_flags.at<int32_t>(member));
  add_text(library::member_name.get(member));
  add_type(library::member_holder.get(member));
  add_type(library::member_type.get(member));
}

// Strings, numbers and the contents of an array go into the class file. Of those, only the
// library's counts and positions are let through, which are ints. Other objects become class data.
void FormShape::add_argument(Ref argument) {
  if (name_class.is_instance(argument)) return add_name(argument);
  const ValueKind kind = linker::boxed_kind(argument);
  add(kind);
  if (kind == ValueKind::kInt) return add(linker::unbox(argument, kind).bits());
  if (argument.is_null() || class_of(argument).kind == ClassKind::kMirror)
    return add_type(argument);
  const Class& type = class_of(argument);
  is_known_ &=
      kind == ValueKind::kReference && !type.is_array() && &type != linker::well_known.string;
  // A handle may also be a function's, here or later, and is described only once.
  if (library::method_handle_class.is_instance(argument)) return add_handle(argument);
  if (library::method_type_class.is_instance(argument)) return add_type(argument);
  is_known_ &=
      !library::member_name_class.is_instance(argument) && !function_class.is_instance(argument);
  add_identity(argument);
}

void FormShape::add_name(Ref name) {
  if (!add_identity(name)) return;
  const Ref arguments = name_arguments.get(name);
  add(name_index.at<int16_t>(name), enum_ordinal.at<int32_t>(name_type.get(name)),
      arguments.is_null() ? 0 : heap::array_length(arguments));
  add_function(name_function.get(name));
  if (!arguments.is_null()) for_each_element(arguments, [&](Ref each) { add_argument(each); });
}

// Subtype relations decide which casts are left out, and digests do not determine them across
// loaders.
void FormShape::add_subtypings() {
  for (const Class* type : classes_) {
    for (const Class* other : classes_) add(type->is_subtype_of(*other));
  }
}

std::optional<FormShape::Place> FormShape::place_of(Ref value) const {
  for (const bool is_handle : {false, true}) {
    const auto found = std::ranges::find_if(objects_, [&](Handle object) {
      if (!is_handle) return object.peek() == value;
      return function_class.is_instance(object.peek()) &&
             function_handle.get(object.peek()) == value;
    });
    if (found != objects_.end()) {
      return Place{static_cast<uint16_t>(found - objects_.begin()), is_handle};
    }
  }
  return std::nullopt;
}

Throws<std::optional<std::vector<FormShape::Place>>> FormShape::find_class_data() const {
  const auto data = list_to_array.call(thread_, {generator_data.get(thread_, generator_)});
  if (!data) return data.thrown();
  std::optional<std::vector<Place>> places{std::in_place};
  for_each_element(data->as_handle().peek(), [&](Ref datum) {
    const std::optional<Place> place = place_of(datum_value.get(datum));
    if (!place) places.reset();
    if (place && places) places->push_back(*place);
  });
  return places;
}

Throws<void> FormShape::set_class_data(std::span<const Place> places) const {
  const Handle data = generator_data.get(thread_, generator_);
  if (!list_clear.call(thread_, {data})) return thread_.thrown();
  for (const auto [object, is_handle] : places) {
    const auto value = is_handle != 0 ? resolve_function.call(thread_, {objects_[object]})
                                      : JavaValue{objects_[object]};
    if (!value) return value.thrown();
    const auto datum = datum_class.allocate(thread_);
    if (!datum) return datum.thrown();
    datum_value.set(*datum, value->as_handle());
    if (!list_add.call(thread_, {data, *datum})) return thread_.thrown();
  }
  return {};
}

}  // namespace bromo::cache
