#include "verify.h"

#include "elements.h"

#include <cstdio>

namespace gpuci::harness {
namespace {

struct Tolerance {
    double relative;
    double absolute;

    double at(double expected) const { return absolute + (relative * std::abs(expected)); }
};

/// Room for the same sums taken in another order.
double usualTolerance(Element element)
{
    switch (element) {
    case Element::F64: return 1e-9;
    case Element::F32: return 1e-4;
    case Element::F16: return 4e-3;
    case Element::BF16: return 2e-2;
    default: return 0;
    }
}

Tolerance toleranceFor(const Check& check, const HostArray& expected, double usual)
{
    if (check.rtol || check.atol)
        return {check.rtol.value_or(usual), check.atol.value_or(0)};
    // Results that cancel to nearly zero need an absolute allowance. It follows the data's own
    // scale, because a fixed one would let anything pass where the values are small.
    double scale = 0;
    for (std::size_t i = 0; usual > 0 && i < expected.count(); ++i)
        if (const double value = expected.at(i); std::isfinite(value))
            scale += std::abs(value) / static_cast<double>(expected.count());
    return {usual, usual * scale / 10};
}

std::string digits(double value)
{
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), value == std::floor(value) ? "%.17g" : "%.9g", value);
    return std::isnan(value) ? "NaN" : text.data();
}

HostArray summed(const HostArray& values)
{
    double sum = 0;
    for (std::size_t i = 0; i < values.count(); ++i)
        sum += values.at(i);
    HostArray total{Element::F64, std::vector<unsigned char>(sizeof sum)};
    std::memcpy(total.bytes.data(), &sum, sizeof sum);
    return total;
}

/// How many times the tolerance an element is off by; at most 1 passes.
double excess(const HostArray& actual, const HostArray& expected, std::size_t i, const Tolerance& tolerance)
{
    const double got = actual.at(i);
    const double wanted = expected.at(i);
    if (got == wanted) {
        // A double cannot tell neighbouring 64-bit integers apart.
        const bool wide = actual.element == expected.element && sizeOf(actual.element) == 8 && !isFloat(actual.element);
        return wide && tolerance.at(wanted) == 0 && std::memcmp(&actual.bytes[8 * i], &expected.bytes[8 * i], 8) != 0 ? HUGE_VAL : 0;
    }
    if (!std::isfinite(got) || !std::isfinite(wanted))
        return HUGE_VAL;
    return std::abs(got - wanted) / std::max(tolerance.at(wanted), 1e-290);
}

std::string compareElements(const std::string& name, const HostArray& actual, const HostArray& expected, const Tolerance& tolerance)
{
    if (actual.count() != expected.count())
        throw WrongOutput(name + " has " + std::to_string(actual.count()) + " elements, but the expected output has "
            + std::to_string(expected.count()) + "; for partial sums, add reduce: sum to the check");
    std::size_t wrong = 0;
    std::size_t worst = 0;
    double worstExcess = 0;
    bool zerosPass = true;
    for (std::size_t i = 0; i < actual.count(); ++i) {
        const double off = excess(actual, expected, i, tolerance);
        wrong += off > 1 ? 1 : 0;
        if (off > worstExcess) {
            worstExcess = off;
            worst = i;
        }
        zerosPass = zerosPass && std::isfinite(expected.at(i)) && std::abs(expected.at(i)) <= tolerance.at(expected.at(i));
    }
    const std::string limits = "rtol " + digits(tolerance.relative) + ", atol " + digits(tolerance.absolute);
    if (wrong > 0) {
        const bool poisoned = std::isnan(actual.at(worst));
        throw WrongOutput(name + ": " + std::to_string(wrong) + " of " + std::to_string(actual.count())
            + " elements are wrong; the worst is [" + std::to_string(worst) + "] = " + digits(actual.at(worst)) + ", expected "
            + digits(expected.at(worst)) + " (" + limits + ")"
            + (poisoned ? ". NaN never passes; it is also what an out buffer holds where it was never written" : ""));
    }
    return zerosPass ? "the check would also pass if " + name + " were all zeros (" + limits + "); lower atol or use larger inputs" : "";
}

} // namespace

std::string compareOutput(const std::string& name, const HostArray& actual, const HostArray& expected, const Check& check)
{
    const double usual = std::max(usualTolerance(actual.element), isFloat(actual.element) ? usualTolerance(expected.element) : 0);
    if (!check.sum)
        return compareElements(name, actual, expected, toleranceFor(check, expected, usual));
    const HostArray total = summed(expected);
    return compareElements("the sum of " + name, summed(actual), total, toleranceFor(check, total, usual));
}

std::vector<std::string> verify(Device& device, Workload& subject, const Check& check, std::uint64_t seed)
{
    subject.fill(seed, subjectPoison);
    subject.initialise();
    std::optional<Workload> reference;
    if (check.reference) {
        try {
            reference.emplace(device, *check.reference);
            reference->fill(seed, ~subjectPoison);
            for (const ArgumentPair& link : check.inputs)
                reference->array(link.reference).upload(subject.array(link.subject).download());
            reference->runOnce();
        } catch (const DoesNotFit& error) {
            throw DoesNotFit(std::string("the reference ") + error.what());
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(std::string("the reference failed: ") + error.what());
        }
    }
    // Read first: the subject must not be able to change what it is compared with.
    std::vector<HostArray> expected;
    for (const ArgumentPair& link : check.outputs) {
        if (reference)
            expected.push_back(reference->array(link.reference).download());
        else if (check.expected)
            expected.push_back(HostArray::fromFile(*check.expected));
    }
    subject.runOnce();

    std::vector<std::string> warnings;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const DeviceArray& output = subject.array(check.outputs[i].subject);
        if (std::string warning = compareOutput(output.buffer().name, output.download(), expected[i], check); !warning.empty())
            warnings.push_back(std::move(warning));
    }
    return warnings;
}

} // namespace gpuci::harness
