#include "cache/generated/generator_inputs.h"

#include <algorithm>

#include "base/digest.h"
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "linker/classes/members.h"
#include "linker/loading/loading.h"
#include "linker/tables/library_members.h"
#include "linker/tables/linkage.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

constinit linker::BootClass description_class{"jdk/internal/constant/ClassOrInterfaceDescImpl"};
linker::BootField description_text{description_class, "descriptor"};

class InputDigest {
 public:
  explicit InputDigest(Ref name) : sum_{digest(linker::string_to_utf8(name))} {}

  void add(uint64_t number) { sum_ = digest_numbers(sum_, number); }

  // A hidden class has another name in each run, and a digest does not follow a redefinition.
  void add_class(Class* type) {
    if (type == nullptr || linker::element_class(*type).is_hidden || type->is_redefined)
      return refuse();
    add(type->digest);
  }

  // A proxy's code depends on how the types that its methods return and throw are related.
  void add_interface(Class& type) {
    add_class(&type);
    for (const Method& method : type.methods) {
      if (method.is_static() || !method.is_public()) continue;
      const std::string_view result = classfile::result_descriptor(method.descriptor->text());
      if (classfile::kind_of(result) == ValueKind::kReference)
        add_class(linker::find_loaded_class(*type.loader, classfile::class_name_of(result)));
      for (const classfile::PoolIndex index : method.attributes().exceptions(method.pool()))
        add_class(linker::find_loaded_class(*type.loader, method.pool().class_name(index)));
    }
  }

  // Any label but a class is a constant of the program.
  void add_label(Ref label) {
    const bool is_class = !label.is_null() && &class_of(label) == linker::well_known.mirror;
    add_class(is_class ? &class_from_mirror(label) : nullptr);
  }

  void refuse() { is_refused_ = true; }
  std::optional<uint64_t> result() const {
    return is_refused_ ? std::nullopt : std::optional{sum_};
  }

 private:
  uint64_t sum_;
  bool is_refused_ = false;
};

}  // namespace

// The recipe is an inner class's instance, which has captured the erased type of the arguments. The
// fixed parts of the text reach the class file only if the concatenation is static.
std::optional<uint64_t> digest_concatenation(Ref recipe) {
  const Class& type = class_of(recipe);
  const Field* is_static = linker::find_declared_field(type, "val$staticConcat", "Z");
  const Field* arguments =
      linker::find_declared_field(type, "val$concatArgs", "Ljava/lang/invoke/MethodType;");
  if (is_static == nullptr || arguments == nullptr || recipe.field<bool>(is_static->offset)) {
    return std::nullopt;
  }
  const Ref method_type = heap::load_reference(recipe, arguments->offset);
  const Ref parameters = library::method_type_parameters.get(method_type);
  uint64_t sum = class_from_mirror(library::method_type_result.get(method_type)).digest;
  for (int32_t i = 0; i < heap::array_length(parameters); ++i) {
    sum = digest_numbers(sum, class_from_mirror(heap::load_element(parameters, i)).digest);
  }
  return sum;
}

std::optional<uint64_t> digest_proxy(Ref class_name, Ref interfaces, int32_t access) {
  InputDigest input{class_name};
  input.add(access);
  for (int32_t i = 0; i < heap::array_length(interfaces); ++i) {
    Class& type = class_from_mirror(heap::load_element(interfaces, i));
    input.add_interface(type);
    for (Class* inherited : type.linkage->all_interfaces) input.add_interface(*inherited);
  }
  return input.result();
}

// The recipe is a lambda that has captured the selector's class, the labels and a flag. It has
// lists too if the generator is to fill them, which a record could not do.
std::optional<uint64_t> digest_type_switch(Ref class_description, Ref recipe) {
  if (!description_class.is_instance(class_description)) return std::nullopt;
  InputDigest input{description_text.get(class_description)};
  for (const Field& field : class_of(recipe).fields) {
    const bool is_reference = field.kind == ValueKind::kReference;
    if (field.is_static() || (!is_reference && field.kind != ValueKind::kBoolean))
      return std::nullopt;
    const Ref value = is_reference ? heap::load_reference(recipe, field.offset) : Ref{};
    if (value.is_null()) {
      input.add(!is_reference && recipe.field<bool>(field.offset) ? 1 : 0);
    } else if (class_of(value).kind == ClassKind::kReferenceArray) {
      for (int32_t i = 0; i < heap::array_length(value); ++i)
        input.add_label(heap::load_element(value, i));
    } else {
      input.add_label(value);
    }
  }
  return input.result();
}

}  // namespace bromo::cache
