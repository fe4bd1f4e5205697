// A relocation in terms that hold in another run: a transcript's numbers, and offsets into the
// stubs or the VM's library.
#pragma once

#include "optimizer/view/transcript.h"
#include "target/relocation.h"

namespace bromo::cache {

struct PortableRelocation {
  // The transcript gives up if the relocation has no portable form.
  static PortableRelocation of(const Relocation& relocation, optimizer::Transcript& transcript);
  Relocation in_this_run(const optimizer::Transcript& transcript) const;

  uint32_t offset;
  RelocationKind kind;
  RelocationFormat format;
  uint16_t is_in_method = 0;
  optimizer::MethodNumber subject = {};  // Only `holder` counts for a class.
  uint32_t addend = 0;
};

}  // namespace bromo::cache
