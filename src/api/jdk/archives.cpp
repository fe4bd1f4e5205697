// jdk.internal.misc.CDS: the library's hooks for objects that come from the snapshot.
#include "api/entry.h"
#include "base/options.h"
#include "cache/snapshot/snapshot.h"

namespace bromo::api {

BROMO_EXPORT jint JVM_GetCDSConfigStatus() {
  constexpr jint kSavesModuleGraph = 4;
  return options().write_snapshot.empty() ? 0 : kSavesModuleGraph;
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
BROMO_EXPORT void JVM_DefineArchivedModules(JNIEnv* /*env*/, jobject /*platform_loader*/,
                                            jobject /*system_loader*/) {}

}  // namespace bromo::api
