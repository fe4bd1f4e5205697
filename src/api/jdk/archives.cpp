// jdk.internal.misc.CDS: the library's hooks for what comes from the snapshot or the application
// cache.
#include "api/jdk/archives.h"

#include "api/entry.h"
#include "base/options/options.h"
#include "cache/generated/generated_classes.h"
#include "cache/generated/lambda_classes.h"
#include "cache/loading/inflated_classes.h"
#include "cache/loading/jar_entries.h"
#include "cache/snapshot/module_options.h"
#include "cache/snapshot/snapshot.h"

namespace bromo::api {
namespace {

cache::LambdaShape shape_of(jclass caller, jstring name, jobject implementation, auto... types) {
  return {&class_of(caller), handle_of(name), handle_of(implementation), {handle_of(types)...}};
}

template <auto generate, typename... Objects>
jobject stand_in(JNIEnv* env, Objects... arguments) {
  return enter(env, [&](Thread& thread) { return generate(thread, handle_of(arguments)...); });
}

jobject generate_proxy(JNIEnv* env, jclass /*generator*/, jobject loader, jstring name,
                       jobject interfaces, jint access) {
  return enter(env, [&](Thread& thread) {
    return cache::generate_proxy(thread, handle_of(loader), handle_of(name), handle_of(interfaces),
                                 access);
  });
}

jlong inflate_bytes(JNIEnv* env, jobject inflater, jlong stream, jbyteArray input,
                    jint input_offset, jint input_length, jbyteArray output, jint output_offset,
                    jint output_length) {
  return enter(env, [&](Thread& thread) {
    return cache::inflate_bytes(thread, handle_of(inflater), stream,
                                {handle_of(input), input_offset, input_length},
                                {handle_of(output), output_offset, output_length});
  });
}

}  // namespace

void link_stand_ins() {
  cache::link_jar_reader(address_of(stand_in<cache::read_jar_entry, jobject>),
                         address_of(stand_in<cache::map_resource, jobject>));
  cache::link_inflater(address_of(inflate_bytes));
  cache::link_generators(
      {address_of(stand_in<cache::generate_form, jobject>),
       address_of(stand_in<cache::generate_species, jobject, jobject, jobject>),
       address_of(stand_in<cache::generate_concatenation, jobject, jobject, jobject>),
       address_of(generate_proxy),
       address_of(stand_in<cache::generate_type_switch, jobject, jobject, jobject>)});
}

BROMO_EXPORT jint JVM_GetCDSConfigStatus() {
  constexpr jint kSavesModuleGraph = 4;
  return options().write_snapshot.empty() ? 0 : kSavesModuleGraph;
}

BROMO_EXPORT jclass JVM_LookupLambdaProxyClassFromArchive(JNIEnv* env, jclass caller, jstring name,
                                                          jobject factory_type, jobject method_type,
                                                          jobject implementation,
                                                          jobject dynamic_type) {
  return enter(env, [&](Thread& thread) {
    return mirror_of(cache::define_cached_lambda_class(
        thread, shape_of(caller, name, implementation, factory_type, method_type, dynamic_type)));
  });
}

BROMO_EXPORT void JVM_RegisterLambdaProxyClassForArchiving(JNIEnv* env, jclass caller, jstring name,
                                                           jobject factory_type,
                                                           jobject method_type,
                                                           jobject implementation,
                                                           jobject dynamic_type, jclass generated) {
  enter(env, [&](Thread& thread) {
    cache::keep_lambda_class(
        thread, shape_of(caller, name, implementation, factory_type, method_type, dynamic_type),
        class_of(generated));
  });
}

// The order of immutable sets need not be the same in every snapshot.
BROMO_EXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }

BROMO_EXPORT void JVM_InitializeFromArchive(JNIEnv* env, jclass holder) {
  enter(env,
        [&](Thread& thread) { return cache::prepare_archived_objects(thread, class_of(holder)); });
}

// The snapshot drops each method handle that would need such a barrier.
BROMO_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS(JNIEnv* /*env*/, jclass /*type*/) {
  return JNI_FALSE;
}

// The VM's records of these modules came with the snapshot.
BROMO_EXPORT void JVM_DefineArchivedModules(JNIEnv* env, jobject /*platform_loader*/,
                                            jobject /*system_loader*/) {
  enter(env, [](Thread& thread) { return cache::apply_module_options(thread); });
}

}  // namespace bromo::api
