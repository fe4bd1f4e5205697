#pragma once

namespace bromo::api {

// See cache/application/generated_classes.h.
void link_class_generators();

}  // namespace bromo::api
