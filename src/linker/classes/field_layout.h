// Where each field lies.
#pragma once

#include "classfile/class_file.h"
#include "layout/metadata/class.h"

namespace bromo::linker {

// Makes `type.fields`, injected ones included, and places the instance fields after the
// superclass's fields or in its gaps. Returns false if the metadata space is full.
[[nodiscard]] bool create_fields(Class& type, const classfile::ClassFile& file);

// Whether the field is an injected int that holds a link to metadata.
bool holds_link(const Field& field);

// Places the static fields in the mirror, from `start` on.
void lay_out_statics(Class& type, uint32_t start);

}  // namespace bromo::linker
