/* Functions for generated C. NN stands for a width, REAL for a float type, HALF for a 16-bit one. */

static int min(int a, int b)
{
    return a < b ? a : b;
}

static int clamp(int at, int last)
{
    return at < 0 ? 0 : at > last ? last : at;
}

static int reflect(int at, int last)
{
    const int phase = (at < 0 ? -at : at) % (2 * last);
    return phase > last ? 2 * last - phase : phase;
}

/* A position outside its axis is reported, and read as the first. */
static int checked(uint64_t position, int extent, int *status)
{
    if (position < (uint64_t)extent) {
        return (int)position;
    }
    *status = 2;
    return 0;
}

/* The low bits of x, as a signed number. */
static intNN_t wrap_iNN(uintNN_t x, int bits)
{
    return (intNN_t)(x << (NN - bits)) >> (NN - bits);
}

static uintNN_t shift_left_uNN(uintNN_t x, int count)
{
    return count < NN ? x << count : 0;
}

static uintNN_t shift_right_uNN(uintNN_t x, int count)
{
    return count < NN ? x >> count : 0;
}

static intNN_t shift_right_iNN(intNN_t x, int count)
{
    return x >> (count < NN ? count : NN - 1);
}

static uintNN_t quotient_uNN(uintNN_t a, uintNN_t b)
{
    return b == 0 ? 0 : a / b;
}

static uintNN_t remainder_uNN(uintNN_t a, uintNN_t b)
{
    return b == 0 ? a : a % b;
}

static intNN_t quotient_iNN(intNN_t a, intNN_t b)
{
    return b == 0 ? 0 : b == -1 ? (intNN_t)-(uintNN_t)a : a / b;
}

static intNN_t remainder_iNN(intNN_t a, intNN_t b)
{
    return b == 0 ? a : b == -1 ? 0 : a % b;
}

static uintNN_t quotient_iNN_uNN(intNN_t a, uintNN_t b)
{
    return a < 0 ? -quotient_uNN(-(uintNN_t)a, b) : quotient_uNN((uintNN_t)a, b);
}

static uintNN_t quotient_uNN_iNN(uintNN_t a, intNN_t b)
{
    return b < 0 ? -quotient_uNN(a, -(uintNN_t)b) : quotient_uNN(a, (uintNN_t)b);
}

static uintNN_t remainder_iNN_uNN(intNN_t a, uintNN_t b)
{
    return a < 0 ? -remainder_uNN(-(uintNN_t)a, b) : remainder_uNN((uintNN_t)a, b);
}

static uintNN_t remainder_uNN_iNN(uintNN_t a, intNN_t b)
{
    return remainder_uNN(a, b < 0 ? -(uintNN_t)b : (uintNN_t)b);
}

/* The sign of a - b. */
static int compare_iNN_uNN(intNN_t a, uintNN_t b)
{
    return a < 0 || (uintNN_t)a < b ? -1 : (uintNN_t)a > b;
}

/* Rounds towards zero and saturates. NaN gives 0. */
static intNN_t truncate_REAL_iNN(REAL x, intNN_t greatest)
{
    const intNN_t least = -greatest - 1;
    return x >= (REAL)greatest ? greatest : x <= (REAL)least ? least : x == x ? (intNN_t)x : 0;
}

/* Rounds towards zero and saturates. NaN gives 0. */
static uintNN_t truncate_REAL_uNN(REAL x, uintNN_t greatest)
{
    return x >= (REAL)greatest ? greatest : x > 0 ? (uintNN_t)x : 0;
}

static WORD bits_of_REAL(REAL x)
{
    const union { REAL value; WORD bits; } both = {x};
    return both.bits;
}

static REAL REAL_of_bits(WORD bits)
{
    const union { WORD bits; REAL value; } both = {bits};
    return both.value;
}

static REAL abs_REAL(REAL x)
{
    return REAL_of_bits(bits_of_REAL(x) << 1 >> 1);
}

static REAL copysign_REAL(REAL x, REAL sign)
{
    const WORD size = (WORD)-1 >> 1;
    return REAL_of_bits((bits_of_REAL(x) & size) | (bits_of_REAL(sign) & ~size));
}

static REAL flush_REAL(REAL x)
{
    return abs_REAL(x) < LIMIT_MIN ? copysign_REAL(0, x) : x;
}

static float flush_f16(float x)
{
    return abs_float(x) < 0x1p-14f ? copysign_float(0, x) : x;
}

/* Ties go to even. From `whole` on there are no fractions, so adding it rounds them away. */
static REAL nearest_REAL(REAL x)
{
    const REAL size = abs_REAL(x), whole = 1 / LIMIT_EPSILON;
    return size < whole ? copysign_REAL(size + whole - whole, x) : x;
}

static REAL floor_REAL(REAL x)
{
    const REAL nearest = nearest_REAL(x);
    return nearest > x ? nearest - 1 : nearest;
}

static REAL ceil_REAL(REAL x)
{
    return -floor_REAL(-x);
}

/* Without a C library, the root is found bit by bit and rounded to nearest. */
static REAL sqrt_REAL(REAL x)
{
#if __STDC_HOSTED__
    extern REAL ROOT(REAL);
    return ROOT(x);
#else
    if (!(x > 0 && x <= LIMIT_MAX)) {
        return x < 0 ? (x - x) / (x - x) : x;
    }
    const int fraction = LIMIT_MANT_DIG - 1, bias = LIMIT_MAX_EXP - 1;
    const WORD one = (WORD)1 << fraction;
    union { REAL value; WORD bits; } both = {x};
    int exponent = (int)(both.bits >> fraction);
    WORD rest = both.bits % one + (exponent > 0 ? one : 0), root = 0;
    for (exponent += bias + (exponent == 0); rest < one; exponent--) {
        rest *= 2;
    }
    rest <<= 1 + exponent % 2;
    for (WORD bit = 2 * one; bit > 0; bit /= 2, rest *= 2) {
        if (2 * root + bit <= rest) {
            rest -= 2 * root + bit;
            root += bit;
        }
    }
    both.bits = (WORD)(exponent / 2 - 1) * one + (root + 1) / 2;
    return both.value;
#endif
}

/* The nearest HALF, ties to even. Adding `shift` rounds away the digits that it lacks. */
static float round_HALF(double x)
{
    const double size = abs_double(x);
    const double power = double_of_bits(bits_of_double(size) >> 52 << 52);
    const double shift = (power < SMALLEST ? SMALLEST : power) * SCALE;
    return (float)copysign_double(size >= OVERFLOW ? 1.0 / 0.0 : size + shift - shift, x);
}

static float load_f16(uint16_t bits)
{
    const uint32_t size = (uint32_t)(bits & 0x7fff) << 13;
    const float x = size < 0x7c00u << 13 ? float_of_bits(size) * 0x1p112f : float_of_bits(size | 0x70000000);
    return bits >> 15 ? -x : x;
}

static uint16_t store_f16(float x)
{
    const uint32_t size = x == x ? bits_of_float(abs_float(x) * 0x1p-112f) >> 13 & 0x7fff : 0x7e00;
    return (uint16_t)(bits_of_float(x) >> 31 << 15 | size);
}

static float load_bf16(uint16_t bits)
{
    return float_of_bits((uint32_t)bits << 16);
}

static uint16_t store_bf16(float x)
{
    return (uint16_t)(bits_of_float(x) >> 16);
}
