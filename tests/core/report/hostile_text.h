#pragma once

#include "core/result/bisection.h"
#include "core/result/tuning.h"
#include "tests/core/report/scripted_runs.h"

#include <QRegularExpression>
#include <rapidcheck.h>

namespace gpuci::testing {

/// Each piece would do something in some format. Whatever holds "evil" must end up as text, and in Markdown as code.
inline QString hostileText()
{
    static const std::vector<QString> pieces{"<evil>", "<script>evil()</script>", "\"><img src=evil>", "</details>", "</pre>", "<!--",
        "]]>", "&amp;", "@evil", "#1evil", "!1evil", "~evil", ":evil:", "$evil$", "http://evil.example", "www.evil.example", "[evil](x)",
        "![evil](x)", "**evil**", " _evil_ ", "`", "``", "\n```\n", "\n~~~\n", "|", "\\", "\\|", "\n", "\r", "\r\n", "\t", " ", "    ",
        "\n\n# ", "\n- ", "\n> ", "\n/merge", "::error::", "\n ::stop-commands::x", "##[error]", "#", "[", ":", "%0A", "=1+1", "+1", "-1",
        ",", ";", "\"", "'", "\x1b[31m", "\x01", QString(QChar(0)), QString(QChar(0x202e)), QString(QChar(0x200b)), QString(QChar(0xd800)),
        QString(QChar(0xffff)), "é😀", "a"};
    QString all;
    for (const size_t piece :
        *rc::gen::resize(8, rc::gen::container<std::vector<size_t>>(rc::gen::resize(100, rc::gen::inRange<size_t>(0, pieces.size())))))
        all += pieces[piece];
    return all;
}

/// A slower row with a counter, a profile and differences, and a failed row, with hostile text wherever a user or a host has a say.
inline Run hostileRun()
{
    Run run = judged({scriptedRow("a", steady(1))}, {scriptedRow("a", steady(2)), failedRow("b", hostileText() + "x\n" + hostileText())});
    Metric counter = scriptedRow({}, {1}).metrics.front();
    counter.counter = true;
    run.results.front().metrics.push_back(counter);
    for (CaseResult& row : run.results) {
        row.params = {{hostileText(), hostileText()}};
        row.warnings = QStringList{hostileText()};
        row.code.registers = 32;
        for (QString* field : {&row.benchmark, &row.target, &row.source, &row.device.name, &row.device.driver, &row.device.machine,
                 &row.timer, &row.code.flags})
            *field = hostileText();
        for (Metric& metric : row.metrics) {
            metric.name = hostileText();
            metric.unit = hostileText();
        }
    }
    run.results.front().metrics.front().comparison->differences = {{"launch", hostileText(), hostileText()}};
    CaseResult& first = run.results.front();
    first.launch = hostileText();
    first.code.language = hostileText();
    first.code.listing = "a\n" + hostileText();
    Profile& profile = first.profile.emplace();
    profile.launches = 2;
    profile.stalls = {{hostileText(), 0.5}};
    for (QString* field : {&profile.kernel, &profile.bound, &profile.report})
        *field = hostileText();
    profile.lines = {{hostileText(), 1, 1, hostileText(), hostileText()}};
    profile.timeline.emplace().spans = {{Span::Kind::Kernel, hostileText(), 0, 1}, {Span::Kind::Copy, hostileText(), 2, 1}};
    profile.timeline->kernels = 2;
    first.counterpart = Counterpart{first.code, hostileText(), profile};
    first.counterpart->code.listing = "b\n" + hostileText();
    first.counterpart->profile->problem = hostileText();
    run.comparison->changedFiles = {{hostileText(), hostileText(), hostileText() + "x\n"}};
    run.rents = {{hostileText(), hostileText(), hostileText(), 1, 1, hostileText()}};
    run.commit = {"abc", hostileText(), hostileText(), hostileText()};
    run.comparison->baseline = hostileText();
    run.command = hostileText();
    return run;
}

/// With two benchmarks on each of two GPUs, so that those are compared.
inline Run hostileGpus()
{
    Run run;
    const CaseResult model = hostileRun().results.front();
    for (const QString gpu : {"1", "2"}) {
        for (const QString benchmark : {"a", "b"}) {
            CaseResult& row = run.results.emplace_back(model);
            row.target += gpu;
            row.benchmark += benchmark;
            row.cache = gpu + benchmark == "2b" ? "warm" : row.cache;
            row.metrics.front().comparison.reset();
            row.counterpart.reset();
        }
    }
    return run;
}

/// One of tune, and one of bisect.
inline std::array<Run, 2> hostileSearches()
{
    std::array<Run, 2> runs;
    const Parameters winner{{"A", "1" + hostileText()}};
    Search search{hostileText(), {{"variant", hostileText()}}, hostileText(), hostileText(), hostileText(), hostileText()};
    search.present = {{"A", "2" + hostileText()}};
    search.common = winner;
    search.evaluations = {{winner, Status::Pass, 1.0}, {search.present, Status::WrongOutput, {}, hostileText()}};
    search.finalists = {{winner, Finish::Best, 1.0, Estimate{1, 1, 1}}, {search.present, Finish::Failed, {}, {}, hostileText()}};
    runs[0].tuning = std::make_shared<Tuning>(Tuning{{search, search}});
    const Commit commit{"abc", {}, hostileText(), hostileText()};
    const Suspect culprit{Harm::Slower, commit, commit, 1, {{hostileText(), Estimate{1, 1, 1}, hostileText()}}, hostileText(),
        {{hostileText(), hostileText(), hostileText() + "x\n"}}};
    runs[1].bisection = std::make_shared<Bisection>(Bisection{commit, commit, 1, 1, {culprit}, {}, hostileText(), {}, hostileText()});
    return runs;
}

/// The lines that GitHub's runner would obey.
inline QStringList workflowCommands(const QString& output)
{
    static const QRegularExpression command(R"(^\s*::|##\[)", QRegularExpression::UseUnicodePropertiesOption);
    return output.split(QRegularExpression("[\r\n]")).filter(command);
}

} // namespace gpuci::testing
