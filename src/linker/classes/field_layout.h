// Where each field lies.
#pragma once

#include "classfile/class_file.h"
#include "layout/metadata/class.h"

namespace bromo::linker {

// Makes `type.fields`, injected ones included, and places the instance fields after those of the
// superclass or in its gaps. False if the metadata space is full.
[[nodiscard]] bool create_fields(Class& type, const classfile::ClassFile& file);

// Whether it is an injected int that holds the address of metadata.
bool holds_link(const Field& field);

// Places the static fields in the mirror, from `start` on.
void lay_out_statics(Class& type, uint32_t start);

}  // namespace bromo::linker
