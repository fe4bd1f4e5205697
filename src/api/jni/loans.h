// For -Xcheck:jni: the elements of arrays and strings that native code has yet to give back.
#pragma once

#include <jni.h>

#include <cstddef>
#include <cstdint>

namespace bromo::jni {

// The function that lent the elements.
enum class Lender : uint8_t { kArrayElements, kArrayCritical, kStringChars, kStringUtfChars };

// Appends a guard to a copy from `allocate_copy`, and returns the copy's new address. Null stays
// null.
void* lend_copy(Lender lender, const void* copy, size_t bytes);
void lend_pinned_elements(void* elements);

// Fails unless the elements are on loan from `lender`, with any guard intact. JNI_COMMIT keeps the
// loan.
void take_back(Lender lender, const char* function, const void* elements, jint mode = 0);

}  // namespace bromo::jni
