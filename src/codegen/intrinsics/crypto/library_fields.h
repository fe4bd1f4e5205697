// The fields of the library's ciphers and digests. The code of all widths shares them.
#pragma once

#include "heap/access.h"
#include "linker/tables/boot_members.h"

namespace bromo::codegen {

// As BootField::get, but in line.
inline Ref read_reference(Ref object, linker::BootField& field) {
  return heap::load_reference(object, field.offset());
}

namespace fields {

using linker::BootClass;
using linker::BootField;

extern BootClass aes_class;
extern BootField aes_keys;

extern BootField embedded_cipher;

extern BootField chained_block;

extern BootField counter;
extern BootField spare_key_stream;
extern BootField used_key_stream;

extern BootField chacha_state;
extern BootField chacha_counter;
extern BootField chacha_last_counter;
extern BootField chacha_spare;
extern BootField chacha_spare_start;
extern BootField chacha_spare_end;

extern BootField digest_bytes;
extern BootField digest_block_bytes;
extern BootClass sha1_class;
extern BootClass sha256_class;
extern BootField md5_state;
extern BootField sha1_state;
extern BootField sha256_state;
extern BootField sha512_state;

}  // namespace fields
}  // namespace bromo::codegen
