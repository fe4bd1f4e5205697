#include "layout/metadata/method.h"

#include "base/options/options.h"

namespace bromo {

classfile::MethodBody Method::body() const {
  return {pool(), code(), descriptor->text(), is_static(), options().keep_named_locals};
}

}  // namespace bromo
