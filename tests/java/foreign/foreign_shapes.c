/* Native half of ForeignShapes.java. */
#include <errno.h>
#include <pthread.h>

struct longs { long a, b; };
struct doubles { double a, b; };
struct mixed { double d; int i; };
struct large { long v[3]; };

#define MANY signed char a, short b, int c, long d, float e, double f, int g, long h, int i, long j, \
    double k, double l, double m, double n, double o, float p, float q, double r

/* As a library built with -ffast-math does. */
__attribute__((constructor)) static void flush_subnormals(void) {
#ifdef __aarch64__
    __asm__ volatile("msr fpcr, %0" : : "r"(1L << 24));
#else
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
}

double many(MANY) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + 13 * m
        + 14 * n + 15 * o + 16 * p + 17 * q + 18 * r;
}
double call_many(double (*up)(MANY)) { return up(-1, -2, -3, 1L << 33, 5.5f, 6, 7, 8, -9, 10, 11, 12, 13, 14, 15, 16, 17.5f, 18); }

long call_longs(struct longs (*up)(struct longs)) { struct longs r = up((struct longs) {3, 4}); return r.a * 100 + r.b; }
double call_doubles(struct doubles (*up)(struct doubles)) { struct doubles r = up((struct doubles) {3, 4}); return r.a * 100 + r.b; }
double call_mixed(struct mixed (*up)(struct mixed)) { struct mixed r = up((struct mixed) {3, 4}); return r.d * 100 + r.i; }
long call_large(struct large (*up)(struct large)) { struct large r = up((struct large) {{3, 4, 5}}); return r.v[0] * 100 + r.v[2]; }
float call_float(float (*up)(float)) { return up(1.5f) + 1; }
struct doubles swap_doubles(struct doubles in) { errno = EDOM; return (struct doubles) {in.b, in.a}; }

int last_on_stack(long a, long b, long c, long d, long e, const int *in_register, const int *on_stack) {
    errno = ERANGE;
    return a + b + c + d + e + *in_register * *on_stack;
}

static void *call_twice(void *up) { ((void (*)(void)) up)(); ((void (*)(void)) up)(); return 0; }
void call_on_new_thread(void (*up)(void)) { pthread_t t; pthread_create(&t, 0, call_twice, up); pthread_join(t, 0); }
