// HotSpotDiagnosticMXBean's view of the flags.
#include "base/options/flags.h"

#include "api/flag_changes.h"
#include "api/management/functions.h"
#include "linker/tables/strings.h"
#include "runtime/objects/object_builder.h"

namespace bromo::management {
namespace {

struct FlagRecord {
  jstring name;
  jvalue value;
  jint type;
  jint origin;
  bool is_writable : 1;
  bool is_external : 1;
  void* unused[2];
};
static_assert(sizeof(FlagRecord) == 48);

// The library's numbers, by FlagValue's alternative and by FlagOrigin.
constexpr jint kTypeNumbers[] = {1, 3, 4, 2};
constexpr jint kOriginNumbers[] = {1, 2, 4, 5, 6, 3, 7};

std::string text_of(JNIEnv* env, jobject string) {
  if (string == nullptr) return {};
  return enter(env, [&](Thread&) { return linker::string_to_utf8(api::ref_of(string)); });
}

jvalue to_jvalue(JNIEnv* env, const FlagValue& value) {
  if (const auto* is_on = std::get_if<bool>(&value)) return {.z = *is_on};
  if (const auto* number = std::get_if<int64_t>(&value)) return {.j = *number};
  if (const auto* number = std::get_if<double>(&value)) return {.d = *number};
  return {.l = env->NewStringUTF(std::get<std::string>(value).c_str())};
}

// The library has converted the value to the type that it was told the flag has.
FlagValue from_jvalue(JNIEnv* env, const FlagValue& old, jvalue value) {
  if (std::holds_alternative<bool>(old)) return value.z != JNI_FALSE;
  if (std::holds_alternative<int64_t>(old)) return int64_t{value.j};
  if (std::holds_alternative<double>(old)) return value.d;
  return text_of(env, value.l);
}

FlagRecord record_of(JNIEnv* env, const Flag& flag) {
  const FlagValue value = flag_value(flag);
  return {.name = env->NewStringUTF(std::string{flag.name}.c_str()),
          .value = to_jvalue(env, value),
          .type = kTypeNumbers[value.index()],
          .origin = kOriginNumbers[raw(flag_origin(flag))],
          .is_writable = flag.is_writable,
          .is_external = flag.is_writable};
}

jobjectArray get_flag_names(JNIEnv* env) {
  std::vector<std::string_view> names;
  for (const Flag& flag : all_flags()) names.push_back(flag.name);
  return enter(env, [&](Thread& thread) { return runtime::new_string_array(thread, names); });
}

// All flags, or those named; an unknown name leaves its place empty. Returns how many it found.
jint get_flags(JNIEnv* env, jobjectArray names, FlagRecord* records, jint capacity) {
  const std::vector<Flag> all = names == nullptr ? all_flags() : std::vector<Flag>{};
  const jint count = names == nullptr ? static_cast<jint>(all.size()) : env->GetArrayLength(names);
  jint found = 0;
  for (jint i = 0; i < count && i < capacity && !env->ExceptionCheck(); ++i) {
    const Flag* flag =
        names == nullptr ? &all[i] : find_flag(text_of(env, env->GetObjectArrayElement(names, i)));
    records[i] = flag == nullptr ? FlagRecord{} : record_of(env, *flag);
    if (flag != nullptr) ++found;
  }
  return found;
}

void change_flag(JNIEnv* env, jstring name, jvalue value) {
  const std::string text = text_of(env, name);
  const Flag* flag = find_flag(text);
  if (flag != nullptr && flag->is_writable &&
      api::change_flag(*flag, from_jvalue(env, flag_value(*flag), value),
                       FlagOrigin::kManagement)) {
    return;
  }
  enter(env, [&](Thread& thread) -> Throws<void> {
    return thread.raise(Error::kIllegalArgument, "VM option {} cannot take that value", text);
  });
}

}  // namespace

void add_flag_functions(FunctionTable& table) {
  table.set(Slot::kGetVmGlobalNames, get_flag_names);
  table.set(Slot::kGetVmGlobals, get_flags);
  table.set(Slot::kSetVmGlobal, change_flag);
}

}  // namespace bromo::management
