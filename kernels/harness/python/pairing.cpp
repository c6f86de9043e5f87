#include "pairing.h"

#include "function.h"

namespace gpuci::harness {
namespace {

/// One side's buffers, by their places among its arguments.
class Side {
public:
    explicit Side(const Launch& launch)
        : m_launch(launch)
        , m_function(dynamic_cast<const PythonFunction*>(launch.guest.get()))
    {
    }

    const Buffer& operator[](std::size_t place) const { return m_launch.arguments.at(place).buffer.value(); }
    bool isResult(std::size_t place) const { return m_function != nullptr && place >= m_function->firstResult(); }
    bool isDrawn(std::size_t place) const { return (*this)[place].fill.kind == Fill::Kind::Drawn; }

    bool hasResult(const std::vector<std::size_t>& some) const
    {
        return std::any_of(some.begin(), some.end(), [this](std::size_t place) { return isResult(place); });
    }

    std::vector<std::size_t> places() const
    {
        std::vector<std::size_t> found;
        for (std::size_t place = 0; place < m_launch.arguments.size(); ++place)
            if (m_launch.arguments[place].buffer && (*this)[place].role != Role::Scratch)
                found.push_back(place);
        return found;
    }

    /// A result comes before the argument that it stands for.
    std::optional<std::size_t> named(const std::string& name) const
    {
        std::optional<std::size_t> found;
        for (const std::size_t place : places())
            found = (*this)[place].name == name ? place : found;
        return found;
    }

    std::vector<std::size_t> outputs() const
    {
        std::vector<std::size_t> found;
        for (const std::size_t place : places())
            if ((*this)[place].role != Role::In && named((*this)[place].name) == place && !(isDrawn(place) && m_function->returns(place)))
                found.push_back(place);
        return found;
    }

    std::string names(const std::vector<std::size_t>& some) const
    {
        std::string list;
        for (const std::size_t place : some)
            list += (list.empty() ? "" : ", ") + (*this)[place].name;
        return list.empty() ? "nothing" : list;
    }

private:
    const Launch& m_launch;
    const PythonFunction* m_function;
};

bool has(const std::vector<std::size_t>& places, std::size_t place)
{
    return std::count(places.begin(), places.end(), place) > 0;
}

std::vector<std::size_t> chosenOutputs(const Side& subject, const Check& check)
{
    std::vector<std::size_t> chosen;
    for (const std::string& name : check.chosenOutputs) {
        const auto place = subject.named(name);
        if (!place)
            throw std::runtime_error("outputs names " + name + ", which it does not have. It has: " + subject.names(subject.places()));
        chosen.push_back(*place);
    }
    return chosen.empty() ? subject.outputs() : chosen;
}

/// By name, and the rest in order: one side may return what the other writes into an argument.
std::vector<ArgumentPair> pairOutputs(const Side& subject, const Side& reference, const Check& check)
{
    const std::vector<std::size_t> ours = chosenOutputs(subject, check);
    const std::vector<std::size_t> theirs = reference.outputs();
    const bool returnsAny = subject.hasResult(ours);
    std::vector<ArgumentPair> pairs;
    std::vector<std::size_t> oursLeft;
    std::vector<std::size_t> theirsLeft;
    for (const std::size_t place : ours) {
        const auto namesake = reference.named(subject[place].name);
        if (namesake && (has(theirs, *namesake) || !subject.isDrawn(place)))
            pairs.push_back({place, *namesake});
        else if (subject.isDrawn(place) ? !returnsAny : namesake || subject[place].role == Role::Out)
            oursLeft.push_back(place); // any other is working space, or an input that was not declared const
    }
    for (const std::size_t place : theirs) {
        const auto namesake = subject.named(reference[place].name);
        if (namesake && (has(ours, *namesake) || !check.chosenOutputs.empty()))
            continue;
        if (namesake && oursLeft.empty())
            pairs.push_back({*namesake, place}); // it has left out a change that the reference makes
        else
            theirsLeft.push_back(place);
    }
    while (oursLeft.size() > theirsLeft.size() && subject[oursLeft.back()].name.find(".grad") != std::string::npos)
        oursLeft.pop_back(); // the reference has no use for it
    if (oursLeft.size() > theirsLeft.size() || (oursLeft.size() < theirsLeft.size() && check.chosenOutputs.empty()))
        throw WrongOutput("it gives " + subject.names(ours) + ", and its reference " + reference.names(theirs)
            + ". If only some are meant to agree, list those under outputs");
    for (std::size_t i = 0; i < oursLeft.size(); ++i)
        pairs.push_back({oursLeft[i], theirsLeft[i]});
    return pairs;
}

/// A function chooses its result's type, and the tolerance follows the type.
void refuseCoarseResults(const Side& subject, const Side& reference, const std::vector<ArgumentPair>& pairs)
{
    for (const auto& [ours, theirs] : pairs) {
        const Element element = subject[ours].element;
        const std::vector<std::size_t> places = subject.places();
        const auto isAsCoarse = [&](std::size_t place) { return !subject.isResult(place) && subject[place].element == element; };
        const Element wanted = reference[theirs].element;
        const bool coarser = sizeOf(element) < sizeOf(wanted) || (element == Element::BF16 && wanted == Element::F16);
        if (subject.isResult(ours) && isFloat(element) && isFloat(wanted) && sizeOf(element) < 4 && coarser
            && std::none_of(places.begin(), places.end(), isAsCoarse))
            throw WrongOutput(subject[ours].name + " has a less precise type than its inputs and its reference's result");
    }
}

} // namespace

void pairBuffers(const Launch& launch, Check& check)
{
    const Side subject(launch);
    check.inputs.clear();
    check.outputs.clear();
    if (check.reference) {
        const Side reference(*check.reference);
        check.outputs = pairOutputs(subject, reference, check);
        refuseCoarseResults(subject, reference, check.outputs);
        for (const std::size_t ours : subject.places())
            for (const std::size_t theirs : reference.places())
                if (subject[ours].name == reference[theirs].name && subject[ours].role != Role::Out && reference[theirs].role != Role::Out
                    && subject[ours].count == reference[theirs].count && !reference.isDrawn(theirs))
                    check.inputs.push_back({ours, theirs});
    } else {
        const std::vector<std::size_t> ours = chosenOutputs(subject, check);
        for (const std::size_t place : ours)
            if (!subject.isDrawn(place) || !subject.hasResult(ours))
                check.outputs.push_back({place, 0});
        if (check.expected && check.outputs.size() > 1)
            throw std::runtime_error("a file holds one buffer. Choose it under outputs, from: " + subject.names(subject.outputs()));
    }
    if (check.outputs.empty())
        throw WrongOutput("the check has nothing to compare: it returns no tensor, and changes none");
}

} // namespace gpuci::harness
