// Tells the Vector API which vectors the optimizer compiles for this processor.
#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "target/target_description.h"

namespace bromo::api {
namespace {

jint max_lane_count(JNIEnv* env, jclass /*support*/, jclass element) {
  return enter(env, [&](Thread& /*thread*/) -> jint {
    const Class& type = class_of(element);
    if (!type.is_primitive() || type.element_kind == ValueKind::kVoid) return -1;
    return static_cast<jint>(target_description().vector_bytes / size_in_bytes(type.element_kind));
  });
}

jstring processor_features(JNIEnv* env, jclass /*support*/) {
  return env->NewStringUTF(vector_feature_names());
}

}  // namespace

VmNatives vector_support_natives() {
  static const VmNative table[] = {{"getMaxLaneCount", max_lane_count},
                                   {"getCPUFeatures", processor_features}};
  return table;
}

}  // namespace bromo::api
