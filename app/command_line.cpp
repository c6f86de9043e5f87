// The one file that includes CLI11, which is slow to compile.

#include "app/command_line.h"

#include "core/project/fields.h"

#include <CLI/CLI.hpp>
#include <QRandomGenerator>

namespace gpuci {
namespace {

using Command = ExitCode (*)(const Options&);

/// Declares a command's flags. Values are read by the project file's own rules.
class Flags {
public:
    explicit Flags(CLI::App& app)
        : m_app(app)
    {
    }

    template <class Target, class Convert>
    CLI::Option* value(const char* names, const char* kind, Target& target, Convert convert, const char* help)
    {
        const QString flag = QString(names).section(',', -1);
        const auto store = [&target, convert, flag](const std::string& word) {
            target = convert(Node{.kind = Node::Kind::Scalar, .key = flag, .value = QString::fromStdString(word)});
        };
        return m_app.add_option_function<std::string>(names, store, help)->type_name(kind)->take_last();
    }

    CLI::Option* text(const char* names, const char* kind, QString& target, const char* help)
    {
        return value(names, kind, target, asText, help);
    }

    template <class Target> CLI::Option* count(const char* names, Target& target, int least, const char* help)
    {
        return value(names, "N", target, [least](const Node& node) { return asCount(node, least); }, help);
    }

    CLI::Option* list(const char* names, const char* kind, QStringList& target, const char* help)
    {
        const auto store = [&target](const CLI::results_t& words) {
            for (const std::string& word : words)
                target << QString::fromStdString(word);
            return true;
        };
        CLI::Option* option = m_app.add_option(names, store, help)->type_name(kind)->take_all();
        return names[0] == '-' ? option : option->expected(-1)->allow_extra_args();
    }

    CLI::Option* flag(const char* names, bool& target, const char* help) { return m_app.add_flag(names, target, help); }

private:
    CLI::App& m_app;
};

class CommandLine {
public:
    CommandLine()
    {
        m_options.settings.seed = QRandomGenerator::global()->generate();
        m_app.set_version_flag("--version", "gpuci-app " GPUCI_VERSION);
        m_app.add_flag("--headless")->description("Needs no display. Naming a command implies it; without one, it means test.");
        m_app.require_subcommand(1);
        addRunning();
        addMachines();
        addBaselines();
        addHistory();
    }

    ExitCode run(QStringList arguments)
    {
        const bool headless = arguments.removeAll("--headless") > 0;
        const std::string first = arguments.value(0).toStdString();
        const bool named = !m_app.get_subcommands([&](const CLI::App* command) { return command->check_name(first); }).empty();
        if (headless && !named && !QStringList{"-h", "--help", "--version"}.contains(arguments.value(0)))
            arguments.prepend("test");
        if ((first == "history" || first == "baseline") && arguments.value(1, "-").startsWith('-')
            && !QStringList{"-h", "--help"}.contains(arguments.value(1)))
            arguments.insert(1, "list");

        std::vector<std::string> reversed;
        for (const QString& argument : arguments)
            reversed.insert(reversed.begin(), argument.toStdString());
        try {
            m_app.parse(reversed);
        } catch (const CLI::ParseError& error) {
            if (!headless && !named && error.get_exit_code() != 0)
                throw InputError("name a command, such as: gpuci-app test kernel.cu. gpuci-app --help lists them.");
            return m_app.exit(error) == 0 ? ExitCode::Passed : ExitCode::Usage;
        }
        return m_command(m_options);
    }

private:
    Flags add(CLI::App& parent, const char* name, Command command, const char* help)
    {
        Flags flags(*parent.add_subcommand(name, help)->callback([this, command] { m_command = command; }));
        flags.text("-c,--config", "FILE", m_options.selection.config, "The project file; by default the nearest gpuci.yml");
        return flags;
    }

    void addTargetChoice(Flags& flags)
    {
        flags.list("-t,--target", "NAME", m_options.selection.targets, "A target's name, GPU label or tag; may be repeated");
        flags.flag("--accept-new-host-keys", m_options.settings.acceptNewHostKeys, "Trust a host that is not in known_hosts, and add it");
    }

    void addOutputs(Flags& flags)
    {
        flags.text("--json", "FILE", m_options.json, "Write the result here; - is standard output");
        flags.flag("-v,--verbose", m_options.verbose, "Show more columns, and what compilers and kernels print");
    }

    void addSelection(Flags& flags)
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

    void addMeasuring(Flags& flags)
    {
        Settings& settings = m_options.settings;
        flags.count("-n,--runs", settings.runs, 1, "Timed runs in each process; by default as many as it takes");
        flags.count("-w,--warmup", settings.warmup, 0, "Warm-up runs; by default until the time settles");
        flags.count("--processes", m_options.processes, 1, "Fresh processes (default 3, or 5 a side for a verdict)");
        flags.value(
            "--timer", "cupti|events|wall", settings.timer,
            [](const Node& node) { return static_cast<harness::TimerKind>(asChoice(node, {"cupti", "events", "wall"})); },
            "By default the truest that works");
        flags.value(
            "--seed", "N", settings.seed, [](const Node& node) { return static_cast<quint32>(std::fmod(asNumber(node), 0x1p32)); },
            "For the order of processes and cases");
    }

    void addThreshold(Flags& flags)
    {
        flags.value("--threshold", "PERCENT", m_options.settings.threshold, asPercent, "The smallest change that counts (default 2)");
    }

    void addJudging(Flags& flags)
    {
        addThreshold(flags);
        flags.flag("--allow-inconclusive", m_options.allowInconclusive, "Exit 0 even if a row is too noisy to decide");
    }

    void addRunning()
    {
        Flags test = add(m_app, "test", commands::test, "Check and time kernels");
        addSelection(test);
        addMeasuring(test);
        addOutputs(test);
        addJudging(test);
        CLI::Option* baseline =
            test.text("--baseline", "NAME|FILE", m_options.baseline, "Run this baseline again, in turn with the candidate, and judge");
        test.text("--against", "GIT-REF", m_options.against, "The same, with the project as it was at this commit")->excludes(baseline);
        test.flag("--stored", m_options.stored, "Judge by the baseline's stored numbers instead")->needs(baseline);
        test.flag("--shortcut,!--no-shortcut", m_options.settings.shortcut,
            "Whether identical code is measured only once (default) or on both sides");
        test.value("--budget", "SECONDS", m_options.settings.extraSeconds, asNumber,
            "Each device's time for more processes on undecided rows (default 60)");
        CLI::Option* save = test.text("--save-baseline", "NAME", m_options.saveBaseline, "Save the result as a baseline");
        test.flag("--replace", m_options.replace, "Let that replace a baseline; the old one stays in history")->needs(save);
        test.flag("--watch", m_options.watch, "Run again whenever a file is saved")->excludes(save);

        Flags compile = add(m_app, "compile", commands::compile, "Only build, and report registers, spills and shared memory");
        addSelection(compile);
        addOutputs(compile);
        compile.list("--arch", "ARCH", m_options.architectures, "Such as sm_90 or gfx90a, which needs no GPU; may be repeated");

        Flags compare = add(m_app, "compare", commands::compare, "Judge two stored results");
        compare.list("results", "OLD NEW", m_options.operands, "Result files, baselines, or runs from the history")->required();
        addOutputs(compare);
        addJudging(compare);

        Flags calibrate = add(m_app, "calibrate", commands::calibrate, "Run unchanged code against itself, to learn what the gate can see");
        addSelection(calibrate);
        addMeasuring(calibrate);
        addOutputs(calibrate);
        addThreshold(calibrate);
        calibrate.count("--rounds", m_options.rounds, 1, "How many comparisons (default 10)");
    }

    void addMachines()
    {
        Flags init = add(m_app, "init", commands::init, "Write a project file, or draft benchmarks from kernel files");
        init.list("files", "FILE", m_options.operands, "Kernel files to draft benchmarks for");
        init.text("-p,--path", "PATH", m_options.path, "Where to write it (default gpuci.yml)");
        addTargetChoice(init);
        add(m_app, "targets", commands::targets, "List the machines");
        Flags check = add(m_app, "check", commands::check, "Probe the machines, and name the fix for what is wrong");
        addTargetChoice(check);
    }

    void addBaselines()
    {
        CLI::App& parent = *m_app.add_subcommand("baseline", "Save, list, show and delete baselines")->require_subcommand(1);
        Flags save = add(parent, "save", commands::saveBaseline, "Save a result as a baseline");
        save.list("name", "NAME [RESULT]", m_options.operands, "Its name, and a result file or a run; by default the latest run")
            ->required();
        save.flag("--replace", m_options.replace, "Replace a baseline; the old one stays in history");
        add(parent, "list", commands::listBaselines, "List the project's baselines");
        Flags show = add(parent, "show", commands::showBaseline, "Show a baseline's rows");
        show.list("name", "NAME", m_options.operands, "The baseline")->required();
        addOutputs(show);
        add(parent, "delete", commands::deleteBaseline, "Delete baselines; they stay in history")
            .list("names", "NAME", m_options.operands, "The baselines")
            ->required();
    }

    void addHistory()
    {
        CLI::App& parent = *m_app.add_subcommand("history", "List, chart, export and prune past runs")->require_subcommand(1);
        Flags list = add(parent, "list", commands::listHistory, "List runs, newest first");
        Flags show = add(parent, "show", commands::showHistory, "Show each case's trend, its level shifts, and creep against baselines");
        Flags prune = add(parent, "prune", commands::pruneHistory, "Delete old runs; former baselines stay");
        for (Flags* flags : {&list, &show}) {
            flags->list("benchmark", "NAME", m_options.operands, "Only this benchmark; may hold * and ?");
            flags->list("-t,--target", "NAME", m_options.selection.targets, "Only this target");
            flags->list("--param", "NAME=VALUE", m_options.selection.params, "Only this matrix value");
            flags->text("--branch", "NAME", m_options.branch, "Only this git branch");
            flags->text("--since", "DATE", m_options.since, "Only from this day on, such as 2026-01-31");
        }
        for (Flags* flags : {&list, &show, &prune})
            flags->flag("--all-projects", m_options.allProjects, "Not only this project's runs");
        list.count("--limit", m_options.limit, 1, "How many runs (default 20)");
        show.text("--baseline", "NAME|FILE", m_options.baseline, "The pinned baseline for creep; by default each of the project's");
        prune.count("--keep", m_options.keep, 0, "Keep this many of the newest runs");
        prune.count("--older-than", m_options.olderThanDays, 0, "Delete only runs older than this many days");
        Flags exporting = add(parent, "export", commands::exportHistory, "Show a run again, or write it with --json");
        exporting.list("run", "RUN", m_options.operands, "Its id, the start of it, or latest (default)");
        addOutputs(exporting);
    }

    CLI::App m_app{"Times GPU kernels on your machines, checks their output, and judges changes.", "gpuci-app"};
    Options m_options;
    Command m_command = nullptr;
};

} // namespace

ExitCode runCommandLine(QStringList arguments)
{
    return CommandLine().run(std::move(arguments));
}

} // namespace gpuci
