#include "comparison.h"

#include "elements.h"

#include <algorithm>
#include <cstdio>

namespace gpuci::harness {
namespace {

/// Rounding errors are near normal, and this many standard deviations hold all of a large output's.
constexpr double deviations = 6;

/// Room for the same sums taken in another order.
double usualToleranceOf(Element element)
{
    switch (element) {
    case Element::F64: return 1e-9;
    case Element::F32: return 1e-4;
    case Element::F16: return 4e-3;
    case Element::BF16: return 2e-2;
    case Element::E4M3: return 0.15; // a little over one step
    case Element::E5M2: return 0.3;
    default: return 0;
    }
}

std::string digits(double value, const char* format = "%.9g")
{
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), value == std::floor(value) && std::abs(value) < 1e17 ? "%.0f" : format, value);
    return std::isnan(value) ? "NaN" : text.data();
}

std::string digits(const HostArray& values, std::size_t i)
{
    if (values.element == Element::I64)
        return std::to_string(load<std::int64_t>(&values.bytes[8 * i]));
    if (values.element == Element::U64)
        return std::to_string(load<std::uint64_t>(&values.bytes[8 * i]));
    return digits(values.at(i), values.element == Element::F64 ? "%.15g" : "%.9g");
}

std::string worstElement(const Output& output, std::size_t i)
{
    return "the worst is [" + std::to_string(i) + "] = " + digits(output.actual, i) + ", expected " + digits(output.expected, i);
}

std::string describe(const Tolerance& tolerance)
{
    return "rtol " + digits(tolerance.relative) + ", atol " + digits(tolerance.absolute, "%.3g");
}

bool allBytesAre(const HostArray& values, std::size_t i, unsigned char byte)
{
    const std::size_t size = sizeOf(values.element);
    const unsigned char* const first = &values.bytes[i * size];
    return std::all_of(first, first + size, [&](unsigned char each) { return each == byte; });
}

/// Integers add up exactly.
HostArray summed(const HostArray& values)
{
    double sum = 0;
    std::uint64_t whole = 0;
    for (std::size_t i = 0; i < values.count(); ++i) {
        sum += values.at(i);
        if (!isFloat(values.element))
            whole += sizeOf(values.element) == 8 ? load<std::uint64_t>(&values.bytes[8 * i]) : encode(Element::I64, values.at(i));
    }
    const Element element = isFloat(values.element) ? Element::F64 : values.element == Element::U64 ? Element::U64 : Element::I64;
    HostArray total{element, std::vector<unsigned char>(sizeof sum)};
    std::memcpy(total.bytes.data(), isFloat(element) ? static_cast<const void*>(&sum) : &whole, sizeof sum);
    return total;
}

/// How many times `allowed` an element is off by; at most 1 passes.
double excess(const Output& output, std::size_t i, double allowed)
{
    const auto& [name, actual, expected, usual] = output;
    const double got = actual.at(i);
    const double wanted = expected.at(i);
    if (got == wanted) {
        // A double cannot tell neighbouring 64-bit integers apart.
        const auto wide = [](const HostArray& values) { return sizeOf(values.element) == 8 && !isFloat(values.element); };
        return wide(actual) && wide(expected) && allowed == 0 && std::memcmp(&actual.bytes[8 * i], &expected.bytes[8 * i], 8) != 0
            ? HUGE_VAL
            : 0;
    }
    if (!std::isfinite(got) || !std::isfinite(wanted))
        return HUGE_VAL;
    return std::abs(got - wanted) / std::max(allowed, 1e-290);
}

/// The elements that are off by more than they may be.
struct Excesses {
    std::size_t count = 0;
    std::size_t worst = 0;

    template <class Allowed> Excesses(const Output& output, Allowed allowed)
    {
        double most = 0;
        for (std::size_t i = 0, all = output.actual.count(); i < all; ++i) {
            const double off = excess(output, i, allowed(i));
            count += off > 1 ? 1 : 0;
            if (off > most) {
                most = off;
                worst = i;
            }
        }
    }

    std::string describe(const Output& output) const
    {
        return output.name + ": " + std::to_string(count) + " of " + std::to_string(output.actual.count()) + " elements are wrong; "
            + worstElement(output, worst);
    }
};

/// Of the finite ones among `count` values.
template <class At> double rootMeanSquare(std::size_t count, At at)
{
    double squares = 0;
    for (std::size_t i = 0; i < count; ++i)
        if (const double value = at(i); std::isfinite(value))
            squares += value * value;
    return std::sqrt(squares / static_cast<double>(count));
}

double sizeOfExpected(const Output& output)
{
    return rootMeanSquare(output.expected.count(), [&](std::size_t i) { return output.expected.at(i); });
}

double sizeOfError(const Output& output)
{
    return rootMeanSquare(output.expected.count(), [&](std::size_t i) { return output.actual.at(i) - output.expected.at(i); });
}

/// The most that an output's scale may be taken for. Without this bound, a mask of -1e9 would excuse any error in the rest.
double largestScale(const HostArray& expected)
{
    constexpr std::size_t mostSamples = 4096;
    constexpr std::uint64_t scatter = 2654435761;
    const std::size_t count = expected.count();
    std::vector<double> sizes;
    for (std::size_t i = 0; i < std::min(count, mostSamples); ++i)
        if (const double size = std::abs(expected.at(i * scatter % count)); std::isfinite(size) && size > 1e-30)
            sizes.push_back(size);
    std::sort(sizes.begin(), sizes.end());
    return sizes.size() < 16 ? HUGE_VAL : 1000 * sizes[sizes.size() / 4];
}

bool acceptsZeros(const Output& output, const Tolerance& tolerance)
{
    for (std::size_t i = 0; i < output.expected.count(); ++i)
        if (const double value = output.expected.at(i); !std::isfinite(value) || std::abs(value) > tolerance.at(value))
            return false;
    return true;
}

/// Results that cancel to nearly zero need an absolute allowance. It follows the data's own
/// scale, because a fixed one would let anything pass where the values are small.
Tolerance scaledTolerance(const HostArray& expected, double relative)
{
    const std::size_t count = expected.count();
    const double weight = 1 / static_cast<double>(count);
    double scale = 0;
    for (std::size_t i = 0; relative > 0 && i < count; ++i)
        if (const double value = expected.at(i); std::isfinite(value))
            scale += std::abs(value) * weight;
    return {relative, relative * std::min(scale, largestScale(expected)) / 10};
}

} // namespace

Output::Output(const Buffer& buffer, HostArray actualValues, HostArray expectedValues, bool expectedIsPadded, bool sum)
    : name((sum ? "the sum of " : "") + buffer.name)
    , actual(std::move(actualValues))
    , expected(std::move(expectedValues))
    , usualTolerance(std::max(usualToleranceOf(actual.element), isFloat(actual.element) ? usualToleranceOf(expected.element) : 0))
{
    const bool alike = actual.count() == expected.count();
    if (buffer.padded || (alike && expectedIsPadded))
        actual = actual.withoutPadding();
    if (expectedIsPadded || (alike && buffer.padded))
        expected = expected.withoutPadding();
    // Bytes of a struct that neither side wrote are its padding.
    for (std::size_t i = 0; actual.element == Element::Opaque && alike && i < actual.bytes.size(); ++i)
        if (actual.bytes[i] == poisonByte && expected.bytes[i] == referencePoisonByte)
            actual.bytes[i] = expected.bytes[i];
    if (sum) {
        actual = summed(actual);
        expected = summed(expected);
    }
    if (actual.count() != expected.count())
        throw WrongOutput(name + " has " + std::to_string(actual.count()) + " elements, but the expected output has "
            + std::to_string(expected.count()) + "; for partial sums, add reduce: sum to the check");
}

Tolerance toleranceFor(const Output& output, const Check& check)
{
    if (check.rtol || check.atol)
        return {check.rtol.value_or(output.usualTolerance), check.atol.value_or(0)};
    Tolerance tolerance = scaledTolerance(output.expected, output.usualTolerance);
    if (const Element element = output.actual.element; isFloat(element) && sizeOf(element) <= 2) {
        const std::uint16_t smallest = 1; // small values have so few bits that one step is a large share of them
        tolerance.absolute = std::max(tolerance.absolute, decode(element, &smallest));
    }
    return tolerance;
}

Tolerance toleranceBetweenRuns(const Output& output, const Check& check)
{
    // Many elements that all passed have shown how wide their errors spread. A few may have been lucky.
    const double factor = output.expected.count() >= 4096 ? 2 : 4;
    const Tolerance scaled = scaledTolerance(output.expected, std::max(check.rtol.value_or(0), output.usualTolerance));
    const double absolute = check.cancels ? std::min(deviations * scaled.relative, 0.1) * sizeOfExpected(output) : scaled.absolute;
    return {factor * scaled.relative, factor * (check.atol.value_or(0) + absolute)};
}

std::optional<std::string> mismatch(const Output& output, const Tolerance& tolerance)
{
    const Excesses wrong(output, [&](std::size_t i) { return tolerance.at(output.expected.at(i)); });
    if (wrong.count == 0)
        return std::nullopt;
    const bool poisoned = std::isnan(output.actual.at(wrong.worst));
    const bool inBoth = (poisoned && std::isnan(output.expected.at(wrong.worst)))
        || (allBytesAre(output.actual, wrong.worst, poisonByte) && allBytesAre(output.expected, wrong.worst, referencePoisonByte));
    return wrong.describe(output) + " (" + describe(tolerance) + ")"
        + (poisoned ? ". NaN never passes; it is also what an out buffer holds where it was never written" : "")
        + (inBoth ? ". Does the launch cover all of it? If only a part is meant to be written, use role: inout" : "");
}

std::vector<std::string> compareOutputs(const std::vector<Output>& outputs, const Check& check, Element coarsest)
{
    std::vector<std::string> warnings;
    for (const Output& output : outputs) {
        const Tolerance tolerance = toleranceFor(output, check);
        const auto problem = mismatch(output, tolerance);
        if (problem && (!check.cancels || SignedComparison(output, check, coarsest).mismatch()))
            throw WrongOutput(*problem);
        if (acceptsZeros(output, tolerance))
            warnings.push_back("the check would also pass if " + output.name + " were all zeros (" + describe(tolerance)
                + "); lower atol or use larger inputs");
    }
    // Then the tolerance has shown nothing, so the output must at least resemble what is expected.
    for (std::size_t i = 0; warnings.size() == outputs.size() && i < outputs.size(); ++i)
        if (const double size = sizeOfExpected(outputs[i]); size > 0 && sizeOfError(outputs[i]) > 0.1 * size)
            throw WrongOutput(outputs[i].name + " is off by " + digits(std::round(100 * sizeOfError(outputs[i]) / size))
                + "% of its size, and " + warnings[i]);
    return warnings;
}

SignedComparison::SignedComparison(Output output, const Check& check, Element coarsest)
    : m_output(std::move(output))
    , m_tolerance{m_output.usualTolerance > 0 ? precision(check, coarsest) : check.rtol.value_or(0), check.atol.value_or(0)}
{
    if (isFloat(m_output.actual.element) && sizeOf(m_output.actual.element) == 1) // rounding to it is all of its error
        m_tolerance.relative = std::max(m_tolerance.relative, m_output.usualTolerance / 3);
}

double SignedComparison::precision(const Check& check, Element coarsest)
{
    // At bfloat16's usual tolerance, one lost term among 4,096 would pass.
    return std::max(check.rtol.value_or(0), usualToleranceOf(coarsest) / (coarsest == Element::BF16 ? 2 : 1));
}

void SignedComparison::allowFor(const HostArray& perturbed)
{
    m_squaredShifts.resize(perturbed.count());
    for (std::size_t i = 0; i < perturbed.count(); ++i)
        if (const double shift = perturbed.at(i) - m_output.expected.at(i); std::isfinite(shift))
            m_squaredShifts[i] += shift * shift;
    ++m_perturbations;
}

std::optional<std::string> SignedComparison::mismatch() const
{
    const std::size_t count = m_output.expected.count();
    const auto shiftAt = [&](std::size_t i) { return m_perturbations > 0 ? std::sqrt(m_squaredShifts[i] / m_perturbations) : 0; };
    const double size = sizeOfExpected(m_output);
    const double scale = std::min(size, largestScale(m_output.expected));
    const double ofItself = std::max(m_tolerance.relative, m_output.usualTolerance);
    const Excesses wrong(m_output, [&](std::size_t i) {
        return m_tolerance.at(deviations * scale) + (ofItself * std::abs(m_output.expected.at(i))) + (deviations * shiftAt(i));
    });
    if (wrong.count > 0)
        return wrong.describe(m_output);

    // The fewer the elements, the less surely the shifts are known.
    const double allowed = std::max(m_tolerance.at(size), (1.3 + (4 / std::sqrt(count))) * rootMeanSquare(count, shiftAt));
    const double error = sizeOfError(m_output);
    if (error <= allowed || size == 0)
        return std::nullopt;
    return m_output.name + " is off by " + digits(100 * error / size, "%.2g") + "% of its size, where "
        + digits(100 * allowed / size, "%.2g") + "% would pass; " + worstElement(m_output, wrong.worst);
}

} // namespace gpuci::harness
