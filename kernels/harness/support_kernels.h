// The harness's own kernels, in the C that CUDA, HIP and OpenCL all accept. Their names start
// with gpuci_, which is how a timer tells them from the measured work.

#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define FUNCTION
#define GLOBAL __global
#define FIRST get_global_id(0)
#define STRIDE get_global_size(0)
#define FLOAT_BITS(x) as_uint(x)
typedef ulong u64;
typedef long i64;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define DOUBLE_BITS(x) as_ulong(x)
#endif
#else
#define KERNEL extern "C" __global__ void
#define FUNCTION __device__
#define GLOBAL
#define FIRST (blockIdx.x * (u64)blockDim.x + threadIdx.x)
#define STRIDE (gridDim.x * (u64)blockDim.x)
#define FLOAT_BITS(x) __float_as_uint(x)
#define DOUBLE_BITS(x) __double_as_longlong(x)
typedef unsigned long long u64;
typedef long long i64;
#endif

enum { F16 = 10, BF16, F32, F64 }; // as in gpuci::Element
enum { RANGE, INDEX, CONSTANT }; // as in Fill::Kind

// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
FUNCTION u64 gpuci_mix(u64 x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9UL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebUL;
    return x ^ (x >> 31);
}

// Rounds toward zero, so that a range never reaches its upper end.
FUNCTION u64 gpuci_float_bits(int element, float value)
{
    const unsigned bits = FLOAT_BITS(value);
    if (element != F16)
        return element == BF16 ? bits >> 16 : bits;
    const int exponent = (int)((bits >> 23) & 0xff) - 112;
    const unsigned sign = (bits >> 16) & 0x8000;
    const unsigned mantissa = bits & 0x7fffff;
    if (exponent > 30)
        return sign | 0x7bff;
    if (exponent > 0)
        return sign | (exponent << 10) | (mantissa >> 13);
    return exponent < -10 ? sign : sign | ((mantissa | 0x800000) >> (14 - exponent));
}

// Integers lie in [first, first + choices) and floats in [low, low + span). A constant's bits are in `first`.
KERNEL gpuci_fill(GLOBAL unsigned char* memory, u64 offset, u64 count, int element, int size, int kind, u64 seed, u64 first, u64 choices,
    float low, float span)
{
    GLOBAL unsigned char* data = memory + offset;
    for (u64 i = FIRST; i < count; i += STRIDE) {
        const u64 random = gpuci_mix(gpuci_mix(seed) + (i + 1) * 0x9e3779b97f4a7c15UL);
        u64 bits = first;
        if (kind != CONSTANT && element < F16)
            bits = first + (kind == INDEX ? i : random) % choices;
        else if (kind != CONSTANT && element < F64)
            bits = gpuci_float_bits(element, kind == INDEX ? (float)i : low + span * ((float)(random >> 40) / 16777216.0f));
#ifdef DOUBLE_BITS
        else if (kind != CONSTANT)
            bits = DOUBLE_BITS(kind == INDEX ? (double)i : low + span * ((double)(random >> 11) / 9007199254740992.0));
#endif
        if (size == 1)
            data[i] = (unsigned char)bits;
        else if (size == 2)
            ((GLOBAL unsigned short*)data)[i] = (unsigned short)bits;
        else if (size == 4)
            ((GLOBAL unsigned*)data)[i] = (unsigned)bits;
        else
            ((GLOBAL u64*)data)[i] = bits;
    }
}

KERNEL gpuci_copy(GLOBAL uint4* to, GLOBAL const uint4* from, u64 count)
{
    for (u64 i = FIRST; i < count; i += STRIDE)
        to[i] = from[i];
}

// Empties the cache by reading. Writing would leave dirty lines for the measured kernel to evict.
KERNEL gpuci_flush(GLOBAL uint4* zeros, u64 count)
{
    unsigned seen = 0;
    for (u64 i = FIRST; i < count; i += STRIDE) {
        const uint4 line = zeros[i];
        seen |= line.x | line.y | line.z | line.w;
    }
    if (seen != 0)
        zeros[0].x = seen;
}

// NVIDIA's OpenCL compiler cannot describe a kernel that has no parameters.
KERNEL gpuci_empty(int unused) { }

#ifndef __OPENCL_VERSION__
// Holds the stream until the host writes `ticket` to flags[0]. It gives up by itself, and says so
// in flags[1], since the host may be waiting for the device.
KERNEL gpuci_gate(volatile unsigned* flags, unsigned ticket, i64 cycles)
{
    const i64 start = clock64();
    while (flags[0] != ticket) {
        if (clock64() - start > cycles) {
            flags[1] = ticket;
            return;
        }
    }
}
#endif
