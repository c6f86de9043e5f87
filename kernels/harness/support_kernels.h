// The harness's own kernels, in the C that CUDA, HIP, OpenCL and the host all accept. Their names start with gpuci_.

#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define FUNCTION
#define GLOBAL __global
#define FIRST get_global_id(0)
#define STRIDE get_global_size(0)
#define FLOAT_BITS(x) as_uint(x)
#define FLOAT_OF(x) as_float(x)
#define COSPI(x) cospi(x)
#define ADD(address, value) atomic_add(address, value)
typedef ulong u64;
typedef long i64;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define DOUBLE_BITS(x) as_ulong(x)
#define DOUBLE_OF(x) as_double(x)
#endif
#elif !defined(GPUCI_CPU) // devices/cpu.cpp defines its own
#define KERNEL extern "C" __global__ void
#define FUNCTION __device__
#define GLOBAL
#define FIRST (blockIdx.x * (u64)blockDim.x + threadIdx.x)
#define STRIDE (gridDim.x * (u64)blockDim.x)
#define FLOAT_BITS(x) __float_as_uint(x)
#define FLOAT_OF(x) __uint_as_float(x)
#define DOUBLE_BITS(x) __double_as_longlong(x)
#define DOUBLE_OF(x) __longlong_as_double(x)
#define COSPI(x) cospif(x)
#define ADD(address, value) atomicAdd(address, value)
typedef unsigned long long u64;
typedef long long i64;
#endif

enum { F16 = 10, BF16, F32, F64, E4M3, E5M2 }; // as in gpuci::Element
enum { RANGE, INDEX, CONSTANT, KEPT, NORMAL }; // as in Fill::Kind, where a file is kept as a copy

// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
FUNCTION u64 gpuci_mix(u64 x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9UL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebUL;
    return x ^ (x >> 31);
}

// The layouts of half and the two 8-bit floats.
#define MANTISSA(element) (element == F16 ? 10 : element == E4M3 ? 3 : 2)
#define BIAS(element) (element == E4M3 ? 7 : 15)
#define SIGN(element) (element == F16 ? 0x8000u : 0x80u)
#define LARGEST(element) (element == F16 ? 0x7bffu : element == E4M3 ? 0x7eu : 0x7bu)

// A range rounds toward zero, so that it never reaches its upper end.
FUNCTION u64 gpuci_float_bits(int element, float value, int toNearest)
{
    unsigned bits = FLOAT_BITS(value);
    if (element == F32)
        return bits;
    const int dropped = element == BF16 ? 16 : 23 - MANTISSA(element);
    bits += toNearest ? 1u << (dropped - 1) : 0;
    if (element == BF16)
        return bits >> 16;
    const int exponent = (int)((bits >> 23) & 0xff) - 127 + BIAS(element);
    const unsigned sign = bits >> 31 ? SIGN(element) : 0;
    const unsigned mantissa = bits & 0x7fffff;
    if (exponent <= 0)
        return exponent < dropped - 23 ? sign : sign | ((mantissa | 0x800000) >> (dropped + 1 - exponent));
    const unsigned size = (exponent << MANTISSA(element)) | (mantissa >> dropped);
    return sign | (size < LARGEST(element) ? size : LARGEST(element));
}

// Infinities may come out as NaN.
FUNCTION float gpuci_float_of(int element, unsigned bits)
{
    if (element == F32 || element == BF16)
        return FLOAT_OF(element == BF16 ? bits << 16 : bits);
    const unsigned size = bits & (SIGN(element) - 1);
    const float value = size > LARGEST(element) ? FLOAT_OF(0x7fc00000u)
        : size >> MANTISSA(element) == 0        ? (float)size / (float)(1 << (BIAS(element) - 1 + MANTISSA(element)))
                                                : FLOAT_OF((size << (23 - MANTISSA(element))) + ((127u - BIAS(element)) << 23));
    return bits == size ? value : -value;
}

// Box and Muller's transform.
FUNCTION float gpuci_normal(u64 random)
{
    const float radius = sqrt(-2 * log((float)(unsigned)((random >> 40) + 1) / 16777216.0f));
    return radius * COSPI((float)(unsigned)(random & 0xffffff) / 8388608.0f);
}

// How a buffer is filled. Integers lie in [first, first + choices) and floats in [low, low + span). A constant's bits are in `first`.
#define RECIPE int element, int size, int kind, u64 seed, u64 first, u64 choices, float low, float span

// Every kernel must get the same bits, so the compiler is left no choice of what to fuse.
FUNCTION u64 gpuci_generate(u64 i, RECIPE)
{
    if (kind == CONSTANT)
        return first;
    const u64 random = gpuci_mix(gpuci_mix(seed) + (i + 1) * 0x9e3779b97f4a7c15UL);
    if (element < F16)
        return first + (kind == INDEX ? i : random) % choices;
    const float unit = kind == NORMAL ? gpuci_normal(random) : (float)(unsigned)(random >> 40) / 16777216.0f;
#ifdef DOUBLE_BITS
    if (element == F64) {
        const double fine = kind == NORMAL ? (double)unit : (double)(random >> 11) / 9007199254740992.0;
        return DOUBLE_BITS(kind == INDEX ? (double)i : fma((double)span, fine, (double)low));
    }
#endif
    return gpuci_float_bits(element, kind == INDEX ? (float)i : fma(span, unit, low), kind == NORMAL);
}

FUNCTION u64 gpuci_load(GLOBAL const unsigned char* data, u64 i, int size)
{
    if (size <= 2)
        return size == 1 ? data[i] : ((GLOBAL const unsigned short*)data)[i];
    return size == 4 ? ((GLOBAL const unsigned*)data)[i] : ((GLOBAL const u64*)data)[i];
}

FUNCTION void gpuci_store(GLOBAL unsigned char* data, u64 i, int size, u64 bits)
{
    if (size == 1)
        data[i] = (unsigned char)bits;
    else if (size == 2)
        ((GLOBAL unsigned short*)data)[i] = (unsigned short)bits;
    else if (size == 4)
        ((GLOBAL unsigned*)data)[i] = (unsigned)bits;
    else
        ((GLOBAL u64*)data)[i] = bits;
}

KERNEL gpuci_fill(GLOBAL unsigned char* memory, u64 offset, u64 count, RECIPE)
{
    for (u64 i = FIRST; i < count; i += STRIDE)
        gpuci_store(memory + offset, i, size, gpuci_generate(i, element, size, kind, seed, first, choices, low, span));
}

// The two kernels below go over the data in pieces of `chunk` elements: one on a GPU, and many on a CPU. They add what they
// find to the 2 * LANES words of sums[place], so that few threads meet at one word.
enum { LANES = 256 };
#define SCAN GLOBAL unsigned *sums, int place, u64 chunk, GLOBAL const unsigned char *memory, u64 offset, u64 count, int padded
#define EACH_ELEMENT(i)                                                     \
    for (u64 start = FIRST * chunk; start < count; start += STRIDE * chunk) \
        for (u64 i = start; i < start + chunk && i < count; ++i)            \
            if (!padded || i % 4 != 3)

// Counts the elements that are not as the buffer was filled, and hashes all of them.
KERNEL gpuci_tally(SCAN, GLOBAL const unsigned char* kept, RECIPE)
{
    unsigned changed = 0;
    unsigned hash = 0;
    EACH_ELEMENT(i)
    {
        const u64 bits = gpuci_load(memory + offset, i, size);
        const u64 before =
            kind == KEPT ? gpuci_load(kept + offset, i, size) : gpuci_generate(i, element, size, kind, seed, first, choices, low, span);
        changed += (bits ^ before) << (64 - 8 * size) != 0;
        hash += (unsigned)gpuci_mix(bits + i * 0x9e3779b97f4a7c15UL);
    }
    ADD(sums + place * 2 * LANES + FIRST % LANES, changed);
    ADD(sums + place * 2 * LANES + LANES + FIRST % LANES, hash);
}

// Counts the elements that are not within a tolerance of another copy's. Integers must be equal.
KERNEL gpuci_compare(SCAN, GLOBAL const unsigned char* other, int element, int size, float rtol, float atol)
{
    unsigned wrong = 0;
    EACH_ELEMENT(i)
    {
        const u64 a = gpuci_load(memory + offset, i, size);
        const u64 b = gpuci_load(other + offset, i, size);
        int close = a == b;
        if (!close && element >= F16 && element != F64) {
            const float expected = gpuci_float_of(element, (unsigned)b);
            close = isfinite(expected) && fabs(gpuci_float_of(element, (unsigned)a) - expected) <= atol + rtol * fabs(expected);
        }
#ifdef DOUBLE_OF
        if (!close && element == F64)
            close = isfinite(DOUBLE_OF(b)) && fabs(DOUBLE_OF(a) - DOUBLE_OF(b)) <= atol + rtol * fabs(DOUBLE_OF(b));
#endif
        wrong += !close;
    }
    ADD(sums + place * 2 * LANES + FIRST % LANES, wrong);
}

// Brings memory into the cache, and so drives out all else. Writing would leave dirty lines for the measured kernel to evict.
// A cache may have parts that each serve some multiprocessors, so every further pass gives a line to another block.
KERNEL gpuci_read(GLOBAL uint4* memory, u64 count, int passes, int never)
{
    unsigned seen = 0;
    for (int pass = 0; pass < passes; ++pass) {
        for (u64 i = (FIRST + pass * 37 * LANES) % STRIDE; i < count; i += STRIDE) {
            const uint4 line = memory[i];
            seen |= line.x | line.y | line.z | line.w;
        }
    }
    if ((seen & never) != 0)
        memory[0].x = seen;
}

// NVIDIA's OpenCL compiler cannot describe a kernel that has no parameters.
KERNEL gpuci_empty(int unused)
{
    (void)unused;
}

#ifndef __OPENCL_VERSION__
// As in python/tensor.h. The last axis comes first, and strides count elements.
enum { MOST_AXES = 12 };
struct gpuci_layout {
    i64 shape[MOST_AXES];
    i64 strides[MOST_AXES];
};

FUNCTION i64 gpuci_place(u64 i, int axes, const gpuci_layout& layout)
{
    i64 place = 0;
    for (int axis = 0; axis + 1 < axes; i /= layout.shape[axis++])
        place += (i64)(i % layout.shape[axis]) * layout.strides[axis];
    return place + (i64)i * layout.strides[axes - 1];
}

// Copies a tensor's elements into a buffer, in their order.
KERNEL gpuci_gather(unsigned char* to, const unsigned char* tensor, u64 count, int size, int axes, gpuci_layout layout)
{
    for (u64 i = FIRST; i < count; i += STRIDE)
        gpuci_store(to, i, size, gpuci_load(tensor + size * gpuci_place(i, axes, layout), 0, size));
}

KERNEL gpuci_spoil(u64 bits, unsigned char* tensor, u64 count, int size, int axes, gpuci_layout layout)
{
    for (u64 i = FIRST; i < count; i += STRIDE)
        gpuci_store(tensor + size * gpuci_place(i, axes, layout), 0, size, bits);
}
#endif

#if !defined(__OPENCL_VERSION__) && !defined(GPUCI_CPU)
// Shows a tracer where a run ends.
KERNEL gpuci_end(int unused) { }

#ifdef __AMDGCN__
#define CYCLES() (20 * wall_clock64()) // 100 MHz or less. On RDNA, clock64() wraps after 20 bits.
#else
#define CYCLES() clock64()
#endif

// Holds the stream until the host writes `ticket` to flags[0]. It gives up by itself, and says so
// in flags[1], since the host may be waiting for the device.
KERNEL gpuci_gate(volatile unsigned* flags, unsigned ticket, i64 cycles)
{
    const i64 start = CYCLES();
    while (flags[0] != ticket) {
        if (CYCLES() - start > cycles) {
            flags[1] = ticket;
            return;
        }
    }
}

// The clock in kHz, from the cycles between two ticks of the nanosecond timer. NVML's own figure is up to 0.1 s old.
KERNEL gpuci_clock(volatile unsigned* kilohertz)
{
#ifdef __CUDA_ARCH__
    u64 times[2] = {0, 0};
    i64 cycles[2] = {0, 0};
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(times[0]));
    for (int tick = 0; tick < 2; ++tick) {
        const u64 until = times[0] + (tick == 0 ? 1 : 30000);
        for (int tries = 0; tries < 100000 && times[tick] < until; ++tries)
            asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(times[tick]));
        cycles[tick] = clock64();
    }
    *kilohertz = times[1] > times[0] ? (unsigned)(1000000 * (cycles[1] - cycles[0]) / (times[1] - times[0])) : 0;
#else
    *kilohertz = 0;
#endif
}
#endif
