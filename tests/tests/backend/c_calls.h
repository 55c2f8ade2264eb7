// Every scalar that crosses a call is the next of one sequence. The sender draws it with `next_*`
// and the receiver checks it with `expect_*`, so the two sides share nothing but the convention.

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

typedef long v128 __attribute__((vector_size(16)));
typedef long v256 __attribute__((vector_size(32)));

static uint64_t drawn, checked;
static const char *current;

static uint64_t nth(uint64_t n) {
  n = (n + 1) * 0x9e3779b97f4a7c15;
  return (n ^ n >> 29) * 0xbf58476d1ce4e5b9;
}

OPAQUE static void require(int holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "%s: wrong %s, at value %lu\n", current, what, checked);
    exit(1);
  }
}

// Narrow integers are drawn with this too, so that the rest of their register holds noise.
OPAQUE uint64_t next_bits(void) { return nth(drawn++); }
OPAQUE float next_f32(void) { return (int16_t)next_bits(); }
OPAQUE double next_f64(void) { return (int32_t)next_bits(); }

// Each widens its argument, for which the compiler relies on the caller's extension.
#define EXPECT(name, type, via) \
  OPAQUE void expect_##name(type value) { require((long)value == (long)(via)nth(checked++), #name); }
EXPECT(i8, int8_t, int8_t) EXPECT(i16, int16_t, int16_t) EXPECT(i32, int32_t, int32_t) EXPECT(i64, int64_t, int64_t)
EXPECT(u8, uint8_t, uint8_t) EXPECT(u16, uint16_t, uint16_t) EXPECT(u32, uint32_t, uint32_t)
EXPECT(f32, float, int16_t) EXPECT(f64, double, int32_t)

OPAQUE static __int128 next_i128(void) {
  uint64_t low = next_bits();
  return (unsigned __int128)next_bits() << 64 | low;
}
OPAQUE static void expect_i128(__int128 value) { expect_i64(value), expect_i64(value >> 64); }

#define VECTOR(type, count) \
  OPAQUE type next_##type(void) { type v; for (int i = 0; i < count; i++) v[i] = next_bits(); return v; } \
  OPAQUE void expect_##type(type v) { for (int i = 0; i < count; i++) expect_i64(v[i]); }
VECTOR(v128, 2) VECTOR(v256, 4)

// Overwrites a stack object, and with it whatever wrongly shares its place.
void scribble(char *object, long size, long alignment) {
  require((uintptr_t)object % alignment == 0, "alignment of an object");
  require((uintptr_t)__builtin_frame_address(0) % 16 == 0, "alignment of the stack");
  memset(object, 0xa5, size);
}

#ifdef __riscv
#define SAVED(X) X(s0) X(s1) X(s2) X(s3) X(s4) X(s5) X(s6) X(s7) X(s8) X(s9) X(s10) X(s11)
#define SAVED_FLOATS(X) X(fs0) X(fs1) X(fs2) X(fs3) X(fs4) X(fs5) X(fs6) X(fs7) X(fs8) X(fs9) X(fs10) X(fs11)
#else
#define SAVED(X) X(rbx) X(rbp) X(r12) X(r13) X(r14) X(r15)
#define SAVED_FLOATS(X)
#endif
#define SET(reg) register long reg __asm__(#reg) = mark++; __asm__ volatile("" : "+r"(reg));
#define SET_FLOAT(reg) register double reg __asm__(#reg) = mark++; __asm__ volatile("" : "+f"(reg));
#define PIN(reg) __asm__ volatile("" : "+r"(reg)); kept &= reg == mark++;
#define PIN_FLOAT(reg) __asm__ volatile("" : "+f"(reg)); kept &= reg == mark++;

// Runs a test with a known value in every callee-saved register.
OPAQUE static void run(const char *name, void (*test)(void)) {
  current = name;
  long mark = 1000, kept = 1;
  SAVED(SET) SAVED_FLOATS(SET_FLOAT)
  test();
  mark = 1000;
  SAVED(PIN) SAVED_FLOATS(PIN_FLOAT)
  require(kept, "callee-saved register");
  require(drawn == checked, "number of values");
}
