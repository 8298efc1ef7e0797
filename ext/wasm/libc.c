/* The C library's functions that core/ calls. The mathematics comes from JavaScript's Math, which
 * keeps its tables out of the download, and memchr reads 16 bytes at a time. */
#include <math.h>
#include <string.h>
#include <wasm_simd128.h>

#define FROM_MATH(name)                                                                            \
  __attribute__((import_module("Math"), import_name(#name))) double math_##name

FROM_MATH(expm1)(double x);
FROM_MATH(log1p)(double x);
FROM_MATH(pow)(double x, double y);

double expm1(double x) {
  return math_expm1(x);
}

double log1p(double x) {
  return math_log1p(x);
}

double pow(double x, double y) {
  return math_pow(x, y);
}

void *memchr(const void *bytes, int byte, size_t size) {
  unsigned char *at = (unsigned char *)bytes;
  for (; size >= 16; at += 16, size -= 16) {
    v128_t equal = wasm_i8x16_eq(wasm_v128_load(at), wasm_i8x16_splat((int8_t)byte));
    unsigned found = wasm_i8x16_bitmask(equal);
    if (found)
      return at + __builtin_ctz(found);
  }
  for (; size > 0; at++, size--) {
    if (*at == (unsigned char)byte)
      return at;
  }
  return NULL;
}

int memcmp(const void *first, const void *second, size_t size) {
  const unsigned char *a = first, *b = second;
  for (size_t i = 0; i < size; i++) {
    if (a[i] != b[i])
      return a[i] - b[i];
  }
  return 0;
}
