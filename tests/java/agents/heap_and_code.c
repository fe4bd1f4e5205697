/* Native half of HeapAndCode.java. */
#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_HeapAndCode_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)
#define NOTE(pattern, ...) snprintf(notes + strlen(notes), sizeof notes - strlen(notes), pattern "\n", __VA_ARGS__)

static char notes[16384];
static atomic_long samples, started, finished, compiled, unloaded, stubs;
static _Atomic(const void *) hot_code;

NATIVE(void, tag, jobject object, jlong tag) { MUST(SetTag, object, tag); }
NATIVE(void, hold, jobject object) { J(NewGlobalRef, object); }

/* What refers to a class or a thread, and what a class has resolved, depends on the VM. */
static int is_of_interest(int kind, jlong tag, jlong *referrer) {
  if (!referrer) return tag == 1 || tag == 2 || (tag == 20 && kind == JVMTI_HEAP_REFERENCE_THREAD);
  return tag && *referrer && *referrer != 20 && kind != JVMTI_HEAP_REFERENCE_CONSTANT_POOL;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer, jint length, void *data) {
  if (!is_of_interest(kind, *tag, referrer)) return JVMTI_VISIT_OBJECTS;
  if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL) NOTE("%ld in slot %d at depth %d of thread %ld", *tag, info->stack_local.slot, info->stack_local.depth, info->stack_local.thread_tag);
  else if (!referrer) NOTE("%ld is a root of kind %d", *tag, kind);
  else NOTE("%ld (class %ld) -> %ld (class %ld), kind %d, index %d", *referrer, referrer_class_tag, *tag, class_tag, kind, info ? info->field.index : -1);
  return JVMTI_VISIT_OBJECTS;
}

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data) {
  NOTE("%ld, length %d", *tag, length);
  return 0;
}

static jint JNICALL on_field(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag, jlong *tag,
                             jvalue value, jvmtiPrimitiveType type, void *data) {
  if (*tag == 1 || *tag == 10) NOTE("%ld has %c %g, kind %d, index %d", *tag, type, type == 'D' ? value.d : type == 'J' ? value.j : value.s, kind, info->field.index);
  return 0;
}

static jint JNICALL on_array(jlong class_tag, jlong size, jlong *tag, jint count, jvmtiPrimitiveType type, const void *elements, void *data) {
  if (*tag) NOTE("%ld has %d of %c, the last %d", *tag, count, type, ((jint *) elements)[count - 1]);
  return 0;
}

static jint JNICALL on_string(jlong class_tag, jlong size, jlong *tag, const jchar *text, jint length, void *data) {
  if (*tag) NOTE("%ld has %d characters, the last %#x", *tag, length, text[length - 1]);
  return 0;
}

static jvmtiIterationControl JNICALL on_old_object(jlong class_tag, jlong size, jlong *tag, void *data) {
  NOTE("%ld of class %ld", *tag, class_tag);
  return JVMTI_ITERATION_CONTINUE;
}

static jvmtiIterationControl JNICALL on_old_root(jvmtiHeapRootKind kind, jlong class_tag, jlong size, jlong *tag, void *data) {
  if (*tag == 2) NOTE("%ld is a root of kind %d", *tag, kind);
  return JVMTI_ITERATION_CONTINUE;
}

static jvmtiIterationControl JNICALL on_old_stack(jvmtiHeapRootKind kind, jlong class_tag, jlong size, jlong *tag, jlong thread,
                                                  jint depth, jmethodID method, jint slot, void *data) {
  if (*tag == 1) NOTE("%ld, kind %d, in slot %d at depth %d of thread %ld", *tag, kind, slot, depth, thread);
  return JVMTI_ITERATION_CONTINUE;
}

static jvmtiIterationControl JNICALL on_old_reference(jvmtiObjectReferenceKind kind, jlong class_tag, jlong size, jlong *tag,
                                                      jlong referrer, jint index, void *data) {
  if (is_of_interest(kind, *tag, &referrer)) NOTE("%ld -> %ld, kind %d, index %d", referrer, *tag, kind, index);
  return JVMTI_ITERATION_CONTINUE;
}

NATIVE(jstring, walk, jstring text, jobject start) {
  const char *how = text_of(env, text);
  jvmtiHeapCallbacks callbacks = {on_object, on_reference, on_field, on_array, on_string};
  notes[0] = 0;
  if (strstr(how, "follow")) MUST(FollowReferences, 0, NULL, start, &callbacks, NULL);
  if (!strcmp(how, "iterate")) MUST(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, NULL, &callbacks, NULL);
  if (!strcmp(how, "old heap")) MUST(IterateOverHeap, JVMTI_HEAP_OBJECT_TAGGED, on_old_object, NULL);
  if (!strcmp(how, "old instances")) MUST(IterateOverInstancesOfClass, J(FindClass, "HeapAndCode$Base"), JVMTI_HEAP_OBJECT_EITHER, on_old_object, NULL);
  if (!strcmp(how, "old from object")) MUST(IterateOverObjectsReachableFromObject, start, on_old_reference, NULL);
  if (!strcmp(how, "old from roots")) MUST(IterateOverReachableObjects, on_old_root, on_old_stack, on_old_reference, NULL);
  return J(NewStringUTF, notes);
}

static jint JNICALL retag_and_abort(jlong class_tag, jlong size, jlong *tag, jint length, void *count) {
  *tag = 99;
  ++*(int *) count;
  return JVMTI_VISIT_ABORT;
}

NATIVE(void, objects, jobject object, jint expected_hash) {
  jint hash, count = 0;
  jlong tag, size, *tags;
  jvmtiHeapCallbacks callbacks = {retag_and_abort};
  MUST(IterateThroughHeap, JVMTI_HEAP_FILTER_CLASS_UNTAGGED, NULL, &callbacks, &count);
  MUST(GetTag, object, &tag);
  MUST(GetObjectHashCode, object, &hash);
  MUST(GetObjectSize, object, &size);
  SAY("visited %d, tag %ld, same hash %d, plausible size %d", count, tag, hash == expected_hash, size >= 24 && size <= 40);
  MUST(SetTag, object, 0);
  MUST(GetObjectsWithTags, 2, (jlong[]) {99, 3}, &count, NULL, &tags);
  SAY("%d with tag %ld", count, tags[0]);
  TRY(GetObjectsWithTags, -1, (jlong[]) {1}, &count, NULL, NULL);
  TRY(GetTag, NULL, &tag);
  TRY(FollowReferences, 0, NULL, NULL, NULL, NULL);
}

/* --- Allocation */

NATIVE(void, sample, jint interval) {
  TRY(SetHeapSamplingInterval, interval);
  if (interval >= 0) ENABLE(SAMPLED_OBJECT_ALLOC, NULL);
  else DISABLE(SAMPLED_OBJECT_ALLOC, NULL);
}

NATIVE(jlong, sampled) { return samples; }

/* What it allocates itself must not call it again. */
CALLBACK(on_sample, jobject object, jclass type, jlong size) {
  if (strcmp(class_name(type), "LHeapAndCode$Sampled;")) return;
  J(AllocObject, type);
  samples++;
}

CALLBACK(on_vm_allocation, jobject object, jclass type, jlong size) {
  if (!strcmp(class_name(type), "[LHeapAndCode$Sampled;")) SAY("the VM made an array of %d", J(GetArrayLength, object));
}

static void JNICALL on_exhausted(jvmtiEnv *jvmti, JNIEnv *env, jint flags, const void *reserved, const char *description) {
  SAY("exhausted %d: %s", flags, description);
}

NATIVE(void, watchVm, jboolean is_on) {
  for (jvmtiEvent *event = (jvmtiEvent[]) {JVMTI_EVENT_VM_OBJECT_ALLOC, JVMTI_EVENT_RESOURCE_EXHAUSTED, 0}; *event; event++)
    MUST(SetEventNotificationMode, is_on ? JVMTI_ENABLE : JVMTI_DISABLE, *event, NULL);
}

static void JNICALL on_collection_start(jvmtiEnv *jvmti) { started++; }
static void JNICALL on_collection_finish(jvmtiEnv *jvmti) { finished++; }

NATIVE(jint, collections) {
  MUST(ForceGarbageCollection);
  long ended = finished;
  return started - ended <= 1 ? ended : 0;
}

/* --- Code */

static void JNICALL on_compiled(jvmtiEnv *jvmti, jmethodID method, jint size, const void *start, jint count,
                                const jvmtiAddrLocationMap *map, const void *info) {
  char *name;
  if (T(GetMethodName, method, &name, NULL, NULL) || strcmp(name, "hot") || size <= 0) return;
  hot_code = start;
  compiled++;
}

static void JNICALL on_unloaded(jvmtiEnv *jvmti, jmethodID method, const void *start) { unloaded += start == hot_code; }
static void JNICALL on_stub(jvmtiEnv *jvmti, const char *name, const void *start, jint size) { stubs += name[0] && size > 0; }

NATIVE(jint, compilations, jboolean replay) {
  if (!replay) return compiled;
  long before = compiled;
  MUST(GenerateEvents, JVMTI_EVENT_COMPILED_METHOD_LOAD);
  return compiled - before;
}

NATIVE(jint, unloadings) { return unloaded; }

NATIVE(jint, stubs) {
  TRY(GenerateEvents, JVMTI_EVENT_VM_INIT);
  ENABLE(DYNAMIC_CODE_GENERATED, NULL);
  MUST(GenerateEvents, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
  return stubs;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jvmtiCapabilities wanted = {
      .can_tag_objects = 1, .can_generate_sampled_object_alloc_events = 1, .can_generate_vm_object_alloc_events = 1,
      .can_generate_resource_exhaustion_heap_events = 1, .can_generate_garbage_collection_events = 1,
      .can_generate_compiled_method_load_events = 1};
  jvmtiEventCallbacks callbacks = {
      .SampledObjectAlloc = on_sample, .VMObjectAlloc = on_vm_allocation, .ResourceExhausted = on_exhausted,
      .GarbageCollectionStart = on_collection_start, .GarbageCollectionFinish = on_collection_finish,
      .CompiledMethodLoad = on_compiled, .CompiledMethodUnload = on_unloaded, .DynamicCodeGenerated = on_stub};
  if (start_agent(vm, wanted, callbacks)) return JNI_ERR;
  ENABLE(GARBAGE_COLLECTION_START, NULL);
  ENABLE(GARBAGE_COLLECTION_FINISH, NULL);
  ENABLE(COMPILED_METHOD_LOAD, NULL);
  ENABLE(COMPILED_METHOD_UNLOAD, NULL);
  return JNI_OK;
}
