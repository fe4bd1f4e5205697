// Making and reading strings from C.
#include "linker/tables/strings.h"

#include <algorithm>
#include <cstdlib>

#include "api/jni/functions.h"
#include "classfile/modified_utf8.h"
#include "heap/access.h"
#include "heap/pinning.h"
#include "layout/objects/pinned_fields.h"

namespace bromo::jni {
namespace {

using linker::StringChars;

StringChars chars_of(jstring string) { return linker::string_chars(handle_of(string).peek()); }

// Whether no constructor has filled the string, as after AllocObject.
bool is_unconstructed(jstring string) {
  return heap::load_reference(handle_of(string).peek(), kStringValueOffset).is_null();
}

size_t utf_length(const StringChars& chars) {
  return classfile::modified_utf8_length(chars.latin1) +
         classfile::modified_utf8_length(chars.utf16);
}

void write_utf(const StringChars& chars, char* out) {
  out = classfile::encode_modified_utf8(chars.latin1, out);
  *classfile::encode_modified_utf8(chars.utf16, out) = '\0';
}

jchar* write_utf16(const StringChars& chars, jchar* out) {
  out = std::copy(chars.latin1.begin(), chars.latin1.end(), out);
  return std::copy(chars.utf16.begin(), chars.utf16.end(), out);
}

Throws<StringChars> region_of(Thread& thread, jstring string, jsize start, jsize count) {
  const StringChars chars = chars_of(string);
  if (!is_in_bounds(start, count, chars.length())) {
    return thread.raise(Error::kStringIndexOutOfBounds);
  }
  if (chars.utf16.empty()) return StringChars{.latin1 = chars.latin1.subspan(start, count)};
  return StringChars{.utf16 = chars.utf16.substr(start, count)};
}

jstring new_string(JNIEnv* env, const jchar* chars, jsize length) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    if (length < 0) return thread.raise(Error::kNegativeArraySize, "{}", length);
    const auto* units = reinterpret_cast<const char16_t*>(chars);
    return linker::new_string(thread, std::u16string_view{units, static_cast<size_t>(length)});
  });
}

jstring new_string_utf(JNIEnv* env, const char* text) {
  if (text == nullptr) return nullptr;
  return enter(env, [&](Thread& thread) { return linker::new_string(thread, text); });
}

jlong get_utf_length(JNIEnv* env, jstring string) {
  return enter(env, [&](Thread&) { return static_cast<jlong>(utf_length(chars_of(string))); });
}

const char* copy_utf(JNIEnv* env, jstring string, jboolean* is_copy) {
  report_copy(is_copy, true);
  return enter(env, [&](Thread& thread) -> char* {
    if (is_unconstructed(string)) return nullptr;
    auto* copy = static_cast<char*>(allocate_copy(thread, utf_length(chars_of(string)) + 1));
    if (copy != nullptr) write_utf(chars_of(string), copy);
    return copy;
  });
}

// The copy ends in a zero, which the specification does not promise but C code has come to expect.
const jchar* copy_utf16(JNIEnv* env, jstring string, jboolean* is_copy) {
  report_copy(is_copy, true);
  return enter(env, [&](Thread& thread) -> jchar* {
    if (is_unconstructed(string)) return nullptr;
    const size_t bytes = (chars_of(string).length() + 1) * sizeof(jchar);
    auto* copy = static_cast<jchar*>(allocate_copy(thread, bytes));
    if (copy != nullptr) *write_utf16(chars_of(string), copy) = 0;
    return copy;
  });
}

template <typename Unit>
void release_copy(JNIEnv* /*env*/, jstring /*string*/, const Unit* copy) {
  std::free(const_cast<Unit*>(copy));
}

void get_region(JNIEnv* env, jstring string, jsize start, jsize count, jchar* out) {
  enter(env, [&](Thread& thread) {
    if (const auto region = region_of(thread, string, start, count)) write_utf16(*region, out);
  });
}

void get_utf_region(JNIEnv* env, jstring string, jsize start, jsize count, char* out) {
  enter(env, [&](Thread& thread) {
    const auto region = region_of(thread, string, start, count);
    if (region && out != nullptr) write_utf(*region, out);
  });
}

Ref array_of(const void* elements) { return Ref::at(address_of(elements) - kArrayElementsOffset); }

// A UTF-16 string lends its own array. A Latin-1 string has to be copied.
const jchar* get_critical(JNIEnv* env, jstring string, jboolean* is_copy) {
  const char16_t* pinned = enter(env, [&](Thread&) -> const char16_t* {
    const std::u16string_view units = chars_of(string).utf16;
    if (units.empty()) return nullptr;
    heap::pin(array_of(units.data()));
    return units.data();
  });
  if (pinned == nullptr) return copy_utf16(env, string, is_copy);
  report_copy(is_copy, false);
  return reinterpret_cast<const jchar*>(pinned);
}

void release_critical(JNIEnv* env, jstring string, const jchar* chars) {
  enter(env, [&](Thread&) {
    if (chars_of(string).utf16.empty()) return release_copy(env, string, chars);
    heap::unpin(array_of(chars));
  });
}

}  // namespace

void add_string_functions(FunctionTable& table) {
  table.NewString = new_string;
  table.NewStringUTF = new_string_utf;
  table.GetStringLength = [](JNIEnv* env, jstring string) {
    return enter(env, [&](Thread&) { return static_cast<jsize>(chars_of(string).length()); });
  };
  table.GetStringUTFLengthAsLong = get_utf_length;
  table.GetStringUTFLength = [](JNIEnv* env, jstring string) {
    return static_cast<jsize>(std::min<jlong>(get_utf_length(env, string), INT32_MAX - 1));
  };
  table.GetStringChars = copy_utf16;
  table.ReleaseStringChars = release_copy<jchar>;
  table.GetStringUTFChars = copy_utf;
  table.ReleaseStringUTFChars = release_copy<char>;
  table.GetStringRegion = get_region;
  table.GetStringUTFRegion = get_utf_region;
  table.GetStringCritical = get_critical;
  table.ReleaseStringCritical = release_critical;
}

}  // namespace bromo::jni
