#include "linker/classes/class_digests.h"

#include "base/digest.h"
#include "linker/classes/class_factory.h"
#include "linker/tables/linkage.h"

namespace bromo::linker {

uint64_t compute_digest(const Class& type, const ClassParts& parts) {
  uint64_t sum =
      digest_numbers(parts.file_digest, type.super == nullptr ? 0 : type.super->digest,
                     type.loader->kind, type.is_hidden, type.is_privileged, type.has_finalizer,
                     type.trusts_final_fields, type.fields_end, type.statics_end);
  for (const Class* interface : type.interfaces) sum = digest_numbers(sum, interface->digest);
  // What overrides a package-private method depends on the loaders too.
  sum = digest(std::as_bytes(std::span{parts.vtable.slots}), sum);
  return digest(std::as_bytes(std::span{parts.vtable.dispatch_indices}), sum);
}

uint64_t compute_synthetic_digest(const Class& type) {
  return digest_numbers(type.kind, type.element_kind, type.is_array() ? type.component->digest : 0);
}

}  // namespace bromo::linker
