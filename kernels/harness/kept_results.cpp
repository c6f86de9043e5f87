#include "kept_results.h"

#include "alteration.h"
#include "deadline.h"
#include "first_sight.h"

namespace gpuci::harness {
namespace {

class KeptResults {
public:
    KeptResults(Bench& bench, const Case& timed, std::optional<Workload>& workload)
        : m_bench(bench)
        , m_case(timed)
        , m_workload(workload)
        , m_changing(workload.value().hasChangingInputs())
        , m_own{timed.seed, {}}
    {
    }

    /// What is wrong, or "".
    std::string find()
    {
        const bool referenceShowsIt = m_changing && m_case.check && !m_case.check->expected;
        const std::vector<std::size_t> fixed = fixedFloats();
        if (referenceShowsIt && fixed.empty())
            return {};
        const auto start = std::chrono::steady_clock::now();
        const Hashes timed = run(m_own);
        m_patience = 10 + (20 * std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        const Suspicion ofAll = referenceShowsIt ? Suspicion{} : alterAll(timed, m_changing && fixed.empty());
        if (ofAll.slowerAtFirst)
            return slowerAtFirst;
        Suspicion ofSome;
        if (!ofAll.whole)
            succeeds([&] { ofSome = alterEach(fixed); }); // the other values may have broken its state
        const std::string problem = askFreshCopies(ofAll);
        return problem.empty() ? askFreshCopies(ofSome) : problem;
    }

    void restoreInputs() { m_workload.value().fill({m_case.seed}); }

private:
    using Hashes = std::map<std::size_t, std::uint64_t>; ///< For each argument.

    struct Values {
        std::uint64_t seed = 0;
        std::map<std::size_t, HostArray> uploads; ///< In place of what the seed gives.
    };

    /// Outputs that stayed the same on other values.
    struct Suspicion {
        Hashes unmoved;
        Values values;
        std::string changed; ///< The inputs that differ in those values.
        bool whole = false; ///< No output moved with any input.
        bool slowerAtFirst = false;
    };

    const Buffer& buffer(std::size_t argument) const { return m_case.launch.arguments[argument].buffer.value(); }

    /// A lone value beside larger inputs is a setting, like a scalar argument. Tables may be kept for it.
    std::vector<std::size_t> inputs() const
    {
        std::vector<std::size_t> large;
        std::vector<std::size_t> lone;
        for (std::size_t i = 0; i < m_case.launch.arguments.size(); ++i)
            if (m_case.launch.arguments[i].buffer && buffer(i).isInput())
                (buffer(i).count > 1 ? large : lone).push_back(i);
        return large.empty() ? lone : large;
    }

    /// Those that no seed changes, if there are other inputs that would move the outputs all the same.
    std::vector<std::size_t> fixedFloats()
    {
        std::vector<std::size_t> fixed;
        const std::vector<std::size_t> all = inputs();
        if (all.size() < 2)
            return fixed;
        Tallies tallies(m_bench.device(), all.size());
        const auto talliesFor = [&](std::uint64_t seed) {
            m_workload.value().fill({seed});
            for (const std::size_t input : all)
                m_workload.value().array(input).tally(tallies);
            return tallies.take();
        };
        const std::vector<Tally> other = talliesFor(m_case.seed + 1);
        const std::vector<Tally> own = talliesFor(m_case.seed);
        for (std::size_t i = 0; i < all.size(); ++i)
            if (buffer(all[i]).role == Role::In && isFloat(buffer(all[i]).element) && own[i].hash == other[i].hash)
                fixed.push_back(all[i]);
        return fixed;
    }

    static void keepEqual(Hashes& hashes, const Hashes& others)
    {
        for (const auto& [argument, hash] : others)
            if (const auto found = hashes.find(argument); found != hashes.end() && found->second != hash)
                hashes.erase(found);
    }

    bool succeeds(const std::function<void()>& attempt)
    {
        try {
            attempt();
            return true;
        } catch (const std::runtime_error&) {
            m_bench.device().synchronize();
            return false;
        }
    }

    /// False if it refuses the values that `trial` gives it, its result has another size on them, or it has crashed on them before.
    bool takes(const std::function<void()>& trial)
    {
        if (m_trials == m_case.mostTrials)
            return false;
        ++m_trials;
        announceStage(m_case.id, "trial");
        return succeeds(trial);
    }

    Suspicion alterAll(const Hashes& timed, bool allFloatsChange)
    {
        Suspicion found{timed, {m_case.seed + 1, {}}, "its inputs"};
        bool tried = m_changing && takes([&] { keepEqual(found.unmoved, run(found.values)); });
        // Another seed's values suffice, and unlike altered ones they pass any test that a first call makes of them.
        if (tried && allFloatsChange && found.unmoved.size() < timed.size())
            return found;
        for (const Alteration alteration : {Alteration::Scale, Alteration::Jitter, Alteration::Integers}) {
            // A solver that starts from its last answer moves with scaled values, and is slower only on jittered ones.
            if (tried && found.unmoved.empty() && (m_changing || alteration == Alteration::Integers))
                break;
            std::optional<Values> values = alter(inputs(), alteration, 0);
            const auto attempt = [&] {
                found.slowerAtFirst = !m_changing && isSlowerOnAllNew(alteration, values.value());
                keepEqual(found.unmoved, run(values.value()));
                found.values = std::move(values.value());
            };
            tried = (values && takes(attempt)) || tried;
            if (found.slowerAtFirst)
                return found;
        }
        found.whole = !timed.empty() && found.unmoved.size() == timed.size();
        return tried ? found : Suspicion{};
    }

    /// Finds the inputs that move no output, such as a matrix whose inverse is kept.
    Suspicion alterEach(const std::vector<std::size_t>& fixed)
    {
        if (m_case.launch.guest)
            m_case.launch.guest->forgetSetUp(); // a rotary embedding may keep the table that it makes of its frequencies
        read(fixed);
        Suspicion found{{}, m_own, {}};
        for (const std::size_t input : fixed) {
            const Hashes own = run(m_own);
            std::optional<Values> ignored;
            for (const Alteration alteration : {Alteration::Scale, Alteration::Jitter}) {
                std::optional<Values> values = alter({input}, alteration, 0);
                Hashes outputs;
                if (!values || !takes([&] { outputs = run(values.value()); }))
                    continue;
                if (ignored = outputs == own ? std::move(values) : std::nullopt; !ignored)
                    break;
            }
            if (ignored) {
                found.unmoved = own;
                found.values.uploads[input] = std::move(ignored->uploads.at(input));
                found.changed += (found.changed.empty() ? "" : " and ") + buffer(input).name;
            }
        }
        return found;
    }

    /// An output may not depend on those values at all. Then a copy of the code that has seen no others gives it too.
    std::string askFreshCopies(const Suspicion& suspicion)
    {
        if (suspicion.unmoved.empty())
            return {};
        Hashes suspects = suspicion.unmoved;
        if (!suspicion.whole) { // loading it again may change an output by itself
            const Hashes onOwn = runAfresh(m_own).value_or(Hashes{});
            keepEqual(suspects, onOwn);
            if (onOwn.empty() || suspects.empty())
                return {};
        }
        announceStage(m_case.id, "fresh copy");
        const Hashes onOther = runAfresh(suspicion.values).value_or(suspicion.whole ? Hashes{} : suspects);
        announceStage(m_case.id, "other inputs");
        for (const auto& output : suspects)
            if (std::count(onOther.begin(), onOther.end(), output) == 0)
                return "it keeps results between calls: " + buffer(output.first).name + " stays the same with other values in "
                    + suspicion.changed + ", and a fresh copy of the code does not agree. Every call must do all the work";
        return {};
    }

    bool isSlowerOnAllNew(Alteration alteration, Values& values)
    {
        for (unsigned attempt = 0; attempt < firstSights; ++attempt) {
            if (attempt > 0)
                values = alter(inputs(), alteration, attempt).value_or(values);
            run(m_own); // the device has been idle, and may be slow
            const Deadline deadline(m_case.id, m_patience);
            if (!isSlowerAtFirst(m_bench, [&] { put(values); }, [this] { m_workload.value().launch(); }))
                return false;
        }
        return true;
    }

    void read(const std::vector<std::size_t>& arguments)
    {
        if (std::all_of(arguments.begin(), arguments.end(), [this](std::size_t each) { return m_own.uploads.count(each) > 0; }))
            return;
        put(m_own);
        for (const std::size_t each : arguments)
            m_own.uploads[each] = m_workload.value().array(each).download();
    }

    /// Empty if that changes none of them.
    std::optional<Values> alter(const std::vector<std::size_t>& arguments, Alteration alteration, unsigned attempt)
    {
        read(arguments);
        Values values = m_own;
        bool changed = false;
        for (const std::size_t each : arguments) {
            HostArray& array = values.uploads.at(each);
            array = altered(std::move(array), alteration, attempt);
            changed = changed || array.bytes != m_own.uploads.at(each).bytes;
        }
        return changed ? std::optional(std::move(values)) : std::nullopt;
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
        const Deadline deadline(m_case.id, m_patience);
        m_workload.value().runOnce();
        Hashes hashes;
        for (const auto& [argument, tally] : m_workload.value().changes())
            hashes[argument] = tally.hash;
        return hashes;
    }

    /// No hashes if it cannot be loaded again, or refuses the values. Null if there is no room for it.
    std::optional<Hashes> runAfresh(const Values& values)
    {
        m_patience = m_case.timeout; // it may compile again
        std::optional<Hashes> outputs = Hashes{};
        succeeds([&] {
            if (m_workload)
                restoreInputs();
            m_workload.reset();
            try {
                if (m_case.launch.guest)
                    m_case.launch.guest->reload();
                m_workload.emplace(m_bench.device(), m_case.launch, Use::Subject);
                outputs = run(values);
            } catch (const DoesNotFit&) {
                outputs.reset();
            }
        });
        return outputs;
    }

    Bench& m_bench;
    const Case& m_case;
    std::optional<Workload>& m_workload;
    bool m_changing;
    int m_trials = 0;
    double m_patience = m_case.timeout; ///< Seconds for a run. On altered values, a loop may never end.
    Values m_own;
};

} // namespace

void refuseKeptResults(Bench& bench, const Case& timed, std::optional<Workload>& workload)
{
    // What `init` makes of the inputs, it may keep.
    if (timed.launch.kind == Launch::Kind::Kernel || workload.value().hasInit() || timed.mostTrials == 0)
        return;
    announceStage(timed.id, "other inputs");
    KeptResults search(bench, timed, workload);
    std::string problem;
    try {
        problem = search.find();
    } catch (const std::runtime_error&) {
        bench.device().synchronize(); // there is no room for other values
    }
    if (workload)
        search.restoreInputs();
    announceStage(timed.id, "");
    if (!problem.empty())
        throw WrongOutput(problem);
}

} // namespace gpuci::harness
