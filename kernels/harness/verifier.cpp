#include "verifier.h"

#include "deadline.h"
#include "host.h"

#include <random>

namespace gpuci::harness {
namespace {

// The timed runs have the case's seed and the next.
constexpr std::uint64_t laterSeed = 2;
constexpr std::uint64_t signedSeed = 3;

std::vector<std::size_t> countNonFinite(const std::vector<HostArray>& arrays)
{
    std::vector<std::size_t> counts;
    for (const HostArray& values : arrays) {
        std::size_t& count = counts.emplace_back();
        for (std::size_t i = 0, all = isFloat(values.element) ? values.count() : 0; i < all; ++i)
            count += std::isfinite(values.at(i)) ? 0 : 1;
    }
    return counts;
}

std::vector<const Buffer*> buffersOf(const Launch& launch)
{
    std::vector<const Buffer*> buffers;
    for (const Argument& argument : launch.arguments)
        if (argument.buffer)
            buffers.push_back(&*argument.buffer);
    return buffers;
}

/// Such as "x, y", or "".
std::string signableNames(const Launch& launch)
{
    std::string names;
    for (const Buffer* buffer : buffersOf(launch))
        if (buffer->fill.signable)
            names += (names.empty() ? "" : ", ") + buffer->name;
    return names;
}

/// 8-bit floats count as bfloat16: both sides read the same values, and the sums are no coarser than that.
Element coarsestFloat(const Launch& subject, const std::optional<Launch>& reference)
{
    std::vector<const Buffer*> buffers = buffersOf(subject);
    for (const Buffer* buffer : reference ? buffersOf(*reference) : std::vector<const Buffer*>())
        buffers.push_back(buffer);
    for (const Element element : {Element::E5M2, Element::E4M3, Element::BF16, Element::F16, Element::F32})
        for (const Buffer* buffer : buffers)
            if (buffer->element == element)
                return sizeOf(element) == 1 ? Element::BF16 : element;
    return Element::F64;
}

/// Moves each float up or down by `share` of itself. A seed's two signs of `share` go opposite ways, so one of them crosses any step
/// nearby.
std::vector<HostArray> perturbed(std::vector<HostArray> arrays, double share, unsigned seed)
{
    std::mt19937 random(seed);
    for (HostArray& values : arrays) {
        const std::size_t size = sizeOf(values.element);
        for (std::size_t i = 0; isFloat(values.element) && i < values.count(); ++i) {
            const std::uint64_t bits = encode(values.element, values.at(i) * (random() % 2 == 0 ? 1 + share : 1 - share));
            std::memcpy(&values.bytes[i * size], &bits, size);
        }
    }
    return arrays;
}

} // namespace

Verifier::Verifier(Device& device, const Case& timed, const Check& check)
    : m_device(device)
    , m_case(timed)
    , m_check(check)
    , m_coarsest(coarsestFloat(timed.launch, check.reference))
{
}

void Verifier::checkFirstRun(Workload& subject)
{
    const Inputs inputs{m_case.seed};
    if (m_check.judged) {
        judge(subject, inputs);
        return;
    }
    const Arrays values = prepare(subject, inputs);
    // The subject goes first, so that no answer lies in memory for it to find.
    Arrays actual = run(subject);
    Arrays expected = expect(inputs, values);
    m_nonFinite = countNonFinite(expected);
    m_warnings = compareOutputs(pair(std::move(actual), std::move(expected)), m_check, m_coarsest);
}

void Verifier::checkFirstRun(Workload& subject, std::optional<KnownAnswer>& known)
{
    std::string question = KnownAnswer::questionOf(m_case, m_check);
    if (!known || !known->answers(question)) {
        checkFirstRun(subject);
        if (!question.empty() && m_warnings.empty())
            known.emplace(std::move(question), m_check, m_reference.value());
        return;
    }
    m_known = &*known;
    subject.fill({m_case.seed});
    runInPlace(subject);
    if (!known->matches(m_device, subject, m_check))
        m_warnings = compareOutputs(pair(outputsOf(subject), known->values()), m_check, m_coarsest);
}

void Verifier::checkAfterTiming(std::optional<Workload>& subject)
{
    if (m_known != nullptr)
        m_nonFinite = countNonFinite(m_known->values());
    // A file answers only the first inputs.
    const Inputs inputs{m_case.seed + (m_check.expected ? 0 : laterSeed)};
    const std::string whenWrong = "right on its first run, but not on new inputs after it was timed: ";
    if (m_check.judged) {
        try {
            judge(subject.value(), inputs);
            judge(subject.value(), inputs);
        } catch (const WrongOutput& error) {
            throw WrongOutput(whenWrong + error.what());
        }
        return;
    }
    const Arrays values = prepare(subject.value(), inputs);
    // Code that works on some calls and replays on others cannot be right twice by replaying what it was timed on.
    std::array<Arrays, 2> runs{run(*subject), {}};
    subject->restore(inputs);
    runs[1] = run(*subject);
    const Arrays expected = expect(inputs, values);
    try {
        for (Arrays& actual : runs)
            compareOutputs(pair(std::move(actual), expected), m_check, m_coarsest);
    } catch (const WrongOutput& error) {
        throw WrongOutput(whenWrong + error.what());
    }

    if (m_check.reference && m_check.signedInputs && !signableNames(m_case.launch).empty()) {
        if (subject->hasInit()) // which must see the signed inputs too
            subject.emplace(m_device, m_case.launch, Use::Subject);
        checkSignedInputs(*subject);
        announceStage(m_case.id, "");
    }
    if (m_mostChanged == 0)
        throw WrongOutput(
            "no buffer that the check compares ever changed, so it proves nothing. Give the outputs role: out, and see that the "
            "launch and the inputs give it work to do");
    if (!m_check.unusedAxis.empty() && m_mostChanged < 0.5)
        throw WrongOutput("it reads " + m_check.unusedAxis + ", but its launch has no such axis, and most of its output stayed as it was. "
            + "Give grid a size for each axis, even if that is 1");
}

void Verifier::judge(Workload& subject, const Inputs& inputs)
{
    subject.fill(inputs);
    subject.runOnce();
    subject.changes();
    subject.judge(inputs);
}

void Verifier::checkSignedInputs(Workload& subject)
{
    const Inputs inputs{m_case.seed + signedSeed, true};
    const std::string names = signableNames(m_case.launch);
    const Arrays values = prepare(subject, inputs);
    Arrays expected;
    {
        announceStage(m_case.id, "signed reference");
        const Deadline deadline(m_case.id, 5 + (20 * m_referenceSeconds));
        expected = expect(inputs, values);
    }
    announceStage(m_case.id, "signed subject");
    const std::string fix = ". If it is not meant for values in [-1, 1), give " + names + " a fill, such as random";
    const std::vector<std::size_t> nonFinite = countNonFinite(expected);
    std::vector<std::size_t> defined;
    for (std::size_t i = 0; i < nonFinite.size(); ++i) {
        if (nonFinite[i] <= m_nonFinite.at(i))
            defined.push_back(i);
        else
            m_warnings.push_back(subject.array(m_check.outputs[i].subject).buffer().name
                + " was not checked on signed inputs, for which the reference gives NaN or infinity. Give " + names
                + " a fill, such as random, to say that this is meant");
    }
    if (defined.empty())
        return;

    std::vector<SignedComparison> comparisons;
    try {
        std::vector<Output> outputs = pair(run(subject), expected);
        for (const std::size_t i : defined)
            comparisons.emplace_back(std::move(outputs[i]), m_check, m_coarsest);
    } catch (const WrongOutput& error) {
        throw WrongOutput(error.what() + fix);
    }
    const auto problem = [&]() -> std::optional<std::string> {
        for (const SignedComparison& comparison : comparisons)
            if (auto found = comparison.mismatch())
                return found;
        return std::nullopt;
    };
    if (!problem())
        return;

    // It may be the problem that is ill-conditioned, as a sum that happens to lie near zero is.
    const double share = SignedComparison::precision(m_check, m_coarsest) / 2;
    const unsigned pairs = 6 * m_referenceSeconds < m_case.timeout / 4 ? 3 : 1;
    for (unsigned trial = 0; trial < 2 * pairs; ++trial) {
        const std::vector<Output> shifted = pair(expected, expect(inputs, perturbed(values, trial % 2 == 0 ? share : -share, trial / 2)));
        for (std::size_t i = 0; i < comparisons.size(); ++i)
            comparisons[i].allowFor(shifted[defined[i]].expected);
    }
    if (const auto found = problem())
        throw WrongOutput(*found + fix);
}

Verifier::Arrays Verifier::prepare(Workload& subject, const Inputs& inputs) const
{
    subject.fill(inputs);
    subject.initialise();
    Arrays values;
    for (const ArgumentPair& link : m_check.inputs)
        values.push_back(subject.array(link.subject).download());
    return values;
}

Verifier::Arrays Verifier::run(Workload& subject)
{
    runInPlace(subject);
    return outputsOf(subject);
}

void Verifier::runInPlace(Workload& subject)
{
    subject.runOnce();
    const std::map<std::size_t, Tally> changes = subject.changes();
    for (const ArgumentPair& link : m_check.outputs) {
        const Buffer& output = subject.array(link.subject).buffer();
        if (const auto change = changes.find(link.subject); change != changes.end())
            m_mostChanged = std::max(m_mostChanged, static_cast<double>(change->second.count) / static_cast<double>(output.dataCount()));
    }
}

Verifier::Arrays Verifier::outputsOf(Workload& subject) const
{
    Arrays actual;
    for (const ArgumentPair& link : m_check.outputs)
        actual.push_back(subject.array(link.subject).download());
    return actual;
}

Verifier::Arrays Verifier::expect(const Inputs& inputs, const Arrays& values)
{
    if (!m_check.reference)
        return {HostArray::fromFile(m_check.expected.value())};
    const double start = now();
    try {
        if (!m_reference || m_reference->hasInit())
            m_reference.emplace(m_device, *m_check.reference, Use::Reference);
        m_reference->fill(inputs);
        for (std::size_t i = 0; i < values.size(); ++i)
            m_reference->array(m_check.inputs[i].reference).upload(values[i]);
        m_reference->runOnce();
    } catch (const DoesNotFit& error) {
        throw DoesNotFit(std::string("the reference ") + error.what());
    } catch (const Tampering&) {
        throw;
    } catch (const OtherShape&) {
        throw;
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(std::string("the reference failed: ") + error.what());
    }
    m_referenceSeconds = std::max(m_referenceSeconds, now() - start);
    Arrays expected;
    for (const ArgumentPair& link : m_check.outputs)
        expected.push_back(m_reference->array(link.reference).download());
    return expected;
}

std::vector<Output> Verifier::pair(Arrays actual, Arrays expected) const
{
    std::vector<Output> outputs;
    for (std::size_t i = 0; i < actual.size(); ++i) {
        const ArgumentPair& link = m_check.outputs[i];
        const bool padded = m_check.reference && m_check.reference->arguments[link.reference].buffer.value().padded;
        outputs.emplace_back(
            m_case.launch.arguments[link.subject].buffer.value(), std::move(actual[i]), std::move(expected[i]), padded, m_check.sum);
    }
    return outputs;
}

} // namespace gpuci::harness
