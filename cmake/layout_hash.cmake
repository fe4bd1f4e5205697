# Writes OUTPUT, which defines layout_hash() as a digest of the files in INPUTS.
set(digests)
foreach(input IN LISTS INPUTS)
  file(SHA256 "${input}" digest)
  string(APPEND digests "${digest}")
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING "${digest}" 0 16 digest)
file(WRITE "${OUTPUT}"
  "#include <cstdint>\nnamespace bromo {\nuint64_t layout_hash() { return 0x${digest}; }\n}\n")
