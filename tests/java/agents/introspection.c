/* Native half of Introspection.java. */
#include <pthread.h>

#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_Introspection_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static jint count;
static char *text, *generic;

static int phase(void) {
  jvmtiPhase current;
  MUST(GetPhase, &current);
  return current;
}

static jvmtiError unattached_errors[3];

static void *unattached(void *unused) {
  jthread *threads;
  unsigned char *memory;
  unattached_errors[0] = T(GetAllThreads, &count, &threads);
  unattached_errors[1] = T(Allocate, 8, &memory);
  unattached_errors[2] = T(Deallocate, memory);
  return NULL;
}

NATIVE(void, environments) {
  jvmtiEnv *first = jvmti, *second;
  SAY("too new a version: %d", (*java_vm)->GetEnv(java_vm, (void **) &second, JVMTI_VERSION + 0x10000));
  (*java_vm)->GetEnv(java_vm, (void **) &second, JVMTI_VERSION_1_2);
  void *data;
  MUST(SetEnvironmentLocalStorage, (void *) 7);
  MUST(SetThreadLocalStorage, NULL, (void *) 8);

  jvmti = second;
  MUST(GetEnvironmentLocalStorage, &data);
  SAY("the second's storage %ld", (long) data);
  MUST(GetThreadLocalStorage, NULL, &data);
  SAY("and its thread's %ld", (long) data);
  jvmtiCapabilities has, tags = {.can_tag_objects = 1}, suspend = {.can_suspend = 1};
  MUST(GetPotentialCapabilities, &has);
  SAY("may suspend %d, tag %d, start early %d", has.can_suspend, has.can_tag_objects, has.can_generate_early_vmstart);
  TRY(AddCapabilities, &suspend);
  TRY(SetTag, self, 1);
  TRY(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, NULL);
  TRY(SetEventNotificationMode, JVMTI_ENABLE, 10, NULL);
  TRY(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_CLASS_LOAD, self);
  TRY(AddCapabilities, &tags);
  TRY(SetTag, self, 1);
  TRY(RelinquishCapabilities, &tags);
  MUST(GetCapabilities, &has);
  SAY("still tags %d", has.can_tag_objects);
  jvmtiError disposed = T(DisposeEnvironment), afterwards = T(GetVersionNumber, &count);

  jvmti = first;
  SAY("disposed %s, then %s", error_name(disposed), error_name(afterwards));
  MUST(GetEnvironmentLocalStorage, &data);
  SAY("the first's storage %ld", (long) data);
  pthread_t thread;
  pthread_create(&thread, NULL, unattached, NULL);
  pthread_join(thread, NULL);
  for (int i = 0; i < 3; i++) SAY("unattached: %s", error_name(unattached_errors[i]));
}

NATIVE(void, describeClass, jclass type) {
  jint status, modifiers, minor = 0, major = 0, size = 0;
  jboolean is_interface, is_array, is_modifiable;
  jobject loader;
  jclass *interfaces;
  jfieldID *fields;
  unsigned char *pool;
  MUST(GetClassSignature, type, &text, &generic);
  MUST(GetClassStatus, type, &status);
  MUST(GetClassModifiers, type, &modifiers);
  MUST(IsInterface, type, &is_interface);
  MUST(IsArrayClass, type, &is_array);
  MUST(IsModifiableClass, type, &is_modifiable);
  MUST(GetClassLoader, type, &loader);
  SAY("%s %s: status %d, modifiers %#x, kinds %d%d%d, boot %d", text, generic, status, modifiers, is_interface, is_array, is_modifiable, !loader);
  text = "none";
  MUST(GetSourceFileName, type, &text);
  MUST(GetSourceDebugExtension, type, &generic);
  if (status & JVMTI_CLASS_STATUS_ERROR) return;
  MUST(GetClassVersionNumbers, type, &minor, &major);
  MUST(GetConstantPool, type, &count, &size, &pool);
  SAY("  from %s, version %d.%d, has a pool %d", text, major, minor, size > count && pool[0] != 0);
  count = 0;
  MUST(GetImplementedInterfaces, type, &count, &interfaces);
  for (int i = 0; i < count; i++) SAY("  implements %s", class_name(interfaces[i]));
  MUST(GetClassFields, type, &count, &fields);
  SAY("  %d fields", count);
}

static void describe_code(jmethodID method) {
  jint locals = 0, arguments = 0;
  jlocation start = 0, end = 0;
  unsigned char *code;
  jvmtiLineNumberEntry *lines;
  jvmtiLocalVariableEntry *variables;
  count = 0;
  MUST(GetMaxLocals, method, &locals);
  MUST(GetArgumentsSize, method, &arguments);
  MUST(GetMethodLocation, method, &start, &end);
  MUST(GetBytecodes, method, &count, &code);
  SAY("  locals %d, arguments %d, from %ld to %ld, last opcode %d", locals, arguments, start, end, count ? code[count - 1] : -1);
  count = 0;
  MUST(GetLineNumberTable, method, &count, &lines);
  for (int i = 0; i < count; i++) SAY("  line %d at %ld", lines[i].line_number, lines[i].start_location);
  count = 0;
  MUST(GetLocalVariableTable, method, &count, &variables);
  for (jvmtiLocalVariableEntry *each = variables; each < variables + count; each++)
    SAY("  slot %d: %s %s %s, %ld+%d", each->slot, each->name, each->signature, each->generic_signature, each->start_location, each->length);
}

NATIVE(void, describeMembers, jclass type) {
  jint total, modifiers;
  jboolean is_synthetic, is_native, is_obsolete;
  jclass holder;
  char *name;
  jfieldID *fields;
  MUST(GetClassFields, type, &total, &fields);
  for (int i = 0; i < total; i++) {
    MUST(GetFieldName, type, fields[i], &name, &text, &generic);
    MUST(GetFieldModifiers, type, fields[i], &modifiers);
    MUST(GetFieldDeclaringClass, type, fields[i], &holder);
    MUST(IsFieldSynthetic, type, fields[i], &is_synthetic);
    SAY("%s %s %s %#x of %s, synthetic %d", name, text, generic, modifiers, class_name(holder), is_synthetic);
  }
  jmethodID *methods;
  MUST(GetClassMethods, type, &total, &methods);
  for (int i = 0; i < total; i++) {
    MUST(GetMethodName, methods[i], &name, &text, &generic);
    MUST(GetMethodModifiers, methods[i], &modifiers);
    MUST(GetMethodDeclaringClass, methods[i], &holder);
    MUST(IsMethodSynthetic, methods[i], &is_synthetic);
    MUST(IsMethodNative, methods[i], &is_native);
    MUST(IsMethodObsolete, methods[i], &is_obsolete);
    SAY("%s%s %s %#x of %s, kinds %d%d%d", name, text, generic, modifiers, class_name(holder), is_synthetic, is_native, is_obsolete);
    describe_code(methods[i]);
  }
  TRY(GetMethodName, NULL, &name, NULL, NULL);
  TRY(GetFieldModifiers, type, NULL, &modifiers);
  TRY(GetClassModifiers, NULL, &modifiers);
  TRY(GetClassModifiers, J(NewStringUTF, ""), &modifiers);
  TRY(GetClassModifiers, type, NULL);
}

static int occurrences(JNIEnv *env, jobject *objects, jobject wanted) {
  int found = 0;
  for (int i = 0; i < count; i++) found += J(IsSameObject, objects[i], wanted);
  return found;
}

NATIVE(void, loaders, jobject loader, jclass defined) {
  jclass *classes, object = J(FindClass, "java/lang/Object"), ints = J(FindClass, "[I");
  MUST(GetLoadedClasses, &count, &classes);
  SAY("loaded %d %d %d", occurrences(env, classes, defined), occurrences(env, classes, object), occurrences(env, classes, ints));
  MUST(GetClassLoaderClasses, loader, &count, &classes);
  SAY("initiated %d %d", occurrences(env, classes, defined), occurrences(env, classes, object));
  MUST(GetClassLoaderClasses, NULL, &count, &classes);
  SAY("by the boot loader %d %d", occurrences(env, classes, defined), occurrences(env, classes, object));
}

NATIVE(void, modules, jobject base, jobject logging, jobject own) {
  jobject *all, found;
  jboolean is_modifiable;
  MUST(GetAllModules, &count, &all);
  SAY("modules %d %d", occurrences(env, all, base), occurrences(env, all, own));
  MUST(GetNamedModule, NULL, "java/util/logging", &found);
  SAY("named %s", text_of(env, found));
  MUST(GetNamedModule, NULL, "no/such", &found);
  SAY("named %s", text_of(env, found));
  TRY(GetNamedModule, self, "java/lang", &found);
  TRY(IsModifiableModule, base, &is_modifiable);
  TRY(IsModifiableModule, self, &is_modifiable);
  TRY(AddModuleReads, base, logging);
  TRY(AddModuleReads, NULL, logging);
  TRY(AddModuleExports, base, "sun.nio.ch", own);
  TRY(AddModuleExports, base, "no.such", own);
  TRY(AddModuleOpens, base, "java.util", own);
  jclass runnable = J(FindClass, "java/lang/Runnable"), thread = J(FindClass, "java/lang/Thread");
  TRY(AddModuleUses, logging, runnable);
  TRY(AddModuleProvides, base, runnable, thread);
  TRY(AddModuleProvides, NULL, runnable, thread);
}

NATIVE(void, system) {
  jint version;
  jvmtiJlocationFormat format;
  MUST(GetVersionNumber, &version);
  MUST(GetJLocationFormat, &format);
  MUST(GetAvailableProcessors, &count);
  SAY("version %#x, format %d, processors %d", version, format, count);

  char **names;
  int found = 0;
  MUST(GetSystemProperties, &count, &names);
  for (int i = 0; i < count; i++) found += !strcmp(names[i], "greeting");
  MUST(GetSystemProperty, "greeting", &text);
  SAY("property %d %s", found, text);
  TRY(GetSystemProperty, "no.such", &text);
  TRY(SetSystemProperty, "greeting", "late");

  jlong before, after, own, by_name;
  jvmtiTimerInfo elapsed, own_cpu, cpu;
  MUST(GetTime, &before);
  usleep(2000);
  MUST(GetTime, &after);
  MUST(GetCurrentThreadCpuTime, &own);
  MUST(GetThreadCpuTime, NULL, &by_name);
  MUST(GetTimerInfo, &elapsed);
  MUST(GetCurrentThreadCpuTimerInfo, &own_cpu);
  MUST(GetThreadCpuTimerInfo, &cpu);
  SAY("clocks %d %d, kinds %d %d %d", after - before >= 2000000, 0 < own && own <= by_name, elapsed.kind, own_cpu.kind, cpu.kind);

  jvmtiExtensionFunctionInfo *functions;
  jvmtiExtensionEventInfo *events;
  unsigned char *memory;
  TRY(GetExtensionFunctions, &count, &functions);
  TRY(GetExtensionEvents, &count, &events);
  TRY(SetExtensionEventCallback, 1000, NULL);
  TRY(SetVerboseFlag, JVMTI_VERBOSE_GC, JNI_FALSE);
  TRY(SetVerboseFlag, 99, JNI_FALSE);
  TRY(GetErrorName, 1000, &text);
  TRY(Allocate, -1, &memory);
}

NATIVE(void, addPaths, jstring boot, jstring system) {
  TRY(AddToBootstrapClassLoaderSearch, "no such.jar");
  TRY(AddToSystemClassLoaderSearch, "no such.jar");
  TRY(AddToBootstrapClassLoaderSearch, text_of(env, boot));
  TRY(AddToSystemClassLoaderSearch, text_of(env, system));
}

static jint JNICALL answer(JNIEnv *env) { return 42; }

NATIVE(jint, wrapJni) {
  jniNativeInterface *original, *changed;
  MUST(GetJNIFunctionTable, &original);
  MUST(GetJNIFunctionTable, &changed);
  changed->GetVersion = answer;
  MUST(SetJNIFunctionTable, changed);
  jint version = J(GetVersion);
  MUST(SetJNIFunctionTable, original);

  MUST(SetNativeMethodPrefixes, 2, (char *[]) {"unused_", "other_"});
  MUST(SetNativeMethodPrefix, "$traced_");
  J(RegisterNatives, self, &(JNINativeMethod) {"registered", "()I", answer}, 1);
  ENABLE(NATIVE_METHOD_BIND, NULL);
  return version;
}

NATIVE(jint, rebound) { return 1; }
NATIVE(jint, prefixed) { return 2; }

CALLBACK(on_bind, jmethodID method, void *function, void **replacement) {
  if (function == Java_Introspection_rebound) *replacement = answer;
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *env) { SAY("VMStart in phase %d", phase()); }
CALLBACK(on_init) { SAY("VMInit in phase %d on %s", phase(), thread_name(thread)); }
static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *env) { SAY("VMDeath in phase %d", phase()); }
JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm) { SAY("unloaded in phase %d", phase()); }

CALLBACK(on_load, jclass type) {
  if (strstr(class_name(type), "Introspection$") && !strstr(class_name(type), "Lambda")) SAY("loaded %s", class_name(type));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jvmtiCapabilities wanted = {
      .can_get_bytecodes = 1, .can_get_synthetic_attribute = 1, .can_get_source_file_name = 1, .can_get_line_numbers = 1,
      .can_get_source_debug_extension = 1, .can_access_local_variables = 1, .can_maintain_original_method_order = 1,
      .can_get_constant_pool = 1, .can_suspend = 1, .can_get_current_thread_cpu_time = 1, .can_get_thread_cpu_time = 1,
      .can_set_native_method_prefix = 1, .can_generate_native_method_bind_events = 1};
  jvmtiEventCallbacks callbacks = {.VMStart = on_start, .VMInit = on_init, .VMDeath = on_death, .ClassLoad = on_load, .NativeMethodBind = on_bind};
  if (start_agent(vm, wanted, callbacks)) return JNI_ERR;
  SAY("loaded with %s in phase %d", options, phase());
  jclass *classes;
  TRY(GetLoadedClasses, &count, &classes);
  TRY(SetSystemProperty, "greeting", "changed");
  ENABLE(VM_START, NULL);
  ENABLE(VM_INIT, NULL);
  ENABLE(VM_DEATH, NULL);
  ENABLE(CLASS_LOAD, NULL);
  return JNI_OK;
}
