// A view of a checked Code attribute (JVMS 4.7.3).
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/index.h"
#include "classfile/attributes.h"

namespace bromo::classfile {

// An offset into a method's bytecode.
enum Bci : uint32_t {};
void is_index(Bci);

inline Bci read_bci(const uint8_t* at) { return Bci{read_u2(at)}; }

struct ExceptionHandler {
  static ExceptionHandler read(const uint8_t* at) {
    return {read_bci(at), read_bci(at + 2), read_bci(at + 4), read_index(at + 6)};
  }
  static uint32_t size_at(const uint8_t* /*at*/) { return 8; }

  bool covers(Bci bci) const { return start <= bci && bci < end; }

  Bci start;
  Bci end;
  Bci handler;
  PoolIndex catch_type;  // 0 catches everything.
};

struct LineNumber {
  static LineNumber read(const uint8_t* at) { return {read_bci(at), read_u2(at + 2)}; }
  static uint32_t size_at(const uint8_t* /*at*/) { return 4; }

  Bci start;
  uint16_t line;
};

struct LocalVariable {
  static LocalVariable read(const uint8_t* at) {
    const Bci start = read_bci(at);
    return {start, start + read_u2(at + 2), read_index(at + 4), read_index(at + 6),
            read_u2(at + 8)};
  }
  static uint32_t size_at(const uint8_t* /*at*/) { return 10; }

  Bci start;
  Bci end;
  PoolIndex name;
  PoolIndex descriptor;
  uint16_t local;
};

struct MethodCode {
  // Where the bytecode starts in the attribute's body.
  static constexpr uint32_t kBytecodeOffset = 8;

  // `body` points at max_stack.
  static MethodCode at(const uint8_t* body) {
    const std::span bytecode{body + kBytecodeOffset, read_u4(body + 4)};
    return {read_u2(body), read_u2(body + 2), bytecode,
            Table<ExceptionHandler>::at(bytecode.data() + bytecode.size())};
  }

  Attributes attributes() const { return Attributes::at(handlers.limit()); }

  // Visits the rows of each attribute of that name, which is a table of LineNumber or
  // LocalVariable.
  template <typename Row, typename Visit>
  void for_each_row(const ConstantPool& pool, std::string_view table, Visit visit) const {
    for (const Attribute attribute : attributes().all()) {
      if (pool.utf8(attribute.name) != table) continue;
      for (const Row row : Table<Row>::at(attribute.body.data())) visit(row);
    }
  }
  // Returns the source line, or -1 if the method has no line numbers.
  int32_t line_number(const ConstantPool& pool, Bci bci) const;
  std::optional<std::string_view> local_name(const ConstantPool& pool, uint32_t local,
                                             Bci bci) const;

  uint16_t max_stack;
  uint16_t max_locals;
  std::span<const uint8_t> bytecode;
  Table<ExceptionHandler> handlers;  // In the order in which they are tried.
};

// What an analysis needs to know of a method. Its code is verified, or trusted.
struct MethodBody {
  ConstantPool pool;
  MethodCode code;
  std::string_view descriptor;
  bool is_static;
  // For a debugger: parameters, and variables in their declared scopes, count as live.
  bool keeps_named_locals = false;
};

}  // namespace bromo::classfile
