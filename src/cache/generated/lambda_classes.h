// The classes that the library generates for lambdas, behind its LambdaProxyClassArchive.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// All that the library makes a lambda's class from.
struct LambdaShape {
  Class* caller;
  Handle method_name;
  Handle implementation;  // A MemberName.
  Handle method_types[3];
};

// Before the first lambda, and before any agent written in Java starts.
Throws<void> link_lambda_archive(Thread& thread);
// Defines and initialises the lambda's class as the library would have. Returns null if there is no
// record.
Throws<Class*> define_cached_lambda_class(Thread& thread, const LambdaShape& shape);
void keep_lambda_class(Thread& thread, const LambdaShape& shape, const Class& generated);

}  // namespace bromo::cache
