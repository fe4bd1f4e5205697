// The elementary functions of java.lang.Math, with its special cases.
//
// They are ours because C promises no accuracy, and glibc's `tan` misses Java's bound of one ulp
// by hundreds. Each of these is within 0.6 ulp, and gives the same bits on every machine.
#pragma once

namespace bromo::math {

double sin(double x);
double cos(double x);
double tan(double x);
double exp(double x);
double log(double x);
// Exact for a power of ten.
double log10(double x);
// Correctly rounded if the exponent is 0.5, or an integer that fits in an int.
double pow(double base, double exponent);
// Exact for a cube.
double cbrt(double x);

}  // namespace bromo::math
