#pragma once

#include "inspect/hprof/dump_contents.h"

namespace bromo::inspect {

// Joins each class to its superclass, and finds the references in its instances. A class becomes
// undefined if a superclass is missing, if it is its own superclass, or if its fields do not fit
// its instances.
void link_classes(DumpContents& dump);

}  // namespace bromo::inspect
