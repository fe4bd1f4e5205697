#include "api/jni/loans.h"

#include <tsl/robin_map.h>

#include <cstdlib>

#include "api/jni/call_check.h"
#include "base/mutex.h"
#include "base/os/spare_memory.h"
#include "base/status.h"

namespace bromo::jni {
namespace {

constexpr std::string_view kGuard = "end of elements.";
// Indexed by Lender.
constexpr const char* kLenderNames[] = {"Get<Type>ArrayElements", "GetPrimitiveArrayCritical",
                                        "GetStringChars", "GetStringUTFChars"};

struct Loan {
  Lender lender;
  size_t bytes;    // The size before the guard. Pinned elements have no guard.
  uint32_t count;  // Several threads may pin one array.
};

constinit Mutex mutex;
[[clang::no_destroy]] tsl::robin_map<const void*, Loan> loans;

bool lends_text(Lender lender) {
  return lender == Lender::kStringChars || lender == Lender::kStringUtfChars;
}

void record(Lender lender, const void* elements, size_t bytes) {
  const MutexLock lock{mutex};
  ++loans.try_emplace(elements, Loan{lender, bytes, 0}).first.value().count;
}

Status end_loan(Lender lender, const char* function, const void* elements, jint mode) {
  const auto out_of_bounds = [&](const char* reason) {
    return Status::error("{}: release {} failed bounds check: {}", function,
                         lends_text(lender) ? "chars" : "array", reason);
  };
  const MutexLock lock{mutex};
  const auto entry = loans.find(elements);
  if (entry == loans.end()) return out_of_bounds("they were not lent, or are already released");
  Loan& loan = entry.value();
  if (loan.lender != lender) {
    const bool names_lender = lender == Lender::kArrayElements ||
                              (lender == Lender::kArrayCritical && lends_text(loan.lender));
    return Status::error("{} called on something {}allocated by {}", function,
                         names_lender ? "" : "not ",
                         kLenderNames[raw(names_lender ? loan.lender : lender)]);
  }
  if (lender != Lender::kArrayCritical &&
      std::string_view{static_cast<const char*>(elements) + loan.bytes, kGuard.size()} != kGuard) {
    return out_of_bounds("something wrote past the end");
  }
  if (mode != JNI_COMMIT && --loan.count == 0) loans.erase(entry);
  return {};
}

}  // namespace

void* lend_copy(Lender lender, const void* copy, size_t bytes) {
  if (copy == nullptr) return nullptr;
  auto* guarded = static_cast<char*>(
      reallocate_needed(const_cast<void*>(copy), bytes + kGuard.size(), "a guarded copy"));
  kGuard.copy(guarded + bytes, kGuard.size());
  record(lender, guarded, bytes);
  return guarded;
}

void lend_pinned_elements(void* elements) { record(Lender::kArrayCritical, elements, 0); }

void take_back(Lender lender, const char* function, const void* elements, jint mode) {
  Status status = end_loan(lender, function, elements, mode);
  if (!status) fail_in_native_method(status.message());
}

}  // namespace bromo::jni
