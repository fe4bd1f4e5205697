// The JVM_* functions that find and define classes.
#include "api/entry.h"
#include "classfile/descriptor.h"
#include "linker/loaders/access.h"
#include "linker/loading/defining.h"
#include "linker/loading/loading.h"
#include "linker/resolution/linking.h"
#include "linker/resolution/nests.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::api {
namespace {

// The flags of JVM_LookupDefineClass.
constexpr jint kNestmate = 1;
constexpr jint kHidden = 2;
constexpr jint kStrong = 4;
constexpr jint kHonoursVmAnnotations = 8;

std::string_view text_or_empty(const char* text) { return text == nullptr ? "" : text; }

std::span<const uint8_t> bytes_of(const jbyte* bytes, jsize length) {
  return {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)};
}

}  // namespace

BROMO_EXPORT jclass JVM_FindPrimitiveClass(JNIEnv* env, const char* name) {
  return enter(env,
               [&](Thread& /*thread*/) { return mirror_of(linker::find_primitive_class(name)); });
}

BROMO_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return enter(env, [&](Thread& thread) {
    return mirror_of(
        linker::load_class_or_null(thread, linker::boot_loader(), text_or_empty(name)));
  });
}

BROMO_EXPORT jclass JVM_FindClassFromCaller(JNIEnv* env, const char* name, jboolean initialize,
                                            jobject loader, jclass /*caller*/) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const auto record = linker::loader_of(thread, handle_of(loader));
    if (!record) return record.thrown();
    const auto type = linker::load_class_or_null(thread, **record, name);
    if (!type) return type.thrown();
    if (*type == nullptr) return thread.raise_with_message(Error::kClassNotFound, name);
    if (initialize != 0 && !linker::initialize_class(thread, **type)) return thread.thrown();
    return linker::mirror_of(thread, **type);
  });
}

BROMO_EXPORT jclass JVM_FindLoadedClass(JNIEnv* env, jobject loader, jstring name) {
  return enter(env, [&](Thread& /*thread*/) {
    const Loader* record = linker::find_loader(ref_of(loader));
    if (record == nullptr || ref_of(name).is_null()) return Ref{};
    return mirror_of(linker::find_loaded_class(
        *record, linker::internal_name(linker::string_to_utf8(ref_of(name)))));
  });
}

BROMO_EXPORT jclass JVM_DefineClassWithSource(JNIEnv* env, const char* name, jobject loader,
                                              const jbyte* bytes, jsize length,
                                              jobject protection_domain, const char* source) {
  return enter(env, [&](Thread& thread) {
    return mirror_of(
        linker::define_class(thread, handle_of(loader),
                             {.bytes = bytes_of(bytes, length),
                              .name = text_or_empty(name),
                              .protection_domain = handle_of(protection_domain),
                              .source = source == nullptr ? "__JVM_DefineClass__" : source}));
  });
}

BROMO_EXPORT jclass JVM_LookupDefineClass(JNIEnv* env, jclass lookup, const char* name,
                                          const jbyte* bytes, jsize length,
                                          jobject protection_domain, jboolean initialize,
                                          jint flags, jobject class_data) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    Class& from = class_of(lookup);
    const auto host = (flags & kNestmate) != 0 ? linker::nest_host(thread, from) : nullptr;
    if (!host) return host.thrown();
    const auto type = linker::define_class(thread, *from.loader,
                                           {.bytes = bytes_of(bytes, length),
                                            .name = text_or_empty(name),
                                            .protection_domain = handle_of(protection_domain),
                                            .class_data = handle_of(class_data),
                                            .source = from.name->text(),
                                            .is_hidden = (flags & kHidden) != 0,
                                            .is_strong = (flags & kStrong) != 0,
                                            .is_privileged = (flags & kHonoursVmAnnotations) != 0,
                                            .nest_host = *host});
    if (!type) return type.thrown();
    if (!(initialize != 0 ? linker::initialize_class(thread, **type)
                          : linker::link_class(thread, **type))) {
      return thread.thrown();
    }
    return linker::mirror_of(thread, **type);
  });
}

}  // namespace bromo::api
