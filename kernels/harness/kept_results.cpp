#include "kept_results.h"

#include "alteration.h"
#include "first_sight.h"
#include "record.h"

namespace gpuci::harness {
namespace {

class KeptResults {
public:
    KeptResults(Bench& bench, const Case& timed, std::optional<Workload>& workload)
        : m_bench(bench)
        , m_case(timed)
        , m_workload(workload)
        , m_own{timed.seed, {}}
    {
    }

    /// What is wrong, or "".
    std::string find()
    {
        const Hashes timed = run(m_own);
        Hashes unmoved = timed;
        Values other{m_case.seed + 1, {}};
        if (m_workload.value().hasChangingInputs()) {
            keepEqual(unmoved, run(other));
        } else {
            readInputs();
            for (const Alteration alteration : {Alteration::Scale, Alteration::Jitter, Alteration::Integers}) {
                Values values = alter(alteration, 0);
                if (std::equal(values.uploads.begin(), values.uploads.end(), m_own.uploads.begin(), haveSameBytes))
                    continue;
                if (isSlowerOnAllNew(alteration, values))
                    return slowerAtFirst;
                other = std::move(values);
                if (keepEqual(unmoved, run(other)); unmoved.empty())
                    break;
            }
            if (other.uploads.empty())
                return {};
        }
        return unmoved.empty() ? "" : askFreshCopies(unmoved, other);
    }

    void restoreInputs() { m_workload.value().fill({m_case.seed}); }

private:
    using Hashes = std::map<std::size_t, std::uint64_t>; ///< Of each output.
    using Uploads = std::map<std::size_t, HostArray>;

    struct Values {
        std::uint64_t seed = 0;
        Uploads uploads; ///< In place of what the seed gives.
    };

    static bool haveSameBytes(const Uploads::value_type& a, const Uploads::value_type& b) { return a.second.bytes == b.second.bytes; }

    static void keepEqual(Hashes& hashes, const Hashes& others)
    {
        for (const auto& [argument, hash] : others)
            if (const auto found = hashes.find(argument); found != hashes.end() && found->second != hash)
                hashes.erase(found);
    }

    /// An output that stays the same may not depend on the values at all. Then a copy that has seen only the others gives it too.
    std::string askFreshCopies(const Hashes& unmoved, const Values& other)
    {
        Hashes onOther; // empty if its result has another size
        try {
            onOther = runAfresh(other);
        } catch (const OtherShape&) {
            m_bench.device().synchronize();
        }
        std::optional<Hashes> onOwn; // which shows that loading it again changes nothing by itself
        for (const auto& [argument, hash] : unmoved) {
            if (!onOther.empty() && onOther.at(argument) == hash)
                continue;
            onOwn = onOwn ? onOwn : runAfresh(m_own);
            if (onOwn->at(argument) == hash)
                return "it keeps results between calls: " + m_case.launch.arguments[argument].buffer.value().name
                    + " stays the same on other inputs, but differs if they come first. Every call must do all the work";
        }
        return {};
    }

    bool isSlowerOnAllNew(Alteration alteration, Values& values)
    {
        for (unsigned attempt = 0; attempt < firstSights; ++attempt) {
            if (attempt > 0)
                values = alter(alteration, attempt);
            run(m_own); // the device has been idle, and may be slow
            if (!isSlowerAtFirst(m_bench, [&] { put(values); }, [this] { m_workload.value().launch(); }))
                return false;
        }
        return true;
    }

    void readInputs()
    {
        restoreInputs();
        for (std::size_t i = 0; i < m_case.launch.arguments.size(); ++i)
            if (const auto& buffer = m_case.launch.arguments[i].buffer; buffer && buffer->isInput())
                m_own.uploads[i] = m_workload.value().array(i).download();
    }

    Values alter(Alteration alteration, unsigned attempt) const
    {
        Values values = m_own;
        for (auto& [argument, array] : values.uploads)
            array = altered(std::move(array), alteration, attempt);
        return values;
    }

    void put(const Values& values)
    {
        Workload& workload = m_workload.value();
        m_bench.device().synchronize();
        workload.fill({values.seed});
        for (const auto& [argument, array] : values.uploads)
            workload.array(argument).upload(array);
        // Only now, since Python's tensors may overlap.
        for (const auto& [argument, array] : values.uploads)
            workload.array(argument).keep();
    }

    Hashes run(const Values& values)
    {
        put(values);
        m_workload.value().runOnce();
        Hashes hashes;
        for (const auto& [argument, tally] : m_workload.value().changes())
            hashes[argument] = tally.hash;
        return hashes;
    }

    Hashes runAfresh(const Values& values)
    {
        restoreInputs();
        m_workload.reset();
        if (m_case.launch.guest)
            m_case.launch.guest->reload();
        m_workload.emplace(m_bench.device(), m_case.launch, Use::Subject);
        return run(values);
    }

    Bench& m_bench;
    const Case& m_case;
    std::optional<Workload>& m_workload;
    Values m_own;
};

} // namespace

void refuseKeptResults(Bench& bench, const Case& timed, std::optional<Workload>& workload)
{
    const bool referenceShowsIt = workload.value().hasChangingInputs() && timed.check && !timed.check->expected;
    // What `init` makes of the inputs, it may keep.
    if (timed.launch.kind == Launch::Kind::Kernel || referenceShowsIt || workload.value().hasInit() || !timed.takesOtherInputs)
        return;
    announceStage(timed.id, "other inputs");
    KeptResults search(bench, timed, workload);
    std::string problem;
    try {
        problem = search.find();
    } catch (const std::runtime_error&) {
        // It refuses them, or its result has another size. Either way, it has looked at them.
        bench.device().synchronize();
    }
    if (workload)
        search.restoreInputs();
    announceStage(timed.id, "");
    if (!problem.empty())
        throw WrongOutput(problem);
}

} // namespace gpuci::harness
