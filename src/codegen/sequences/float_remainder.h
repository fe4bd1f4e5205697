// frem and drem, as leaf functions for all tiers.
#pragma once

namespace bromo::codegen {

float remainder_of_floats(float dividend, float divisor);
double remainder_of_doubles(double dividend, double divisor);

}  // namespace bromo::codegen
