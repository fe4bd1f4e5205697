// AArch64 has no kernel for sorting: the library sorts.
#include "base/check.h"
#include "codegen/intrinsics/kernels.h"

namespace bromo::codegen::kernels {

bool can_sort() { return false; }

template <typename T>
bool sort(T* /*first*/, T* /*end*/, FunctionRef<bool(int depth)> /*may_partition*/) {
  fatal("kernels::sort is not implemented for AArch64");
}

template bool sort(int32_t*, int32_t*, FunctionRef<bool(int)>);
template bool sort(int64_t*, int64_t*, FunctionRef<bool(int)>);
template bool sort(float*, float*, FunctionRef<bool(int)>);
template bool sort(double*, double*, FunctionRef<bool(int)>);

}  // namespace bromo::codegen::kernels
