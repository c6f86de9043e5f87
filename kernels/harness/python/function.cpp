#include "function.h"

#include "../workload.h"

#include <utility>

namespace gpuci::harness {
namespace {

Argument argumentFor(Buffer buffer)
{
    return {{}, std::move(buffer)};
}

bool haveSameSizes(const std::vector<Tensor>& a, const std::vector<Tensor>& b)
{
    const auto same = [](const Tensor& x, const Tensor& y) { return x.element == y.element && x.count() == y.count(); };
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), same);
}

} // namespace

PythonFunction::PythonFunction(const Interpreter& python, Device& device, Use side)
    : m_python(python)
    , m_device(device)
    , m_side(side)
{
}

void PythonFunction::takeArguments(Launch& launch, std::shared_ptr<Draws>& draws, std::uint64_t seed)
{
    const Reply taken = m_python.ask("arguments", m_side);
    const std::vector<Argument> offered = std::exchange(launch.arguments, {});
    if (const bool drawn = taken.number != 0; drawn) {
        m_taken = taken.tensors;
        m_draws = draws = draws ? draws : std::make_shared<Draws>(m_python, m_device, seed, m_taken);
        Fill fill;
        fill.kind = Fill::Kind::Drawn;
        for (const Tensor& each : m_taken)
            launch.arguments.push_back(
                argumentFor({each.name.data(), each.element, each.spanBytes() / sizeOf(each.element), Role::In, fill}));
        return;
    }
    for (const Argument& argument : offered) {
        const Buffer& buffer = argument.buffer.value();
        const auto named =
            std::find_if(taken.tensors.begin(), taken.tensors.end(), [&](const Tensor& each) { return each.name.data() == buffer.name; });
        if (named != taken.tensors.end()) {
            m_taken.push_back(Tensor::flat(buffer, nullptr, named->onHost != 0));
            launch.arguments.push_back(argument);
        } else if (buffer.role == Role::Out) {
            m_untaken.push_back(buffer);
        }
    }
}

void PythonFunction::findOutputs(Launch& launch, std::uint64_t seed)
{
    Launch trial = launch;
    for (Argument& argument : trial.arguments)
        if (Role& role = argument.buffer.value().role; role == Role::In)
            role = Role::InOut;
    Workload workload(m_device, trial, m_side);
    std::map<std::size_t, std::uint64_t> changed;
    const auto runOn = [&](std::uint64_t draw) {
        workload.fill({draw});
        workload.runOnce();
        for (const auto& [argument, tally] : workload.changes())
            changed[argument] += tally.count;
        return m_results;
    };
    m_spoils = false;
    std::vector<Tensor> first = runOn(seed);
    if (findSetUp(workload, seed, changed))
        first = runOn(seed);
    if (first.size() > 1)
        findConstants([&] { runOn(seed + 1); });
    m_spoils = true;
    spoilResults(m_results);
    // The subject sees both of the timed draws here, so that nothing is made or compiled while it is timed.
    if (m_side == Use::Subject && !haveSameSizes(runOn(seed + 1), first) && m_draws)
        m_draws->fix();
    if (!haveSameSizes(m_results, first))
        m_results = first;

    while (m_side == Use::Subject && m_device.facts().gpu && m_launches.wantsRun()) {
        m_device.synchronize();
        workload.restore({seed});
        m_launches.begin(m_device);
        m_python.ask("call", m_side);
        m_launches.end();
    }
    m_device.synchronize();

    std::vector<Buffer> unchanged;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        Buffer& buffer = launch.arguments[i].buffer.value();
        if (buffer.role == Role::InOut && changed[i] == 0)
            unchanged.push_back(buffer);
        if (m_draws && changed[i] > 0)
            buffer.role = Role::InOut;
    }
    addResults(launch, std::move(unchanged));
}

/// After the first run, Python tries which of its changes to the arguments may be left for the next. True if that took further runs.
bool PythonFunction::findSetUp(Workload& workload, std::uint64_t seed, const std::map<std::size_t, std::uint64_t>& changed) const
{
    const auto outputs = [&] {
        std::vector<std::uint64_t> hashes;
        for (const auto& [argument, tally] : workload.changes())
            hashes.push_back(tally.hash);
        for (const Tensor& result : m_results)
            hashes.push_back(hashOf(m_device, result));
        return hashes;
    };
    std::vector<Tensor> written;
    for (const auto& [argument, count] : changed)
        if (count > 0)
            written.push_back(m_taken.at(argument));
    constexpr std::uint64_t sameInputs = 1;
    std::optional<std::vector<std::uint64_t>> first;
    bool same = false;
    while (const std::uint64_t inputs = m_python.ask("find_set_up", m_side, {{}, written, same ? 1U : 0U}).number) {
        if (!first)
            first = outputs();
        try {
            workload.fill({inputs == sameInputs ? seed : seed + 1});
            workload.runOnce();
            same = outputs() == first;
        } catch (const std::runtime_error&) {
            m_device.synchronize();
            same = false;
        }
    }
    return first.has_value();
}

/// Beside its answer, a function may return a tensor that it keeps and only reads, such as a mask or a weight. Poison would ruin that.
void PythonFunction::findConstants(const std::function<void()>& runAgain)
{
    const std::vector<Tensor> first = m_results;
    std::vector<std::uint64_t> hashes(first.size());
    std::transform(first.begin(), first.end(), hashes.begin(), [this](const Tensor& each) { return hashOf(m_device, each); });
    m_python.ask("hold", m_side, {{}, {}, 1}); // so that no new tensor gets the same address
    runAgain();
    for (std::size_t i = 0; i < std::min(first.size(), m_results.size()); ++i)
        if (m_results[i].data == first[i].data && hashOf(m_device, m_results[i]) == hashes[i])
            m_constants.push_back(first[i]);
    if (m_constants.size() == first.size())
        m_constants.clear();
    spoilResults(first);
    m_python.ask("hold", m_side);
}

/// An allocator hands this memory out again, and a cache may return it. Neither must find an answer there.
void PythonFunction::spoilResults(const std::vector<Tensor>& results) const
{
    for (const Tensor& result : results) {
        const auto overlaps = [&](const Tensor& each) { return each.overlaps(result); };
        if (std::none_of(m_taken.begin(), m_taken.end(), overlaps) && std::none_of(m_constants.begin(), m_constants.end(), overlaps))
            spoil(m_device, result, m_side);
    }
    m_device.synchronize();
}

/// Returned tensors stand for the `out` buffers that it does not take, and then for the last `inout` ones that it leaves alone.
void PythonFunction::addResults(Launch& launch, std::vector<Buffer> unchanged) const
{
    std::vector<Buffer> meant = m_untaken;
    const std::size_t spare = m_results.size() - std::min(m_results.size(), meant.size());
    meant.insert(meant.end(), unchanged.end() - static_cast<std::ptrdiff_t>(std::min(spare, unchanged.size())), unchanged.end());
    auto next = meant.begin();
    for (const Tensor& result : m_results) {
        Buffer buffer{result.name.data(), result.element, result.count(), Role::Out, {}};
        const auto holdsIt = [&](const Argument& each) {
            const auto place = static_cast<std::size_t>(&each - launch.arguments.data());
            return !m_draws && place < m_taken.size() && each.buffer->role != Role::In && m_taken[place].overlaps(result);
        };
        if (const auto holder = std::find_if(launch.arguments.begin(), launch.arguments.end(), holdsIt);
            holder != launch.arguments.end() && holder->buffer->count == buffer.count && m_untaken.empty()) {
            buffer.name = holder->buffer->name;
        } else if (next != meant.end()) {
            if (m_side == Use::Subject && (next->count != buffer.count || next->element != buffer.element))
                throw WrongOutput("what it returns for " + next->name + " has "
                    + (next->count != buffer.count ? std::to_string(buffer.count) + " elements, not " + std::to_string(next->count)
                                                   : "another type than args gives that"));
            buffer.name = next++->name;
        }
        launch.arguments.push_back(argumentFor(buffer));
    }
    if (m_results.size() < m_untaken.size())
        throw WrongOutput("it neither takes nor returns " + m_untaken[m_results.size()].name + ", which is an out buffer");
}

bool PythonFunction::returns(std::size_t argument) const
{
    return std::any_of(m_results.begin(), m_results.end(), [&](const Tensor& each) { return each.overlaps(m_taken.at(argument)); });
}

void PythonFunction::bind(DeviceArrays& arrays)
{
    if (m_draws)
        return;
    for (std::size_t i = 0; i < m_taken.size(); ++i)
        m_taken[i].data = m_taken[i].isOn(m_device) ? addressOf(arrays.at(i))
                                                    : m_hostCopies.try_emplace(i, arrays.at(i).download()).first->second.bytes.data();
    m_python.ask("bind", m_side, {{}, m_taken});
}

void PythonFunction::reload()
{
    m_python.ask("reload");
    const Reply taken = m_python.ask("arguments");
    if (m_draws)
        m_taken = taken.tensors;
}

void PythonFunction::launch(DeviceArrays& arrays)
{
    for (auto& [argument, copy] : m_hostCopies)
        std::memcpy(copy.bytes.data(), arrays.at(argument).download().bytes.data(), copy.bytes.size());
    m_python.ask("call", m_side);
    for (const auto& [argument, copy] : m_hostCopies)
        arrays.at(argument).upload(copy);
}

void PythonFunction::collect(DeviceArrays& arrays)
{
    m_results = m_python.ask("results", m_side).tensors;
    // Until findOutputs() has seen them, the results have no buffers.
    for (std::size_t i = 0; arrays.size() > m_taken.size() && i < std::max(m_results.size(), arrays.size() - m_taken.size()); ++i) {
        const auto to = arrays.find(m_taken.size() + i);
        if (to == arrays.end() || i >= m_results.size() || m_results[i].element != to->second.buffer().element
            || m_results[i].count() != to->second.buffer().count)
            throw OtherShape(m_side == Use::Subject
                    ? "the number, sizes or types of the tensors that it returns change from one run to the next"
                    : "on other inputs the reference's result has another size or type, but its own does not");
        gather(m_device, m_results[i], to->second);
    }
    if (m_spoils)
        spoilResults(m_results);
    else
        m_device.synchronize();
}

void PythonFunction::judge(DeviceArrays& arrays, const Inputs& inputs)
{
    const std::vector<Tensor> theirs = m_python.ask("arguments", Use::Reference).tensors;
    m_device.synchronize();
    for (std::size_t i = 0; i < theirs.size(); ++i)
        m_device.borrow(theirs[i].begin())->copy(*draw(i, inputs), 0, theirs[i].spanBytes());
    m_device.synchronize();
    std::vector<Tensor> collected;
    for (auto next = arrays.find(m_taken.size()); next != arrays.end(); ++next)
        collected.push_back(Tensor::flat(next->second.buffer(), addressOf(next->second), !m_device.facts().gpu));
    m_python.ask("judge", Use::Subject, {{}, collected});
}

} // namespace gpuci::harness
