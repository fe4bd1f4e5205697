#include "cache/generated/lambda_classes.h"

#include <algorithm>

#include "base/log/log.h"
#include "base/options/options.h"
#include "cache/application/stand_ins.h"
#include "cache/application/store.h"
#include "heap/access.h"
#include "linker/loaders/access.h"
#include "linker/loading/defining.h"
#include "linker/loading/loading.h"
#include "linker/resolution/linking.h"
#include "linker/resolution/member_names.h"
#include "linker/resolution/nests.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

linker::BootMethod get_protection_domain{library::class_class, "getProtectionDomain",
                                         "()Ljava/security/ProtectionDomain;"};

// Returns nullopt if the class would mention a hidden class, whose name is different in each run.
std::optional<uint64_t> key_of_shape(const LambdaShape& shape) {
  const Method* target = linker::member_name_method(shape.implementation.peek());
  if (target == nullptr || target->is_lambda_form ||
      target->handle_primitive != HandlePrimitive::kNone) {
    return std::nullopt;
  }
  uint64_t key = digest_numbers(RecordKind::kGeneratedClass, digest(target->name->text()),
                                digest(target->descriptor->text()),
                                library::member_flags.at<int32_t>(shape.implementation.peek()),
                                digest(linker::string_to_utf8(shape.method_name.peek())));
  bool is_nameable = true;
  const auto add = [&](Class& type) {
    is_nameable &= !linker::element_class(type).is_hidden;
    key = digest_numbers(key, type.digest);
  };
  add(*shape.caller);
  add(*target->holder);
  for (const Handle type : shape.method_types) {
    const Ref parameters = library::method_type_parameters.get(type.peek());
    key = digest_numbers(key, heap::array_length(parameters));
    add(class_from_mirror(library::method_type_result.get(type.peek())));
    for (int32_t i = 0; i < heap::array_length(parameters); ++i) {
      add(class_from_mirror(heap::load_element(parameters, i)));
    }
  }
  return is_nameable ? std::optional{key} : std::nullopt;
}

Throws<Handle> protection_domain_of(Thread& thread, const Class& type) {
  if (type.loader->is_boot()) return Handle{};
  const auto domain = get_protection_domain.call(thread, {heap::mirror_of(thread, type)});
  if (!domain) return domain.thrown();
  return domain->as_handle();
}

// The library dumps only the classes that it has just made.
bool keeps_lambda_classes() {
  return store != nullptr && std::ranges::none_of(options().properties, [](const auto& property) {
           return property.first.starts_with("jdk.invoke.LambdaMetafactory.");
         });
}

constinit linker::BootClass factory_class{"java/lang/invoke/InnerClassLambdaMetafactory"};
constinit linker::BootClass archive_class{"java/lang/invoke/LambdaProxyClassArchive"};

bool answer_yes() { return true; }

}  // namespace

// The library asks the class CDS whether to use its hooks. Agents ask the same, and take a yes for
// a training run in which they must not start. So only these calls get one.
Throws<void> link_lambda_archive(Thread& thread) {
  // The snapshot gets the two classes, so that no start has to load them.
  if (!keeps_lambda_classes() && options().write_snapshot.empty()) return {};
  const auto factory = factory_class.load(thread);
  if (!factory) return factory.thrown();
  const auto archive = archive_class.load(thread);
  if (!archive) return archive.thrown();
  if (!keeps_lambda_classes()) return {};
  const Address yes = address_of(answer_yes);
  link_stand_in(**factory, "spinInnerClass", "isUsingArchive", yes);
  link_stand_in(**factory, "spinInnerClass", "isDumpingArchive", yes);
  link_stand_in(**archive, "find", "isUsingArchive", yes);
  link_stand_in(**archive, "register", "isDumpingArchive", yes);
  // A record depends on no loader, so the classes of every loader may have them.
  link_stand_in(**archive, "find", "loadedByBuiltinLoader", yes);
  return {};
}

Throws<Class*> define_cached_lambda_class(Thread& thread, const LambdaShape& shape) {
  const std::optional<uint64_t> key = key_of_shape(shape);
  std::optional<RecordReader> record = key ? store->use(thread, *key) : std::nullopt;
  if (!record) return nullptr;
  Class& caller = *shape.caller;
  const auto host = linker::nest_host(thread, caller);
  if (!host) return host;
  const auto domain = protection_domain_of(thread, caller);
  if (!domain) return domain.thrown();
  const auto type = linker::define_class(thread, *caller.loader,
                                         {.bytes = record->get_array<uint8_t>(),
                                          .protection_domain = *domain,
                                          .source = caller.name->text(),
                                          .is_hidden = true,
                                          .is_strong = true,
                                          .nest_host = *host});
  if (!type || !linker::initialize_class(thread, **type)) return thread.thrown();
  log(LogTag::kCache, "Already generated: {}", type->name->text());
  return type;
}

void keep_lambda_class(Thread& thread, const LambdaShape& shape, const Class& generated) {
  if (const std::optional<uint64_t> key = key_of_shape(shape)) {
    RecordWriter record;
    record.put_array(generated.version->write_class_file());
    store->add(thread, RecordKind::kGeneratedClass, *key, record);
  }
}

}  // namespace bromo::cache
