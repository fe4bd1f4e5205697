#pragma once

namespace bromo::api {

// See cache/generated/generated_classes.h.
void link_stand_ins();

}  // namespace bromo::api
