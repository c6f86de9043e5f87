#include "app/syntax/flag_sets.h"

#include <cmath>

namespace gpuci {

void addTargetChoice(const Flags& flags, Options& options)
{
    flags.list("-t,--target", "NAME", options.selection.targets, "A target's name, GPU label or tag; may be repeated");
    flags.flag("--accept-new-host-keys", options.settings.acceptNewHostKeys, "Trust a host that is not in known_hosts, and add it");
}

void addOutputs(const Flags& flags, Options& options)
{
    for (const FormatInfo& format : formats())
        flags.option(
            format.flag, "FILE|-", [&options, &format](const Node& node) { options.reports[format.format] = asText(node); },
            text("Write {}", format.title));
    flags.text("--reference-gpu", "NAME", options.referenceGpu,
        "The target or model that the others' speeds are given against (default the first)");
    flags.flag("-v,--verbose", options.verbose, "Show more columns, and what compilers and kernels print");
}

void addSelection(const Flags& flags, Options& options, const char* subjectsHelp)
{
    Selection& selection = options.selection;
    flags.list("subjects", "FILE|GLOB|NAME", selection.subjects, subjectsHelp);
    addTargetChoice(flags, options);
    flags.text("--kernel", "NAME", selection.kernel, "The kernel or Python function to time, such as 'tiled<16, float>'");
    flags.list("--arg", "NAME=VALUE", selection.arguments, "A scalar, or a buffer's NAME.size, .fill, .role or .type");
    flags.text("--grid", "X[,Y[,Z]]", selection.grid, "Blocks (work-groups)");
    flags.text("--block", "X[,Y[,Z]]", selection.block, "Threads in a block");
    flags.text("--shared", "BYTES", selection.shared, "Dynamic shared memory");
    flags.text("--reference", "FILE", selection.reference, "A KernelBench problem, whose Model the file's ModelNew is held against");
    flags.list("--param", "NAME=VALUE", selection.params, "Only this matrix value; may be repeated");
    flags.list("--variant", "NAME", selection.variants, "Only this variant; may be repeated");
    flags.value("--timeout", "SECONDS", options.settings.timeout, asSeconds, "For each case in each process (default 120)");
}

void addMeasuring(const Flags& flags, Options& options)
{
    Settings& settings = options.settings;
    flags.count("-n,--runs", settings.runs, 1, "Timed runs in each process; by default as many as it takes");
    flags.count("-w,--warmup", settings.warmup, 0, "Warm-up runs; by default until the time settles");
    flags.count("--min-runs", options.selection.leastRuns, 1, "At least this many timed runs of a kernel");
    flags.count("--min-warmup", options.selection.leastWarmup, 0, "At least this many warm-up runs of a kernel");
    flags.count("--processes", options.processes, 1, "Fresh processes (default 3, or 5 a side for a verdict)");
    flags.value("--timer", "cupti|events|wall", settings.timer, asTimer, "By default the truest that works");
    flags.value(
        "--regime", "burst|sustained", settings.regime, asRegime, "Time a rested card (default), or one that has settled under load");
    flags.value(
        "--seed", "N", settings.seed, [](const Node& node) { return static_cast<quint32>(std::fmod(asNumber(node), 0x1p32)); },
        "For the order of processes and cases");
}

void addThreshold(const Flags& flags, Options& options)
{
    flags.value("--threshold", "PERCENT", options.settings.threshold, asPercent, "The smallest change that counts (default 2)");
}

void addBudget(const Flags& flags, Options& options)
{
    flags.value("--budget", "SECONDS", options.settings.extraSeconds, asNumber,
        "Each device's time for more processes on undecided rows (default 60)");
}

void addLeniency(const Flags& flags, Options& options)
{
    flags.flag("--allow-inconclusive", options.settings.allowInconclusive, "Exit 0 even if a row is too noisy to decide");
}

void addJudging(const Flags& flags, Options& options)
{
    addThreshold(flags, options);
    addLeniency(flags, options);
}

Flag addForce(const Flags& flags, Options& options)
{
    return flags.flag("--force", options.force, "Save it even if it has a regression, is one shard, or did not finish");
}

Flag addSaving(const Flags& flags, Options& options)
{
    const Flag save = flags.text("--save-baseline", "NAME", options.saveBaseline, "Save the result as a baseline");
    flags.flag("--replace", options.replace, "Let that replace a baseline; the old one stays in history").needs(save);
    addForce(flags, options).needs(save);
    return save;
}

void addSlowest(const Flags& flags, Options& options)
{
    flags.count("--slowest", options.slowest, 1, "List this many of the cases that took longest");
}

Flag addBaselineChoice(const Flags& flags, Options& options, const char* help)
{
    const Flag baseline = flags.text("--baseline", "NAME|FILE", options.baseline, help);
    flags.text("--against", "GIT-REF", options.against, "The same, with the project as it was at this commit").excludes(baseline);
    return baseline;
}

void addArchitectures(const Flags& flags, Options& options)
{
    flags.list("--arch", "ARCH", options.architectures, "Such as sm_90 or gfx90a, which needs no GPU; may be repeated");
}

} // namespace gpuci
