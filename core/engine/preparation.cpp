#include "core/engine/preparation.h"

#include "core/plan/check_binding.h"

namespace gpuci {
namespace {

using Kind = Variant::Kind;

/// The inputs are the same in every process, on every device and on both sides of a comparison.
constexpr quint64 inputSeed = 1;

Toolchain toolchainFor(const Station& station, const Settings& settings)
{
    Toolchain toolchain = station.toolchain();
    toolchain.lineInfo = station.backend == Backend::Cuda && (settings.sanitize || settings.profile);
    return toolchain;
}

/// OpenCL compiles through the device, and that would disturb whoever is measuring on it.
QString leaseForBuilding(const Station& station)
{
    return station.backend == Backend::OpenCl ? station.device.uuid : QString();
}

/// Whether it has floating-point buffers, and all are FP64.
bool worksInDoubles(const std::vector<FunctionParameter>& signature)
{
    std::set<Element> floats;
    for (const FunctionParameter& parameter : signature)
        if (parameter.passing != Passing::Value && isFloat(parameter.element))
            floats.insert(parameter.element);
    return floats == std::set{Element::F64};
}

class Preparation {
public:
    Preparation(remote::Job& job, const Station& station, const Settings& settings, const Outlet& outlet)
        : m_job(job)
        , m_settings(settings)
        , m_outlet(outlet)
        , m_compiler(settings.compileFor ? Compiler(job, station.backend, leaseForBuilding(station)) : compilerFor(job, station, outlet))
        , m_loader(m_compiler, toolchainFor(station, settings))
    {
    }

    QString run(std::vector<Trial>& trials)
    {
        while (true) {
            std::vector<Trial> next;
            for (Trial& trial : trials)
                for (Trial& each : discover(std::move(trial)))
                    attempt(next.emplace_back(std::move(each)), [&] { advance(next.back()); });
            trials = std::move(next);
            if (m_compiler.wanted() == 0)
                break;
            m_outlet.progress("building");
            m_compiler.buildWanted();
        }
        refuseStrayArguments(trials);
        return m_support.value_or(QString());
    }

private:
    static void attempt(Trial& trial, const std::function<void()>& step)
    {
        try {
            if (trial.alive() && !trial.ready)
                step();
        } catch (const BuildFailure& failure) {
            trial.end(failure.status, failure.message);
        } catch (const InputError& error) {
            trial.end(Status::CompileError, error.what());
            trial.result.needsInput = true;
        }
    }

    static Loader::Source sourceOf(const Trial& trial) { return {*trial.side, *trial.planned.variant, trial.planned.scope, trial.timeout}; }

    std::vector<Trial> discover(Trial trial)
    {
        QStringList kernels;
        if (trial.planned.variant->kind == Kind::WholeFile && trial.entry.isEmpty())
            attempt(trial, [&] { kernels = kernelsToRun(trial); });
        std::vector<Trial> found;
        for (const QString& kernel : kernels) {
            Trial& each = found.emplace_back(trial);
            each.entry = kernel;
            each.siblingsShareArguments = kernels.size() > 1;
            if (trial.planned.benchmark->name.isEmpty())
                each.result.benchmark = kernel;
            else if (kernels.size() > 1)
                each.result.params.push_back({"kernel", kernel});
        }
        if (found.empty())
            found.push_back(std::move(trial));
        return found;
    }

    QStringList kernelsToRun(Trial& trial)
    {
        const Variant& variant = *trial.planned.variant;
        const auto contents = m_loader.contents(sourceOf(trial));
        if (!contents)
            return {};
        if (contents->hasMain && contents->hasTimedBlocks) {
            trial.runner = Trial::Runner::TimedBlocks;
            trial.entry = "main";
            if (trial.planned.benchmark->name.isEmpty())
                trial.result.benchmark = QFileInfo(variant.source).completeBaseName();
            return {};
        }
        const QStringList all = contents->kernels + contents->templates;
        if (all.isEmpty())
            throw BuildFailure{
                Status::CompileError, text("{} defines no kernel, and has no main() with GPUCI_BENCHMARK_START()", variant.source)};
        if (contents->kernels.isEmpty() || (contents->hasMain && !m_settings.compileFor))
            throw InputError(variant.where,
                text("{} {}. Choose what to time with --kernel, or kernel in gpuci.yml: {}.", variant.source,
                    contents->hasMain ? "has its own main(), without GPUCI_BENCHMARK_START()"
                                      : "has only templates, which need their arguments",
                    all.join(", ")));
        if (!contents->templates.isEmpty())
            trial.result.warnings << text(
                "{} also has templates, which need --kernel with their arguments: {}", variant.source, contents->templates.join(", "));
        return contents->kernels;
    }

    std::optional<Loaded> load(const Loader::Source& source, const QString& entry)
    {
        const bool call = source.variant.kind == Kind::Call || source.variant.kind == Kind::HostCall;
        return call ? m_loader.call(source, entry) : m_loader.kernel(source, entry);
    }

    std::optional<Loaded> loadReference(const Loader::Source& source)
    {
        try {
            return load(source, substituteInName(source.variant.entry, source.scope));
        } catch (BuildFailure& failure) {
            failure.message.prepend("in the check's reference: ");
            throw;
        }
    }

    /// Asks for all that the trial needs, and completes it once that is there.
    void advance(Trial& trial)
    {
        const Variant& variant = *trial.planned.variant;
        const bool measuring = !m_settings.compileFor;
        if (measuring && !m_support)
            m_support = m_loader.builtIn("support_kernels.h");
        if (trial.entry.isEmpty())
            return;
        auto subject =
            trial.runner == Trial::Runner::TimedBlocks ? m_loader.program(sourceOf(trial), measuring) : load(sourceOf(trial), trial.entry);
        const Variant* referenceVariant = checks(trial) ? variant.check->reference.get() : nullptr;
        const Parameters scope = referenceVariant != nullptr ? referenceScope(*referenceVariant, trial.planned.scope) : Parameters();
        auto reference = referenceVariant != nullptr ? loadReference({*trial.side, *referenceVariant, scope, trial.timeout}) : std::nullopt;
        if (!subject || (referenceVariant != nullptr && !reference) || (measuring && !m_support))
            return;
        if (m_settings.listCode && !m_loader.addListing(sourceOf(trial), *subject))
            return;

        describeBuild(trial, *subject);
        if (measuring && trial.runner == Trial::Runner::Harness) {
            bindSubject(trial, *subject);
            std::optional<harness::Launch> referenceLaunch;
            if (reference) {
                adoptNames(reference->function, *referenceVariant, subject->function);
                referenceLaunch = bindAndDeliver(*reference, *referenceVariant, scope, trial).launch;
            }
            if (checks(trial))
                addCheck(trial, *variant.check, referenceLaunch);
        } else {
            trial.scheduled.launch.kind = harness::Launch::Kind::Call;
            addThroughput(trial, trial.planned.scope);
        }
        trial.ready = true;
    }

    static bool checks(const Trial& trial)
    {
        const auto& check = trial.planned.variant->check;
        return check && !check->isReference && trial.runner == Trial::Runner::Harness
            && !(check->reference && check->reference->entry == trial.entry && trial.siblingsShareArguments);
    }

    void describeBuild(Trial& trial, const Loaded& loaded)
    {
        trial.program = loaded.modulePath;
        trial.signature = loaded.function.parameters;
        trial.result.code = loaded.function.code;
        trial.result.doublePrecision = worksInDoubles(trial.signature);
        trial.result.compileSeconds = loaded.compileSeconds;
        trial.result.warnings << loaded.warnings;
        if (!loaded.diagnostics.isEmpty() && m_logged.insert(loaded.modulePath).second)
            m_outlet.log(loaded.diagnostics);
    }

    Binding bindAndDeliver(const Loaded& loaded, const Variant& variant, const Parameters& scope, const Trial& trial)
    {
        Binding binding = bind(loaded, variant, scope, trial.side->payload);
        for (const remote::Parcel* parcel : binding.data)
            m_job.deliver(*parcel);
        return binding;
    }

    void bindSubject(Trial& trial, const Loaded& loaded)
    {
        Variant variant = *trial.planned.variant;
        for (ArgSpec& spec : variant.args)
            spec.inherited = spec.inherited || trial.siblingsShareArguments;
        Binding binding = bindAndDeliver(loaded, variant, trial.planned.scope, trial);
        trial.scheduled.seed = inputSeed;
        trial.scheduled.launch = std::move(binding.launch);
        trial.result.inputs = std::move(binding.inputs);
        trial.result.inputs.push_back({"(seed)", QString::number(inputSeed)});
        trial.result.assumptions = binding.assumptions;
        if (variant.check && !checks(trial))
            trial.result.check = CheckState::Reference;
        addThroughput(trial, binding.scope);
    }

    void addThroughput(Trial& trial, const Parameters& scope) const
    {
        const Variant& variant = *trial.planned.variant;
        if (variant.bytes && !m_settings.compileFor)
            trial.result.bytes = variant.bytes->evaluate(scope);
        if (variant.flops && !m_settings.compileFor)
            trial.result.flops = variant.flops->evaluate(scope);
    }

    void addCheck(Trial& trial, const CheckSpec& spec, const std::optional<harness::Launch>& reference)
    {
        trial.scheduled.check = bindCheck(spec, trial.scheduled.launch, reference, trial.side->payload);
        if (!reference)
            m_job.deliver(trial.side->payload.data(spec.file).parcel);
    }

    /// An argument for a file with several kernels must be one that some kernel takes.
    static void refuseStrayArguments(std::vector<Trial>& trials)
    {
        std::map<const Variant*, QStringList> taken;
        for (const Trial& trial : trials)
            for (const FunctionParameter& parameter : trial.signature)
                taken[trial.planned.variant] << parameter.name;
        for (Trial& trial : trials) {
            if (!trial.siblingsShareArguments || !trial.alive())
                continue;
            const Variant& variant = *trial.planned.variant;
            for (const ArgSpec& spec : variant.args) {
                if (taken[&variant].contains(spec.name) || variant.uses(spec.name))
                    continue;
                trial.end(Status::CompileError,
                    spec.where.describe(text(
                        "no kernel in {} has a parameter named {}.{}", variant.source, spec.name, suggestion(spec.name, taken[&variant]))));
                trial.result.needsInput = true;
            }
        }
    }

    remote::Job& m_job;
    const Settings& m_settings;
    const Outlet& m_outlet;
    Compiler m_compiler;
    Loader m_loader;
    std::optional<QString> m_support;
    std::set<QString> m_logged;
};

} // namespace

Compiler compilerFor(remote::Job& job, const Station& station, const Outlet& outlet)
{
    return {job, station.backend, leaseForBuilding(station), [&outlet](const QString& holder) { outlet.waiting(holder); }};
}

QString prepare(std::vector<Trial>& trials, remote::Job& job, const Station& station, const Settings& settings, const Outlet& outlet)
{
    if (station.backend == Backend::Program)
        return {}; // a program is built when its turn comes
    return Preparation(job, station, settings, outlet).run(trials);
}

void nameCollisions(std::vector<Trial*> trials)
{
    std::map<std::pair<const Side*, QString>, std::set<const Benchmark*>> owners;
    for (const Trial* trial : trials)
        owners[{trial->side, trial->result.benchmark}].insert(trial->planned.benchmark);
    std::erase_if(trials, [&](const Trial* trial) {
        return !trial->planned.benchmark->name.isEmpty() || owners[{trial->side, trial->result.benchmark}].size() < 2;
    });
    for (Trial* trial : trials)
        trial->result.benchmark.prepend(trial->result.source + ':');
}

} // namespace gpuci
