#include "cache/generated/generated_classes.h"

#include <algorithm>

#include "base/log/log.h"
#include "base/options/options.h"
#include "cache/application/stand_ins.h"
#include "cache/application/store.h"
#include "cache/generated/form_shape.h"
#include "cache/generated/generator_inputs.h"
#include "cache/snapshot/snapshot.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/classes/members.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/linkage.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

struct Generator {
  const char* product;  // For the log.
  linker::BootClass user;
  std::string_view caller;
  linker::BootClass holder;
  std::string_view name;
  Address stand_in = 0;
  Method* method = nullptr;  // Set once the generator's call has been linked.
};

using linker::BootClass;

constinit Generator forms{"a lambda form", BootClass{"java/lang/invoke/InvokerBytecodeGenerator"},
                          "generateCustomizedCode",
                          BootClass{"java/lang/invoke/InvokerBytecodeGenerator"},
                          "generateCustomizedCodeBytes"};
constinit Generator species_classes{
    "a species of bound handles", BootClass{"java/lang/invoke/ClassSpecializer$Factory"},
    "generateConcreteSpeciesCode", BootClass{"java/lang/invoke/ClassSpecializer$Factory"},
    "generateConcreteSpeciesCodeFile"};
constinit Generator concatenations{
    "a string concatenation",
    BootClass{"java/lang/invoke/StringConcatFactory$InlineHiddenClassStrategy"}, "generate",
    BootClass{"java/lang/classfile/ClassFile"}, "build"};
constinit Generator proxies{"a proxy class", BootClass{"java/lang/reflect/Proxy$ProxyBuilder"},
                            "defineProxyClass", BootClass{"java/lang/reflect/ProxyGenerator"},
                            "generateProxyClass"};
constinit Generator type_switches{
    "a pattern switch", BootClass{"java/lang/runtime/SwitchBootstraps"}, "generateTypeSwitch",
    BootClass{"java/lang/classfile/ClassFile"}, "build"};

constexpr Generator* kGenerators[] = {&forms, &species_classes, &concatenations, &proxies,
                                      &type_switches};

constinit linker::BootClass list_class{"java/util/List"};
linker::BootMethod list_to_array{list_class, "toArray", "()[Ljava/lang/Object;"};
linker::BootField saves_proxies{proxies.holder, "SAVE_GENERATED_FILES"};

bool may_link_late = false;

void link(Generator& generator, const Class& user) {
  generator.method = link_stand_in(user, generator.caller, generator.name, generator.stand_in);
}

// Only an agent's bytes are verified in the boot loader.
bool is_as_in_library(const Class& type) {
  return !type.linkage->needs_verification && !type.is_redefined;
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
        digest_numbers(RecordKind::kGeneratedClass, digest(generator_.product), *input);
    std::optional<RecordReader> record = store->use(thread_, key);
    return record ? recall(*record) : call_and_keep(key);
  }

 private:
  using Places = std::optional<std::vector<FormShape::Place>>;

  Throws<Handle> call_generator() {
    Method& method = *generator_.method;
    Method& target = method.is_static() ? method
                                        : *select_method(class_of(arguments_[0].as_handle().peek()),
                                                         method, linker::dispatch_of(method));
    const auto result = call_java(thread_, target, arguments_);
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

}  // namespace

// The snapshot also vouches that no property has changed what its generators do, and that they were
// loaded before any Java agent.
void link_generators(const GeneratorStandIns& stand_ins) {
  if (store == nullptr || !has_snapshot()) return;
  forms.stand_in = stand_ins.form;
  species_classes.stand_in = stand_ins.species;
  concatenations.stand_in = stand_ins.concatenation;
  proxies.stand_in = stand_ins.proxy;
  type_switches.stand_in = stand_ins.type_switch;
  may_link_late = options().verification != Verification::kNone &&
                  std::ranges::none_of(options().properties, [](const auto& property) {
                    return property.first.starts_with("java.lang.invoke.");
                  });
  for (Generator* generator : kGenerators) {
    const Class* user = generator->user.if_loaded();
    if (user != nullptr && (user->is_initialized() || !may_link_late)) link(*generator, *user);
  }
}

Throws<void> link_generator_in(Thread& thread, const Class& user) {
  if (!may_link_late || !user.loader->is_boot()) return {};
  for (Generator* generator : kGenerators) {
    if (generator->method != nullptr || user.name->text() != generator->user.name()) continue;
    const auto holder = generator->holder.load(thread);
    if (!holder) return holder.thrown();
    if (is_as_in_library(user) && is_as_in_library(**holder)) link(*generator, user);
  }
  return {};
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
  return Generation{thread, concatenations, arguments}.run(digest_concatenation(recipe.peek()));
}

// The generator itself writes the files that a program has asked to see.
Throws<Handle> generate_proxy(Thread& thread, Handle loader, Handle name, Handle interfaces,
                              int32_t access) {
  const auto array = list_to_array.call(thread, {interfaces});
  if (!array) return array.thrown();
  const JavaValue arguments[] = {loader, name, interfaces, access};
  return Generation{thread, proxies, arguments}.run(
      saves_proxies.at<bool>(saves_proxies.statics())
          ? std::nullopt
          : digest_proxy(name.peek(), array->as_handle().peek(), access));
}

Throws<Handle> generate_type_switch(Thread& thread, Handle context, Handle name, Handle recipe) {
  const JavaValue arguments[] = {context, name, recipe};
  return Generation{thread, type_switches, arguments}.run(
      digest_type_switch(name.peek(), recipe.peek()));
}

}  // namespace bromo::cache
