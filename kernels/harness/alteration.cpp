#include "alteration.h"

#include <algorithm>
#include <random>

namespace gpuci::harness {
namespace {

void store(HostArray& values, std::size_t index, double value)
{
    const std::uint64_t bits = encode(values.element, value);
    std::memcpy(&values.bytes[index * sizeOf(values.element)], &bits, sizeOf(values.element));
}

bool isUniform(const HostArray& values)
{
    const auto size = static_cast<std::ptrdiff_t>(sizeOf(values.element));
    return std::equal(values.bytes.begin() + size, values.bytes.end(), values.bytes.begin());
}

void jitter(HostArray& values, std::mt19937& random)
{
    std::uniform_real_distribution<float> factor(0.5, 1);
    const bool zeros = isUniform(values) && values.at(0) == 0;
    for (std::size_t i = 0; i < values.count(); ++i)
        store(values, i, (zeros ? 1 : values.at(i)) * factor(random));
}

/// The first and the last stay, as the ends of a list of offsets must.
void alterIntegers(HostArray& values, std::mt19937& random)
{
    const std::size_t size = sizeOf(values.element);
    const bool uniform = isUniform(values);
    for (std::size_t i = values.count() - 1; i-- > 1;) {
        if (random() % 2 == 0)
            continue;
        if (uniform)
            store(values, i, values.at(i) + (values.at(i) > 0 ? -1 : 1));
        else
            std::memcpy(&values.bytes[i * size], &values.bytes[(i - 1) * size], size);
    }
}

} // namespace

HostArray altered(HostArray values, Alteration alteration, unsigned attempt)
{
    if (values.element == Element::Opaque || values.bytes.empty())
        return values;
    std::mt19937 random(attempt);
    if (!isFloat(values.element)) {
        if (alteration == Alteration::Integers)
            alterIntegers(values, random);
    } else if (alteration == Alteration::Scale) {
        const double factor = 2.3 + attempt; // above 1, so that a running maximum moves too
        for (std::size_t i = 0; i < values.count(); ++i)
            store(values, i, values.at(i) * factor);
    } else {
        jitter(values, random);
    }
    return values;
}

} // namespace gpuci::harness
