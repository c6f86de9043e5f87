#include "app/syntax/syntax.h"

#include "app/syntax/flag_sets.h"

#include <QRandomGenerator>

namespace gpuci {
namespace {

Shard asShard(const Node& node)
{
    const Shard shard{node.value.section('/', 0, 0).toInt(), node.value.section('/', 1).toInt()};
    if (shard.index < 1 || shard.index > shard.count || shard.count > 10'000)
        throw InputError({"--shard " + node.value}, "write it as 2/4, with a part from 1 to the count, and a count up to 10000");
    return shard;
}

} // namespace

Syntax::Syntax()
    : m_parser("gpuci-app", GPUCI_VERSION, "Times GPU kernels on your machines, checks their output, and finds regressions.",
          "Without a command, gpuci-app [PROJECT | RESULT.json] opens the window.")
{
    m_options.settings.seed = QRandomGenerator::global()->generate();
    m_root.flag("--headless", m_headless, "Needs no display. Naming a command implies it; without one, it means test.");
    addRunning();
    addSearching();
    addExplaining();
    addReporting();
    addMachines();
    addBaselines();
    addHistory();
    addCloud();
}

Flags Syntax::add(const Flags& parent, const char* name, Command command, const char* help)
{
    const Flags flags = parent.command(name, help, [this, command] { m_command = command; });
    flags.text("-c,--config", "FILE", m_options.selection.config, "The project file; by default the nearest gpuci.yml");
    return flags;
}

Flags Syntax::addGroup(const char* name, const char* help)
{
    m_groups << name;
    return m_root.group(name, help);
}

void Syntax::addRunning()
{
    const Flags test = add(m_root, "test", commands::test, "Check and time kernels");
    addSelection(test, m_options);
    addMeasuring(test, m_options);
    addOutputs(test, m_options);
    addJudging(test, m_options);
    const Flag baseline = addBaselineChoice(test, m_options, "Compare with this baseline, run again and interleaved with the candidate");
    test.flag("--stored", m_options.stored, "Compare with the baseline's stored numbers instead").needs(baseline);
    test.flag("--shortcut,!--no-shortcut", m_options.settings.skipIdenticalCode,
        "Whether identical code is measured only once (default) or on both sides");
    addBudget(test, m_options);
    const Flag save = addSaving(test, m_options);
    test.flag("--watch", m_options.watch, "Run again whenever a file is saved").excludes(save);
    test.flag("--sanitize", m_options.settings.sanitize, "First run each CUDA case under memcheck and racecheck; a finding fails it");
    test.flag("--fail-fast", m_options.settings.failFast, "Stop at the first case that fails");
    test.value("--shard", "I/N", m_options.settings.shard, asShard, "Run only part I of N; report merges the parts").excludes(save);
    test.text("--artifacts", "FOLDER", m_options.settings.artifacts, "Where failed programs' files go (default .gpuci/artifacts)");
    addSlowest(test, m_options);

    const Flags compare = add(m_root, "compare", commands::compare, "Compare two stored results");
    compare.list("results", "OLD NEW", m_options.operands, "Result files, baselines, or runs from the history").required();
    addOutputs(compare, m_options);
    addJudging(compare, m_options);

    const Flags calibrate =
        add(m_root, "calibrate", commands::calibrate, "Run unchanged code against itself, to learn what the gate can see");
    addSelection(calibrate, m_options);
    addMeasuring(calibrate, m_options);
    addOutputs(calibrate, m_options);
    addThreshold(calibrate, m_options);
    calibrate.count("--rounds", m_options.rounds, 1, "How many comparisons (default 10)");
}

void Syntax::addSearching()
{
    const Flags tune = add(m_root, "tune", commands::tune, "Search for the fastest configuration, and confirm it");
    addSelection(tune, m_options, "Benchmarks; by default all that list axes under tune");
    tune.count("--evaluations", m_options.tuning.evaluations, 1, "For each device and each value of the other axes (default 200)");
    tune.value(
        "--budget", "SECONDS", m_options.tuning.seconds, asSeconds, "For the whole search; alone, it lifts the limit of evaluations");
    addMeasuring(tune, m_options);
    addOutputs(tune, m_options);

    const Flags bisect = add(m_root, "bisect", commands::bisect, "Find the commits that made it slower, or wrong");
    addSelection(bisect, m_options);
    bisect.text("--good", "GIT-REF", m_options.range.good, "A commit at which it was well").required();
    bisect.text("--bad", "GIT-REF", m_options.range.bad, "One at which it is not (default HEAD)");
    addThreshold(bisect, m_options);
    addBudget(bisect, m_options);
    addMeasuring(bisect, m_options);
    addOutputs(bisect, m_options);
}

void Syntax::addExplaining()
{
    const Flags profile =
        add(m_root, "profile", commands::profile, "Time one case, and show what bounds it: counters, hot lines and a timeline");
    addSelection(profile, m_options, "A kernel file or a benchmark (required); of each variant it takes the first case");
    addMeasuring(profile, m_options);
    addOutputs(profile, m_options);
    addBaselineChoice(profile, m_options, "Profile this baseline too, and show what differs from it");
    addThreshold(profile, m_options);
    addBudget(profile, m_options);
    profile.text("--artifacts", "FOLDER", m_options.settings.artifacts, "Where the .ncu-rep files go (default .gpuci/artifacts)");

    const Flags compile = add(m_root, "compile", commands::compile, "Only build, and report registers, spills and shared memory");
    addSelection(compile, m_options);
    addOutputs(compile, m_options);
    addArchitectures(compile, m_options);

    const Flags diff = add(m_root, "diff", commands::diff, "Only build, and show source and generated code beside a baseline's");
    addSelection(diff, m_options);
    addOutputs(diff, m_options);
    addBaselineChoice(diff, m_options, "Build this baseline too");
    addArchitectures(diff, m_options);
}

void Syntax::addReporting()
{
    const Flags report = add(m_root, "report", commands::report, "Show a stored result, write it in other formats, or merge shards");
    report.list("results", "RESULT", m_options.operands, "A result file, a baseline or a run; or all the parts of a run").required();
    report.flag("--side-by-side", m_options.sideBySide, "Compare the GPUs of several runs, from any day or machine");
    addOutputs(report, m_options);
    addLeniency(report, m_options);
    addSlowest(report, m_options);

    const Flags importing = add(m_root, "import", commands::importResults, "Read NVBench's or Google Benchmark's JSON");
    importing.list("files", "FILE", m_options.operands, "One file for each process").required();
    importing.list("-t,--target", "NAME", m_options.selection.targets, "What to call the machine");
    importing.text("--device", "NAME", m_options.device, "The GPU's model, which Google Benchmark does not record");
    importing.text("--baseline", "NAME|FILE", m_options.baseline, "Compare with this baseline's stored numbers");
    addJudging(importing, m_options);
    addSaving(importing, m_options);
    addOutputs(importing, m_options);

    const Flags publish = add(m_root, "publish", commands::publish, "Post a result to GitHub or GitLab, or mail it");
    publish.list("result", "RESULT", m_options.operands, "A result file, a baseline or a run").required();
    const Flag github = publish.flag("--github", m_options.github, "Comment on the pull request; write step summary, annotations, outputs");
    publish.flag("--comment,!--no-comment", m_options.comment, "Whether --github comments (default) or only writes to the step")
        .needs(github);
    publish.flag("--gitlab", m_options.gitlab, "Comment on the merge request");
    publish.count("--pr", m_options.pullRequest, 1, "The pull or merge request; by default the pipeline's own");
    publish.text("--key", "NAME", m_options.commentKey, "Keep a comment of its own, for one of several jobs");
    const Flag email = publish.list("--email", "ADDRESS", m_options.recipients, "Mail it through GPUCI_SMTP_URL; may be repeated");
    publish.flag("--only-failures", m_options.mailOnlyFailures, "Send no mail for a run that passed").needs(email);
    publish.text("--log", "FILE", m_options.log, "If RESULT was never written, publish a failure with this log");
    addLeniency(publish, m_options);
}

void Syntax::addMachines()
{
    const Flags init = add(m_root, "init", commands::init, "Write a project file, or draft benchmarks from kernel files");
    init.list("files", "FILE", m_options.operands, "Kernel files to draft benchmarks for");
    init.text("-p,--path", "PATH", m_options.path, "Where to write it (default gpuci.yml)");
    addTargetChoice(init, m_options);
    add(m_root, "targets", commands::targets, "List the machines");
    const Flags check = add(m_root, "check", commands::check, "Probe the machines, and name the fix for what is wrong");
    addTargetChoice(check, m_options);
}

void Syntax::addBaselines()
{
    const Flags parent = addGroup("baseline", "Save, list, show and delete baselines");
    const Flags save = add(parent, "save", commands::saveBaseline, "Save a result as a baseline");
    save.list("name", "NAME [RESULT]", m_options.operands, "Its name, and a result file or a run; by default the latest run").required();
    save.flag("--replace", m_options.replace, "Replace a baseline; the old one stays in history");
    addForce(save, m_options);
    add(parent, "list", commands::listBaselines, "List the project's baselines");
    const Flags show = add(parent, "show", commands::showBaseline, "Show a baseline's rows");
    show.list("name", "NAME", m_options.operands, "The baseline").required();
    addOutputs(show, m_options);
    add(parent, "delete", commands::deleteBaseline, "Delete baselines; they stay in history")
        .list("names", "NAME", m_options.operands, "The baselines")
        .required();
}

void Syntax::addHistory()
{
    const Flags parent = addGroup("history", "List, chart, export, name and delete past runs");
    const Flags list = add(parent, "list", commands::listHistory, "List runs, newest first");
    const Flags show = add(parent, "show", commands::showHistory, "Show each case's trend, its level shifts, and creep against baselines");
    const Flags prune = add(parent, "prune", commands::pruneHistory, "Delete old runs; named ones and former baselines stay");
    for (const Flags& flags : {list, show}) {
        flags.list("benchmark", "NAME", m_options.operands, "Only this benchmark; may hold * and ?");
        flags.list("-t,--target", "NAME", m_options.selection.targets, "Only this target");
        flags.list("--param", "NAME=VALUE", m_options.selection.params, "Only this matrix value");
        flags.text("--branch", "NAME", m_options.branch, "Only this git branch");
        flags.text("--since", "DATE", m_options.since, "Only from this day on, such as 2026-01-31");
    }
    for (const Flags& flags : {list, show, prune})
        flags.flag("--all-projects", m_options.allProjects, "Not only this project's runs");
    list.count("--limit", m_options.limit, 1, "How many runs (default 20)");
    show.text("--baseline", "NAME|FILE", m_options.baseline, "The pinned baseline for creep; by default each of the project's");
    prune.count("--keep", m_options.keep, 0, "Keep this many of the newest runs");
    prune.count("--older-than", m_options.olderThanDays, 0, "Delete only runs older than this many days");
    const Flags exporting = add(parent, "export", commands::exportHistory, "Show a run again, or write it in any format");
    exporting.list("run", "RUN", m_options.operands, "Its id, the start of it, or latest (default)");
    addOutputs(exporting, m_options);
    add(parent, "name", commands::nameRun, "Name a run, which also keeps it from being pruned")
        .list("run", "RUN NAME", m_options.operands, "Its id, the start of it, or latest; and the name, which may be empty")
        .required();
    add(parent, "delete", commands::deleteRuns, "Delete runs")
        .list("runs", "RUN", m_options.operands, "Their ids, or the starts of them")
        .required();
}

void Syntax::addCloud()
{
    const Flags parent = addGroup("cloud", "List and terminate rented machines");
    add(parent, "list", commands::listCloud, "List the machines that gpuci-app has rented");
    const Flags reap = add(parent, "reap", commands::reapCloud, "Terminate rented machines that are expired, abandoned or of one run");
    reap.list("instances", "INSTANCE", m_options.operands, "Terminate these, whatever their state");
    reap.text("--run", "ID", m_options.runId, "Terminate those of this run");
}

} // namespace gpuci
