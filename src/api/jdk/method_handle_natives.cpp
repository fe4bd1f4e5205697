// The native methods of java.lang.invoke.MethodHandleNatives.
#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/classes/field_writes.h"
#include "linker/resolution/member_names.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/boxing.h"
#include "linker/tables/well_known.h"
#include "runtime/objects/reflection.h"

namespace bromo::api {
namespace {

// The lookup mode of publicLookup, whose class stands for no loader in particular.
constexpr jint kUnconditionalMode = 0x20;

constinit linker::BootClass field_class{"java/lang/reflect/Field"};
constinit linker::BootClass linkage_error{"java/lang/LinkageError"};

void init(JNIEnv* env, jclass /*natives*/, jobject member_name, jobject reflected) {
  enter(env, [&](Thread& /*thread*/) {
    if (field_class.is_instance(ref_of(reflected))) {
      linker::init_member_name(ref_of(member_name), runtime::reflected_field(ref_of(reflected)));
    } else {
      linker::init_member_name(ref_of(member_name), runtime::reflected_method(ref_of(reflected)));
    }
  });
}

void expand(JNIEnv* env, jclass /*natives*/, jobject member_name) {
  enter(env, [&](Thread& thread) {
    linker::expand_member_name(thread, handle_of(member_name)).value_or_default();
  });
}

jobject resolve(JNIEnv* env, jclass /*natives*/, jobject member_name, jclass caller, jint mode,
                jboolean is_speculative) {
  return enter(env, [&](Thread& thread) -> Ref {
    Class* from = ref_of(caller).is_null() ? nullptr : &class_of(caller);
    const bool check_constraints = (mode & kUnconditionalMode) == 0;
    if (linker::resolve_member_name(thread, handle_of(member_name), from, check_constraints,
                                    is_speculative != 0)
            .value_or_default()) {
      return ref_of(member_name);
    }
    if (is_speculative != 0 && linkage_error.is_instance(thread.pending_exception)) {
      thread.pending_exception = {};
    }
    return {};
  });
}

Throws<const Field*> resolved_field(Thread& thread, jobject member_name, bool is_static) {
  const Field* field = linker::member_name_field(ref_of(member_name));
  if (field != nullptr && field->is_static() == is_static) return field;
  return thread.raise(Error::kInternal, "{} field required", is_static ? "static" : "non-static");
}

template <bool kIsStatic>
jlong field_offset(JNIEnv* env, jclass /*natives*/, jobject member_name) {
  return enter(env, [&](Thread& thread) -> jlong {
    const auto field = resolved_field(thread, member_name, kIsStatic);
    return field ? linker::reveal_offset(thread, **field) : 0;
  });
}

jobject static_field_base(JNIEnv* env, jclass /*natives*/, jobject member_name) {
  return enter(env, [&](Thread& thread) {
    const auto field = resolved_field(thread, member_name, true);
    return field ? field->holder->mirror : Ref{};
  });
}

// For the library's assertions: an index, negative for a direct call, and a field's class or the
// MemberName of a method.
jobject member_vm_info(JNIEnv* env, jclass /*natives*/, jobject member_name) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const Field* field = linker::member_name_field(ref_of(member_name));
    int64_t index = -1;
    if (field != nullptr) {
      index = field->offset;
    } else if (linker::member_name_dispatch(ref_of(member_name)) != Dispatch::kDirect) {
      index = linker::member_name_method(ref_of(member_name))->dispatch_index;
    }
    const auto boxed = linker::box(thread, ValueKind::kLong, index);
    if (!boxed) return boxed;
    const auto info = heap::allocate_array(thread, *linker::well_known.object_array, 2);
    if (!info) return info;
    heap::store_element(*info, 0, *boxed);
    heap::store_element(*info, 1, field != nullptr ? field->holder->mirror : ref_of(member_name));
    return info;
  });
}

void set_call_site_target(JNIEnv* env, jclass /*natives*/, jobject site, jobject target) {
  enter(env, [&](Thread& thread) {
    linker::set_call_site_target(thread, handle_of(site), handle_of(target));
  });
}

// The library compares its constants with those that the VM names here. An empty box ends the list.
jint named_constant(JNIEnv* /*env*/, jclass /*natives*/, jint /*which*/, jobjectArray /*name*/) {
  return 0;
}

}  // namespace

// `copyOutBootstrapArguments` is only for arguments that a VM passes lazily, and Bromo never does.
VmNatives method_handle_natives() {
  static const VmNative table[] = {{"init", init},
                                   {"expand", expand},
                                   {"resolve", resolve},
                                   {"objectFieldOffset", field_offset<false>},
                                   {"staticFieldOffset", field_offset<true>},
                                   {"staticFieldBase", static_field_base},
                                   {"getMemberVMInfo", member_vm_info},
                                   {"setCallSiteTargetNormal", set_call_site_target},
                                   {"setCallSiteTargetVolatile", set_call_site_target},
                                   {"getNamedCon", named_constant}};
  return table;
}

}  // namespace bromo::api
