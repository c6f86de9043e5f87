#pragma once

// Reading and writing single values whose type is only known at run time.

#include "include/gpuci_element.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace gpuci {

constexpr std::size_t sizeOf(Element element)
{
    constexpr std::array<std::size_t, 16> sizes{1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 1, 1};
    return sizes[static_cast<std::size_t>(element)];
}

constexpr bool isFloat(Element element)
{
    return element >= Element::F16;
}

constexpr bool isSigned(Element element)
{
    return element == Element::I8 || element == Element::I16 || element == Element::I32 || element == Element::I64;
}

/// The largest value of an integer type.
constexpr std::uint64_t largest(Element element)
{
    return element == Element::Bool ? 1 : ~0ULL >> (64 - (8 * sizeOf(element)) + (isSigned(element) ? 1 : 0));
}

template <class T> T load(const void* address)
{
    T value{};
    std::memcpy(static_cast<void*>(&value), address, sizeof(T));
    return value;
}

/// The layout of a 16-bit or 8-bit float: one sign bit, then the exponent, then `mantissa` bits.
struct ShortFloat {
    int mantissa = 0;
    int bias = 0;
    int sign = 0x8000;
    bool hasInfinity = true; ///< Without it, the top exponent holds numbers too, and only all ones is NaN.

    int infinity() const { return hasInfinity ? ((2 * bias) + 1) << mantissa : sign - 1; }

    double decode(std::uint16_t bits) const
    {
        const int magnitude = bits & (sign - 1);
        const int exponent = magnitude >> mantissa;
        const int fraction = bits & ((1 << mantissa) - 1);
        double size = fraction != 0 ? std::nan("") : HUGE_VAL;
        if (magnitude < infinity())
            size = std::ldexp(fraction + (exponent > 0 ? 1 << mantissa : 0), std::max(exponent, 1) - bias - mantissa);
        return (bits & sign) != 0 ? -size : size;
    }

    std::uint16_t encode(double value) const
    {
        int bits = std::isnan(value) ? sign - 1 : infinity();
        if (std::isfinite(value)) {
            const int exponent = value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias);
            const auto steps = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), mantissa - exponent)));
            bits = std::min(((exponent + bias - 1) << mantissa) + steps, infinity());
        }
        return static_cast<std::uint16_t>(bits | (std::signbit(value) ? sign : 0));
    }
};

inline constexpr ShortFloat halfFormat{10, 15};
inline constexpr ShortFloat bfloatFormat{7, 127};
inline constexpr ShortFloat e4m3Format{3, 7, 0x80, false};
inline constexpr ShortFloat e5m2Format{2, 15, 0x80};

inline double decode(Element element, const void* address)
{
    switch (element) {
    case Element::F32: return load<float>(address);
    case Element::F64: return load<double>(address);
    case Element::F16: return halfFormat.decode(load<std::uint16_t>(address));
    case Element::BF16: return load<float>(std::array{std::uint32_t{load<std::uint16_t>(address)} << 16}.data());
    case Element::E4M3: return e4m3Format.decode(load<std::uint8_t>(address));
    case Element::E5M2: return e5m2Format.decode(load<std::uint8_t>(address));
    case Element::I8: return load<std::int8_t>(address);
    case Element::I16: return load<std::int16_t>(address);
    case Element::U16: return load<std::uint16_t>(address);
    case Element::I32: return load<std::int32_t>(address);
    case Element::U32: return load<std::uint32_t>(address);
    case Element::I64: return static_cast<double>(load<std::int64_t>(address));
    case Element::U64: return static_cast<double>(load<std::uint64_t>(address));
    default: return load<std::uint8_t>(address);
    }
}

/// The value's bits, in the low `sizeOf(element)` bytes. Integers saturate.
inline std::uint64_t encode(Element element, double value)
{
    const auto single = static_cast<float>(value);
    switch (element) {
    case Element::F32: return load<std::uint32_t>(&single);
    case Element::F64: return load<std::uint64_t>(&value);
    case Element::F16: return halfFormat.encode(value);
    case Element::BF16: return bfloatFormat.encode(value);
    case Element::E4M3: return e4m3Format.encode(value);
    case Element::E5M2: return e5m2Format.encode(value);
    default: break;
    }
    const auto top = static_cast<double>(largest(element));
    if (value >= top)
        return largest(element);
    if (value >= 0)
        return static_cast<std::uint64_t>(value);
    return isSigned(element) && value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(value, -top - 1))) : 0;
}

} // namespace gpuci
