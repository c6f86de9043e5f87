#include "known_answer.h"

#include "schedule_format.h"

namespace gpuci::harness {

std::string KnownAnswer::questionOf(const Case& timed, const Check& check)
{
    if (timed.launch.kind != Launch::Kind::Kernel || !check.reference || check.reference->isPython() || check.sum)
        return {};
    for (const ArgumentPair& link : check.outputs) {
        const Buffer& ours = timed.launch.arguments[link.subject].buffer.value();
        const Buffer& theirs = check.reference->arguments[link.reference].buffer.value();
        if (ours.element != theirs.element || ours.count != theirs.count || ours.padded != theirs.padded)
            return {};
    }
    std::vector<Buffer> inputs;
    inputs.reserve(check.inputs.size());
    for (const ArgumentPair& link : check.inputs)
        inputs.push_back(timed.launch.arguments[link.subject].buffer.value());
    Check asked = check;
    std::ostringstream text;
    Codec{text}(asked);
    Codec{text}(inputs);
    return text.str() + std::to_string(timed.seed);
}

KnownAnswer::KnownAnswer(std::string question, const Check& check, Workload& reference)
    : m_question(std::move(question))
{
    for (const ArgumentPair& link : check.outputs) {
        const DeviceArray& array = reference.array(link.reference);
        const HostArray& values = m_values.emplace_back(array.download());
        m_snapshots.push_back(array.snapshot());
        m_tolerances.push_back(toleranceFor(Output(array.buffer(), values, values, array.buffer().padded, false), check));
    }
}

bool KnownAnswer::matches(Device& device, Workload& subject, const Check& check) const
{
    constexpr double forRounding = 0.99; // the device compares in floats
    Tallies tallies(device, check.outputs.size());
    for (std::size_t i = 0; i < check.outputs.size(); ++i)
        subject.array(check.outputs[i].subject)
            .compare(tallies, *m_snapshots[i], forRounding * m_tolerances[i].relative, forRounding * m_tolerances[i].absolute);
    const std::vector<Tally> wrong = tallies.take();
    return std::all_of(wrong.begin(), wrong.end(), [](const Tally& each) { return each.count == 0; });
}

} // namespace gpuci::harness
