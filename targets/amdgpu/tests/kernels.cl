// Ordinary OpenCL over every scalar type and address space. It needs no device library.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define LANE __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

// Each expression once with values that differ between lanes, and once with values that do not.
#define BOTH(T, NAME, BODY) \
  kernel void NAME##_##T(global T *restrict out, global const T *restrict in, global T *restrict same) { \
    { T a = in[LANE], b = in[LANE + 64], c = in[LANE + 128]; volatile global T *to = out + LANE * 64; BODY } \
    { T a = in[GROUP], b = in[GROUP + 1], c = in[GROUP + 2]; volatile global T *to = same; BODY } \
  }
#define PUT(VALUE) *to++ = (VALUE);

#define ARITHMETIC(T) BOTH(T, arithmetic, \
  PUT(a + b) PUT(a - b) PUT(a * b) PUT(a / b) PUT(a * b + c) PUT(a + b + c) PUT(-a) PUT((T)7 - a) \
  PUT(a * (T)11 + c) PUT(a * b + (T)13) PUT(a < b ? a : c) PUT(a >= b ? c : b) PUT(a == c ? b : a) \
  PUT(a != c ? c : b))
#define INTEGER(T) ARITHMETIC(T) BOTH(T, bits, \
  PUT(a % b) PUT(a / (T)10) PUT(a & ~b) PUT(a | b | c) PUT(~(a ^ b)) PUT(a ^ b ^ c) PUT(a << b) PUT(a >> b) \
  PUT((a << (T)2) + b) PUT((a >> (T)3) & (T)15) PUT((a & b) | (~a & c)) PUT(MIN(a, b)) PUT(MAX(MAX(a, b), c)) \
  PUT(MIN(MAX(a, (T)3), (T)17)) PUT(__builtin_elementwise_add_sat(a, b)) PUT(__builtin_elementwise_sub_sat(a, b)) \
  PUT(__builtin_elementwise_popcount(a)) PUT(__builtin_elementwise_bitreverse(a)))
#define FLOAT(T) ARITHMETIC(T) BOTH(T, math, \
  PUT(__builtin_elementwise_sqrt(a)) PUT(__builtin_elementwise_floor(a)) PUT(__builtin_elementwise_ceil(a)) \
  PUT(__builtin_elementwise_trunc(a)) PUT(__builtin_elementwise_round(a)) PUT(__builtin_elementwise_rint(a)) \
  PUT(__builtin_elementwise_fma(a, b, c)) PUT(__builtin_elementwise_copysign(a, b)) \
  PUT(__builtin_elementwise_abs(a)) PUT(__builtin_elementwise_minnum(a, b)) \
  PUT(__builtin_elementwise_maxnum(__builtin_elementwise_maxnum(a, b), c)))

INTEGER(char) INTEGER(uchar) INTEGER(short) INTEGER(ushort) INTEGER(int) INTEGER(uint)
INTEGER(long) INTEGER(ulong) INTEGER(short2) INTEGER(uchar4)
FLOAT(half) FLOAT(float) FLOAT(double) FLOAT(half2) FLOAT(float2)

#define THROUGH(U) PUT((U)a)
#define CONVERT(T) BOTH(T, convert, THROUGH(char) THROUGH(ushort) THROUGH(int) THROUGH(uint) THROUGH(long) \
  THROUGH(ulong) THROUGH(half) THROUGH(float) THROUGH(double))
CONVERT(uchar) CONVERT(short) CONVERT(int) CONVERT(ulong) CONVERT(half) CONVERT(float) CONVERT(double)

kernel void mixed(global half *out, global const half *in, global const float *wide) {
  float sum = __builtin_fmaf(in[LANE], in[LANE + 64], wide[LANE]);
  out[LANE] = __builtin_fmaf(sum, in[LANE + 128], in[LANE + 192]);
}

#define MEMORY(T) \
  kernel void memory_##T(global T *out, constant T *table, local T *shared, int n) { \
    volatile T stack[20]; \
    stack[n] = table[n]; \
    stack[LANE] = table[LANE]; \
    shared[LANE] = stack[n + 1]; \
    shared[LANE + 70] = stack[LANE + 1]; \
    __builtin_amdgcn_s_barrier(); \
    T *anywhere = LANE & 1 ? (T *)out : (T *)shared; \
    anywhere[n] = anywhere[LANE] + shared[n] + shared[n + 9]; \
  }
MEMORY(char) MEMORY(ushort) MEMORY(half) MEMORY(int) MEMORY(long) MEMORY(float3) MEMORY(int16)

#define UPDATE(OP, AT) a += __opencl_atomic_##OP(AT, a, memory_order_acq_rel, memory_scope_device); \
  __opencl_atomic_##OP(AT + LANE, a, memory_order_relaxed, memory_scope_work_group);
#define ORDERED(T, AT) UPDATE(exchange, AT) UPDATE(fetch_add, AT) UPDATE(fetch_sub, AT) \
  UPDATE(fetch_min, AT) UPDATE(fetch_max, AT)
#define BITWISE(T, AT) ORDERED(T, AT) UPDATE(fetch_and, AT) UPDATE(fetch_or, AT) UPDATE(fetch_xor, AT)
#define ATOMICS(T, OPS) \
  kernel void atomics_##T(global atomic_##T *far, local atomic_##T *near, global T *out) { \
    T a = out[LANE]; \
    atomic_##T *anywhere = LANE & 1 ? (atomic_##T *)far : (atomic_##T *)near; \
    OPS(T, far) OPS(T, near) OPS(T, anywhere) \
    out[LANE] = a; \
  }
ATOMICS(int, BITWISE) ATOMICS(ulong, BITWISE) ATOMICS(float, ORDERED) ATOMICS(double, ORDERED)

kernel void indexing(global int16 *out, int n) {
  int16 values = out[LANE], same = out[GROUP + 64];
  values[n] = values[LANE];
  values[LANE] = values[n + 1];
  same[n] = same[n + 2];
  out[LANE] = values + same;
}

__attribute__((noinline)) int collatz(uint n) {
  int steps = 0;
  for (; n > 1; steps++) {
    if (steps > 1000) __builtin_trap();
    n = n & 1 ? 3 * n + 1 : n / 2;
  }
  return steps;
}

__attribute__((noinline)) int tail(uint n) { return collatz(n + 1); }

kernel void control(global int *out, int n) {
  switch (out[LANE]) {
    case 0: out[1] = collatz(LANE); break;
    case 5: if (n) return; out[2] = tail(n); break;
    default: while (out[n++] != LANE) out[n] = 0;
  }
}
