// A little of everything that C programs do. It needs only the compiler's own headers, and is never run.

#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef signed _BitInt(128) i128;
typedef unsigned _BitInt(128) u128;
typedef _Float16 f16;
typedef __bf16 bf16;
typedef float f32;
typedef double f64;
typedef long double flong;

void use(void *);
#define PUT(VALUE) *to++ = (VALUE);
#define OPERATIONS(T, NAME, BODY) \
  void NAME##_##T(volatile T *to, T a, T b, T c, const T *in) { BODY }

#define ARITHMETIC(T) OPERATIONS(T, arithmetic, \
  PUT(a + b) PUT(a - in[1]) PUT(a * b + c) PUT(a / in[2]) PUT(-a * in[3] - c) PUT(a + 9) \
  PUT(a < b ? a : b) PUT(a >= in[4] ? c : b) PUT(a != c ? b : 0) PUT(a == 0))
#define INTEGER(T) ARITHMETIC(T) OPERATIONS(T, bits, T r; \
  PUT(a % b) PUT(a / 10) PUT(a & ~b) PUT(~(a ^ b)) PUT(a << b) PUT(a >> c) PUT(a & (a - 1)) PUT(a & -a) \
  PUT(a | (T)1 << b) PUT(a & ~((T)1 << b)) PUT(a >> b & 1) PUT(a & (((T)1 << b) - 1)) PUT(in[a] + 8 * b) \
  PUT(__builtin_add_overflow(a, b, &r) ? c : r) PUT(__builtin_mul_overflow(a, b, &r) ? c : r) \
  PUT(__builtin_elementwise_add_sat(a, b)) PUT(__builtin_elementwise_popcount(a)) \
  PUT(__builtin_elementwise_bitreverse(a)) PUT(__builtin_elementwise_fshl(a, b, c)))
#define FLOAT(T) ARITHMETIC(T) OPERATIONS(T, math, \
  PUT(__builtin_elementwise_sqrt(a)) PUT(__builtin_elementwise_floor(a)) PUT(__builtin_elementwise_round(a)) \
  PUT(__builtin_elementwise_rint(a)) PUT(__builtin_elementwise_fma(a, b, c)) PUT(__builtin_elementwise_abs(a)) \
  PUT(__builtin_elementwise_copysign(a, b)) PUT(__builtin_elementwise_maxnum(a, b)) \
  PUT(__builtin_isnan(a) + __builtin_isinf(b)) PUT(__builtin_isunordered(a, b)) PUT(1) PUT(0) PUT(2.5))
#define CONVERT(T) OPERATIONS(T, convert, PUT((i8)a) PUT((u16)a) PUT((i32)a) PUT((u32)b) PUT((i64)a) \
  PUT((u64)b) PUT((i128)c) PUT((f16)a) PUT((f32)b) PUT((f64)c) PUT((flong)in[0]))

INTEGER(u8) INTEGER(i16) INTEGER(i32) INTEGER(u32) INTEGER(i64) INTEGER(u64) INTEGER(u128)
FLOAT(f16) FLOAT(f32) FLOAT(f64) FLOAT(flong) ARITHMETIC(bf16)
CONVERT(i16) CONVERT(u32) CONVERT(u64) CONVERT(f16) CONVERT(f32) CONVERT(f64) CONVERT(flong)

int counts(u32 a, u64 b) {
  return __builtin_clz(a) + __builtin_ctzll(b) + __builtin_ffs(a) + __builtin_parityll(b) + __builtin_clrsb(a) +
         __builtin_bswap16(a) + __builtin_bswap32(a) + __builtin_bswap64(b) + __builtin_rotateright32(a, b);
}
_Complex double complex_product(_Complex double a, _Complex float b) { return a * b / a; }

#define ATOMIC(T, MORE) T atomic_##T(_Atomic T *at, T a, T b) { \
    atomic_store(at, a); \
    a += atomic_load(at) + atomic_exchange(at, b) + atomic_fetch_add(at, a); \
    atomic_fetch_sub_explicit(at, 1, memory_order_release); \
    MORE \
    atomic_thread_fence(memory_order_seq_cst); \
    atomic_signal_fence(memory_order_seq_cst); \
    return atomic_compare_exchange_strong(at, &a, b) ? a : b; \
  }
#define BITWISE atomic_fetch_xor(at, b); a += atomic_fetch_or(at, 4) & 4; a += atomic_fetch_and(at, b); \
  a += __c11_atomic_fetch_nand(at, b, memory_order_acquire) + __c11_atomic_fetch_max(at, b, memory_order_relaxed);
ATOMIC(u8, BITWISE) ATOMIC(i16, BITWISE) ATOMIC(i32, BITWISE) ATOMIC(u64, BITWISE) ATOMIC(f32, ) ATOMIC(f64, )
#ifdef __SIZEOF_INT128__
typedef __int128 native128;
ARITHMETIC(native128) ATOMIC(native128, BITWISE)
#endif

#define VECTOR(T, BYTES) \
  typedef T T##x##BYTES __attribute__((vector_size(BYTES))); \
  T vector_##T##x##BYTES(T##x##BYTES *v, T##x##BYTES a, T x, int n) { \
    typedef float floats __attribute__((vector_size(BYTES / sizeof(T) * 4))); \
    T##x##BYTES b = v[0]; \
    v[1] = a * b - v[1] / x; \
    v[2] = __builtin_elementwise_max(a, b); \
    v[3] = (T##x##BYTES)(a < b); \
    v[4][n] = x; \
    v[5][1] = a[0]; \
    __builtin_nontemporal_store(a + x, v + 6); \
    *(floats *)(v + 8) = __builtin_convertvector(a, floats); \
    use(v); \
    return a[n] + __builtin_reduce_max(b); \
  }
#define VECTORS(T) VECTOR(T, 16) VECTOR(T, 32)
VECTORS(u8) VECTORS(i16) VECTORS(i32) VECTORS(u64) VECTORS(f32) VECTORS(f64)
u8x16 fields(u8x16 a, u8x16 b) {
  return __builtin_shufflevector(a, b, 0, 16, 17, 3, 4, 5, 6, 7, -1, -1, -1, -1, -1, -1, -1, -1);
}

#define LOOPS(T, WIDE) WIDE loops_##T(T *restrict to, const T *a, const T *b, const int *at, size_t n) { \
    WIDE sum = 0; \
    for (size_t i = 0; i < n; i++) sum += (WIDE)a[i] * b[i]; \
    for (size_t i = 0; i < n; i++) to[i] = a[3 * i] + a[3 * i + 1] - a[3 * i + 2]; \
    for (size_t i = 0; i < n; i++) if (a[i] > 3) to[i] = b[at[i]]; \
    for (size_t i = 0; i < n; i++) to[i] += a[n - i] + i; \
    return sum; \
  }
LOOPS(u8, i32) LOOPS(i16, i32) LOOPS(i32, i64) LOOPS(f32, f64)

extern int elsewhere;
extern __attribute__((weak)) int perhaps;
extern _Thread_local int shared_by_threads;
static _Thread_local int first, second;
int *addresses(int n) {
  use(&shared_by_threads), use(&first), use(&second), use("text"), use((void *)use), use(&perhaps);
  use(__builtin_return_address(0)), use(__builtin_frame_address(1)), use(__builtin_thread_pointer());
  __builtin_prefetch(&elsewhere + n);
  return &elsewhere;
}

struct large { long words[40]; };
struct mixed { float x; int y : 5; };
struct large by_value(struct large, struct mixed, flong);
double variadic(int count, ...) {
  va_list list, copy;
  va_start(list, count);
  va_copy(copy, list);
  by_value(va_arg(list, struct large), va_arg(copy, struct mixed), va_arg(list, flong));
  double result = va_arg(list, double) + va_arg(list, i64);
  va_end(list);
  va_end(copy);
  return result + variadic(1, result);
}

void frames(int n) {
  _Alignas(128) char aligned[70000];
  for (int i = 0; i < n; i++) {
    int varying[i + 1];
    use(varying), use(aligned), use(__builtin_alloca(n));
  }
}

__attribute__((returns_twice)) int setjmp(void *);
void release(int *);
__attribute__((preserve_most)) void rarely(void);
int control(int n, int (*next)(int, void *), void *state) {
  static void *labels[] = {&&one, &&two};
  __attribute__((cleanup(release))) int held = n;
  if (setjmp(state)) __builtin_trap();
  switch (n) {
    case 0: return next(n, state);
    case 1: use(state); break;
    case 2: goto *labels[n & elsewhere];
    case 3: __builtin_debugtrap(); break;
    case 4: rarely(); break;
    case 5: __asm__ goto("" : : "r"(n) : "memory" : two);
  }
one:
  __asm__ volatile("" : "+r"(n), "=&r"(held) : "m"(elsewhere), "i"(3));
two:
  return n + __builtin_readcyclecounter();
}
int tail(int n, void *state) { __attribute__((musttail)) return ((int (*)(int, void *))state)(n, state); }
void direct_tail(void *state) { if (state) use(state); }

#ifndef __FAST_MATH__
int strict(double a, float b) {
#pragma STDC FENV_ACCESS ON
  return __builtin_isless(a, b) + (a + b < 1) + __builtin_flt_rounds();
}
#endif

#ifdef __x86_64__
void *jump_buffer[5];
int builtin_jumps(void) { return __builtin_setjmp(jump_buffer) ? 1 : (use(0), 0); }
void builtin_jump(void) { __builtin_longjmp(jump_buffer, 1); }
__attribute__((ms_abi)) double windows(double a, int b) { use(0); return a + b; }
__float128 quad(__float128 a, __float128 b) { return a < b ? a * b : -a; }
int segment(int __seg_gs *at) { return ++*at; }
#endif
