#include "codegen/intrinsics/crypto/library_fields.h"

namespace bromo::codegen::fields {

constinit BootClass aes_class{"com/sun/crypto/provider/AESCrypt"};
BootField aes_keys{aes_class, "K"};

constinit BootClass mode_class{"com/sun/crypto/provider/FeedbackCipher"};
BootField embedded_cipher{mode_class, "embeddedCipher"};

constinit BootClass chaining_class{"com/sun/crypto/provider/CipherBlockChaining"};
BootField chained_block{chaining_class, "r"};

constinit BootClass counter_mode_class{"com/sun/crypto/provider/CounterMode"};
BootField counter{counter_mode_class, "counter"};
BootField spare_key_stream{counter_mode_class, "encryptedCounter"};
BootField used_key_stream{counter_mode_class, "used"};

constinit BootClass chacha_class{"com/sun/crypto/provider/ChaCha20Cipher"};
BootField chacha_state{chacha_class, "startState"};
BootField chacha_counter{chacha_class, "counter"};
BootField chacha_last_counter{chacha_class, "finalCounterValue"};
BootField chacha_spare{chacha_class, "keyStream"};
BootField chacha_spare_start{chacha_class, "keyStrOffset"};
BootField chacha_spare_end{chacha_class, "keyStrLimit"};

constinit BootClass digest_class{"sun/security/provider/DigestBase"};
BootField digest_bytes{digest_class, "digestLength"};
BootField digest_block_bytes{digest_class, "blockSize"};

constinit BootClass md5_class{"sun/security/provider/MD5"};
constinit BootClass sha1_class{"sun/security/provider/SHA"};
constinit BootClass sha256_class{"sun/security/provider/SHA2"};
constinit BootClass sha512_class{"sun/security/provider/SHA5"};
BootField md5_state{md5_class, "state"};
BootField sha1_state{sha1_class, "state"};
BootField sha256_state{sha256_class, "state"};
BootField sha512_state{sha512_class, "state"};

}  // namespace bromo::codegen::fields
