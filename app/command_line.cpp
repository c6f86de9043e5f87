#include "app/command_line.h"

#include "app/flags.h"
#include "core/report/wording.h"

#include <QRandomGenerator>

namespace gpuci {
namespace {

using Command = ExitCode (*)(const Options&);

/// The same measurement again, without what writes, trusts or waits.
QString repeatable(const QStringList& arguments)
{
    const QStringList switches{"--replace", "--watch", "--accept-new-host-keys", "-v", "--verbose"};
    QStringList withValue{"--save-baseline", "--artifacts", "--slowest"};
    for (const FormatInfo& format : formats())
        withValue << format.flag;
    QStringList kept;
    for (qsizetype i = 0; i < arguments.size(); ++i) {
        if (withValue.contains(arguments[i]))
            ++i;
        else if (!switches.contains(arguments[i]) && !withValue.contains(arguments[i].section('=', 0, 0)))
            kept << arguments[i];
    }
    return commandFor(kept);
}

Shard asShard(const Node& node)
{
    const Shard shard{node.value.section('/', 0, 0).toInt(), node.value.section('/', 1).toInt()};
    if (shard.index < 1 || shard.index > shard.count || shard.count > 10'000)
        throw InputError({"--shard " + node.value}, "write it as 2/4, with a part from 1 to the count, and a count up to 10000");
    return shard;
}

class CommandLine {
public:
    CommandLine()
    {
        m_options.settings.seed = QRandomGenerator::global()->generate();
        m_root.flag("--headless", m_headless, "Needs no display. Naming a command implies it; without one, it means test.");
        addRunning();
        addReporting();
        addMachines();
        addBaselines();
        addHistory();
        addCloud();
    }

    bool isCommand(const QString& word) const { return m_parser.commands().contains(word); }

    ExitCode run(QStringList arguments)
    {
        static const QStringList questions{"-h", "--help", "--version"};
        m_headless = arguments.removeAll("--headless") > 0;
        const QString first = arguments.value(0);
        if (!isCommand(first) && !questions.contains(first)) {
            if (!m_headless)
                throw InputError(text("name a command, such as: gpuci-app test kernel.cu. gpuci-app --help lists them.{}",
                    suggestion(first, m_parser.commands())));
            arguments.prepend("test");
        }
        if (m_listing.contains(first) && arguments.value(1, "-").startsWith('-') && !questions.contains(arguments.value(1)))
            arguments.insert(1, "list");

        if (const Parser::Parsed parsed = m_parser.parse(arguments); parsed != Parser::Parsed::Command)
            return parsed == Parser::Parsed::Answered ? ExitCode::Passed : ExitCode::Usage;
        m_options.settings.command = repeatable(arguments);
        if (first != "cloud")
            commands::reapAfterCrash();
        return m_command(m_options);
    }

private:
    Flags add(const Flags& parent, const char* name, Command command, const char* help)
    {
        const Flags flags = parent.command(name, help, [this, command] { m_command = command; });
        flags.text("-c,--config", "FILE", m_options.selection.config, "The project file; by default the nearest gpuci.yml");
        return flags;
    }

    /// A group of commands, in which `list` is the default.
    Flags addGroup(const char* name, const char* help)
    {
        m_listing << name;
        return m_root.group(name, help);
    }

    void addTargetChoice(const Flags& flags)
    {
        flags.list("-t,--target", "NAME", m_options.selection.targets, "A target's name, GPU label or tag; may be repeated");
        flags.flag("--accept-new-host-keys", m_options.settings.acceptNewHostKeys, "Trust a host that is not in known_hosts, and add it");
    }

    void addOutputs(const Flags& flags)
    {
        for (const FormatInfo& format : formats())
            flags.option(
                format.flag, "FILE|-", [this, &format](const Node& node) { m_options.reports[format.format] = asText(node); },
                text("Write {}", format.title));
        flags.flag("-v,--verbose", m_options.verbose, "Show more columns, and what compilers and kernels print");
    }

    void addSelection(const Flags& flags)
    {
        Selection& selection = m_options.selection;
        flags.list("subjects", "FILE|GLOB|NAME", selection.subjects, "Kernel files or benchmarks; by default all of the project's");
        addTargetChoice(flags);
        flags.text("--kernel", "NAME", selection.kernel, "The kernel to time, such as 'tiled<16, float>'");
        flags.list("--arg", "NAME=VALUE", selection.arguments, "A scalar, or a buffer's NAME.size, .fill, .role or .type");
        flags.text("--grid", "X[,Y[,Z]]", selection.grid, "Blocks (work-groups)");
        flags.text("--block", "X[,Y[,Z]]", selection.block, "Threads in a block");
        flags.text("--shared", "BYTES", selection.shared, "Dynamic shared memory");
        flags.list("--param", "NAME=VALUE", selection.params, "Only this matrix value; may be repeated");
        flags.list("--variant", "NAME", selection.variants, "Only this variant; may be repeated");
        flags.value("--timeout", "SECONDS", m_options.settings.timeout, asSeconds, "For each case in each process (default 120)");
    }

    void addMeasuring(const Flags& flags)
    {
        Settings& settings = m_options.settings;
        flags.count("-n,--runs", settings.runs, 1, "Timed runs in each process; by default as many as it takes");
        flags.count("-w,--warmup", settings.warmup, 0, "Warm-up runs; by default until the time settles");
        flags.count("--min-runs", m_options.selection.leastRuns, 1, "At least this many timed runs of a kernel");
        flags.count("--min-warmup", m_options.selection.leastWarmup, 0, "At least this many warm-up runs of a kernel");
        flags.count("--processes", m_options.processes, 1, "Fresh processes (default 3, or 5 a side for a verdict)");
        flags.value(
            "--timer", "cupti|events|wall", settings.timer,
            [](const Node& node) { return static_cast<harness::TimerKind>(asChoice(node, {"cupti", "events", "wall"})); },
            "By default the truest that works");
        flags.value(
            "--seed", "N", settings.seed, [](const Node& node) { return static_cast<quint32>(std::fmod(asNumber(node), 0x1p32)); },
            "For the order of processes and cases");
    }

    void addThreshold(const Flags& flags)
    {
        flags.value("--threshold", "PERCENT", m_options.settings.threshold, asPercent, "The smallest change that counts (default 2)");
    }

    void addLeniency(const Flags& flags)
    {
        flags.flag("--allow-inconclusive", m_options.settings.allowInconclusive, "Exit 0 even if a row is too noisy to decide");
    }

    void addJudging(const Flags& flags)
    {
        addThreshold(flags);
        addLeniency(flags);
    }

    Flag addSaving(const Flags& flags)
    {
        const Flag save = flags.text("--save-baseline", "NAME", m_options.saveBaseline, "Save the result as a baseline");
        flags.flag("--replace", m_options.replace, "Let that replace a baseline; the old one stays in history").needs(save);
        return save;
    }

    void addSlowest(const Flags& flags) { flags.count("--slowest", m_options.slowest, 1, "List this many of the cases that took longest"); }

    void addRunning()
    {
        const Flags test = add(m_root, "test", commands::test, "Check and time kernels");
        addSelection(test);
        addMeasuring(test);
        addOutputs(test);
        addJudging(test);
        const Flag baseline =
            test.text("--baseline", "NAME|FILE", m_options.baseline, "Run this baseline again, in turn with the candidate, and judge");
        test.text("--against", "GIT-REF", m_options.against, "The same, with the project as it was at this commit").excludes(baseline);
        test.flag("--stored", m_options.stored, "Judge by the baseline's stored numbers instead").needs(baseline);
        test.flag("--shortcut,!--no-shortcut", m_options.settings.shortcut,
            "Whether identical code is measured only once (default) or on both sides");
        test.value("--budget", "SECONDS", m_options.settings.extraSeconds, asNumber,
            "Each device's time for more processes on undecided rows (default 60)");
        const Flag save = addSaving(test);
        test.flag("--watch", m_options.watch, "Run again whenever a file is saved").excludes(save);
        test.flag("--fail-fast", m_options.settings.failFast, "Stop at the first case that fails");
        test.value("--shard", "I/N", m_options.settings.shard, asShard, "Run only part I of N; report merges the parts").excludes(save);
        test.text("--artifacts", "FOLDER", m_options.settings.artifacts, "Where failed programs' files go (default .gpuci/artifacts)");
        addSlowest(test);

        const Flags compile = add(m_root, "compile", commands::compile, "Only build, and report registers, spills and shared memory");
        addSelection(compile);
        addOutputs(compile);
        compile.list("--arch", "ARCH", m_options.architectures, "Such as sm_90 or gfx90a, which needs no GPU; may be repeated");

        const Flags compare = add(m_root, "compare", commands::compare, "Judge two stored results");
        compare.list("results", "OLD NEW", m_options.operands, "Result files, baselines, or runs from the history").required();
        addOutputs(compare);
        addJudging(compare);

        const Flags calibrate =
            add(m_root, "calibrate", commands::calibrate, "Run unchanged code against itself, to learn what the gate can see");
        addSelection(calibrate);
        addMeasuring(calibrate);
        addOutputs(calibrate);
        addThreshold(calibrate);
        calibrate.count("--rounds", m_options.rounds, 1, "How many comparisons (default 10)");
    }

    void addReporting()
    {
        const Flags report = add(m_root, "report", commands::report, "Show a stored result, write it in other formats, or merge shards");
        report.list("results", "RESULT", m_options.operands, "A result file, a baseline or a run; or all the parts of a run").required();
        addOutputs(report);
        addLeniency(report);
        addSlowest(report);

        const Flags importing = add(m_root, "import", commands::importResults, "Read NVBench's or Google Benchmark's JSON");
        importing.list("files", "FILE", m_options.operands, "One file for each process").required();
        importing.list("-t,--target", "NAME", m_options.selection.targets, "What to call the machine");
        importing.text("--device", "NAME", m_options.device, "The GPU's model, which Google Benchmark does not record");
        importing.text("--baseline", "NAME|FILE", m_options.baseline, "Judge by this baseline's stored numbers");
        addJudging(importing);
        addSaving(importing);
        addOutputs(importing);

        const Flags publish = add(m_root, "publish", commands::publish, "Post a result to GitHub or GitLab, or mail it");
        publish.list("result", "RESULT", m_options.operands, "A result file, a baseline or a run").required();
        const Flag github =
            publish.flag("--github", m_options.github, "Comment on the pull request; write step summary, annotations, outputs");
        publish.flag("--comment,!--no-comment", m_options.comment, "Whether --github comments (default) or only writes to the step")
            .needs(github);
        publish.flag("--gitlab", m_options.gitlab, "Comment on the merge request");
        publish.count("--pr", m_options.pullRequest, 1, "The pull or merge request; by default the pipeline's own");
        publish.text("--key", "NAME", m_options.commentKey, "Keep a comment of its own, for one of several jobs");
        const Flag email = publish.list("--email", "ADDRESS", m_options.recipients, "Mail it through GPUCI_SMTP_URL; may be repeated");
        publish.flag("--only-failures", m_options.mailOnlyFailures, "Send no mail for a run that passed").needs(email);
        publish.text("--log", "FILE", m_options.log, "If RESULT was never written, publish a failure with this log");
        addLeniency(publish);
    }

    void addMachines()
    {
        const Flags init = add(m_root, "init", commands::init, "Write a project file, or draft benchmarks from kernel files");
        init.list("files", "FILE", m_options.operands, "Kernel files to draft benchmarks for");
        init.text("-p,--path", "PATH", m_options.path, "Where to write it (default gpuci.yml)");
        addTargetChoice(init);
        add(m_root, "targets", commands::targets, "List the machines");
        const Flags check = add(m_root, "check", commands::check, "Probe the machines, and name the fix for what is wrong");
        addTargetChoice(check);
    }

    void addBaselines()
    {
        const Flags parent = addGroup("baseline", "Save, list, show and delete baselines");
        const Flags save = add(parent, "save", commands::saveBaseline, "Save a result as a baseline");
        save.list("name", "NAME [RESULT]", m_options.operands, "Its name, and a result file or a run; by default the latest run")
            .required();
        save.flag("--replace", m_options.replace, "Replace a baseline; the old one stays in history");
        add(parent, "list", commands::listBaselines, "List the project's baselines");
        const Flags show = add(parent, "show", commands::showBaseline, "Show a baseline's rows");
        show.list("name", "NAME", m_options.operands, "The baseline").required();
        addOutputs(show);
        add(parent, "delete", commands::deleteBaseline, "Delete baselines; they stay in history")
            .list("names", "NAME", m_options.operands, "The baselines")
            .required();
    }

    void addHistory()
    {
        const Flags parent = addGroup("history", "List, chart, export and prune past runs");
        const Flags list = add(parent, "list", commands::listHistory, "List runs, newest first");
        const Flags show =
            add(parent, "show", commands::showHistory, "Show each case's trend, its level shifts, and creep against baselines");
        const Flags prune = add(parent, "prune", commands::pruneHistory, "Delete old runs; former baselines stay");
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
        addOutputs(exporting);
    }

    void addCloud()
    {
        const Flags parent = addGroup("cloud", "List and terminate rented machines");
        add(parent, "list", commands::listCloud, "List the machines that gpuci-app has rented");
        const Flags reap = add(parent, "reap", commands::reapCloud, "Terminate rented machines that are expired, abandoned or of one run");
        reap.list("instances", "INSTANCE", m_options.operands, "Terminate these, whatever their state");
        reap.text("--run", "ID", m_options.runId, "Terminate those of this run");
    }

    Parser m_parser{"gpuci-app", GPUCI_VERSION, "Times GPU kernels on your machines, checks their output, and judges changes.",
        "Without a command, gpuci-app [PROJECT | RESULT.json] opens the window."};
    Flags m_root = m_parser.root();
    QStringList m_listing;
    bool m_headless = false;
    Options m_options;
    Command m_command = nullptr;
};

} // namespace

Mode modeFor(const QStringList& arguments)
{
    const QFileInfo first(arguments.value(0));
    const bool opens = first.exists() || (QStringList{"yml", "yaml", "json"}.contains(first.suffix()) && !first.filePath().startsWith('-'));
    if (arguments.isEmpty() || (arguments.size() == 1 && opens && !CommandLine().isCommand(arguments[0])))
        return Mode::Window;
    const auto draws = [](const QString& word) { return QStringList{"--html", "--email"}.contains(word.section('=', 0, 0)); };
    return std::ranges::any_of(arguments, draws) ? Mode::TerminalWithPlots : Mode::Terminal;
}

ExitCode runCommandLine(QStringList arguments)
{
    return CommandLine().run(std::move(arguments));
}

} // namespace gpuci
