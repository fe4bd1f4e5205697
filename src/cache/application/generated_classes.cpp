#include "cache/application/generated_classes.h"

#include <algorithm>

#include "base/log/log.h"
#include "cache/application/form_shape.h"
#include "cache/application/stand_ins.h"
#include "cache/application/store.h"
#include "cache/snapshot/snapshot.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/classes/members.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

struct Generator {
  const char* product;  // For the log.
  linker::BootClass user;
  std::string_view caller;
  std::string_view name;
  Method* method = nullptr;  // Set once the generator's call has been linked.
};

constinit Generator forms{"a lambda form",
                          linker::BootClass{"java/lang/invoke/InvokerBytecodeGenerator"},
                          "generateCustomizedCode", "generateCustomizedCodeBytes"};
constinit Generator species_classes{
    "a species of bound handles", linker::BootClass{"java/lang/invoke/ClassSpecializer$Factory"},
    "generateConcreteSpeciesCode", "generateConcreteSpeciesCodeFile"};
constinit Generator concatenations{
    "a string concatenation",
    linker::BootClass{"java/lang/invoke/StringConcatFactory$InlineHiddenClassStrategy"}, "generate",
    "build"};

void link(Generator& generator, Address function) {
  if (const Class* user = generator.user.if_loaded()) {
    generator.method = link_stand_in(*user, generator.caller, generator.name, function);
  }
}

class Generation {
 public:
  // `form` is null for a class that has no class data.
  Generation(Thread& thread, const Generator& generator, std::span<const JavaValue> arguments,
             const FormShape* form = nullptr)
      : thread_{thread}, generator_{generator}, arguments_{arguments}, form_{form} {}

  // `input` is a digest of all that the generator reads, if there can be one.
  Throws<Handle> run(std::optional<uint64_t> input) {
    if (!input || generator_.method->holder->is_redefined) return call_generator();
    const uint64_t key =
        digest_numbers(RecordKind::kGeneratedClass, digest(generator_.name), *input);
    std::optional<RecordReader> record = store->use(thread_, key);
    return record ? recall(*record) : call_and_keep(key);
  }

 private:
  using Places = std::optional<std::vector<FormShape::Place>>;

  Throws<Handle> call_generator() {
    Method& method = *generator_.method;
    const Class& receiver = class_of(arguments_[0].as_handle().peek());
    const auto result = call_java(
        thread_, *select_method(receiver, method, linker::dispatch_of(method)), arguments_);
    if (!result) return result.thrown();
    return result->as_handle();
  }

  Throws<Handle> call_and_keep(uint64_t key) {
    const auto bytes = call_generator();
    if (!bytes) return bytes;
    const Throws<Places> places =
        form_ != nullptr ? form_->find_class_data() : Places{std::in_place};
    if (!places) return places.thrown();
    if (const Places& known = *places) {
      RecordWriter record;
      record.put_array(heap::elements<int8_t>(*bytes));
      record.put_array(*known);
      store->add(thread_, RecordKind::kGeneratedClass, key, record);
    }
    return bytes;
  }

  Throws<Handle> recall(RecordReader& record) {
    const std::span<const int8_t> contents = record.get_array<int8_t>();
    if (kAssertions) {
      const auto fresh = call_generator();
      if (!fresh) return fresh;
      BROMO_CHECK(std::ranges::equal(heap::elements<int8_t>(*fresh), contents));
    }
    if (form_ != nullptr && !form_->set_class_data(record.get_array<FormShape::Place>())) {
      return thread_.thrown();
    }
    const auto bytes =
        heap::allocate_array(thread_, linker::primitive_array_class(ValueKind::kByte),
                             static_cast<int32_t>(contents.size()));
    if (bytes) std::ranges::copy(contents, heap::elements<int8_t>(*bytes).begin());
    log(LogTag::kCache, "Already generated: {}", generator_.product);
    return bytes;
  }

  Thread& thread_;
  const Generator& generator_;
  std::span<const JavaValue> arguments_;
  const FormShape* form_;
};

// The recipe is an inner class's instance, which has captured the erased type of the arguments. The
// fixed parts of the text reach the class file only if the concatenation is static.
std::optional<uint64_t> digest_recipe(Ref recipe) {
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

}  // namespace

// The snapshot also vouches that no property has changed what the generators do, and that they
// were loaded before any Java agent.
void link_generators(const GeneratorStandIns& stand_ins) {
  if (store == nullptr || !has_snapshot()) return;
  link(forms, stand_ins.form);
  link(species_classes, stand_ins.species);
  link(concatenations, stand_ins.concatenation);
}

Throws<Handle> generate_form(Thread& thread, Handle generator) {
  const FormShape shape{thread, generator};
  const JavaValue arguments[] = {generator};
  return Generation{thread, forms, arguments, &shape}.run(shape.key());
}

// The name spells out the types of the fields.
Throws<Handle> generate_species(Thread& thread, Handle factory, Handle class_name, Handle species) {
  const JavaValue arguments[] = {factory, class_name, species};
  return Generation{thread, species_classes, arguments}.run(
      digest(linker::string_to_utf8(class_name.peek()), class_of(factory.peek()).digest));
}

Throws<Handle> generate_concatenation(Thread& thread, Handle context, Handle name, Handle recipe) {
  const JavaValue arguments[] = {context, name, recipe};
  return Generation{thread, concatenations, arguments}.run(digest_recipe(recipe.peek()));
}

}  // namespace bromo::cache
