// The roofline and the profile, from scripted rows to what the terminal and the reports show.

#include "core/analysis/profile_sheet.h"
#include "core/analysis/roofline.h"
#include "core/report/report.h"
#include "core/result/result_json.h"
#include "tests/core/report/scripted_runs.h"
#include "tests/support/sandbox.h"

#include <QRegularExpression>
#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

/// It takes 1 ms, on a device whose FP32 roof binds from 10 operations a byte.
CaseResult working(std::optional<double> bytes, std::optional<double> flops)
{
    CaseResult row = scriptedRow("k", {1e-3});
    row.device.ceilings = Ceilings{1e12, 1e13, 2e12};
    std::tie(row.bytes, row.flops) = std::tie(bytes, flops);
    return row;
}

QString wordsOf(const CaseResult& row)
{
    const std::optional<Placement> place = placeOnRoofline(row);
    return place ? place->words() : "nowhere";
}

QString lineOf(const ProfileSheet& sheet, const QString& name)
{
    QStringList cells;
    if (const auto line = std::ranges::find(sheet.lines, name, &ProfileSheet::Line::name); line != sheet.lines.end())
        for (const ProfileSheet::Cell& cell : line->cells)
            cells << cell.text + (cell.poor ? "!" : "");
    return cells.join('|');
}

QString headingsOf(const ProfileSheet& sheet)
{
    QStringList headings;
    for (const ProfileSheet::Column& column : sheet.columns)
        headings << column.heading;
    return sheet.title + ": " + headings.join('|');
}

} // namespace

class AnalysisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theLowerRoofBinds()
    {
        QCOMPARE(wordsOf(working(8e8, 4e8)), "80% of the memory ceiling of 1000 GB/s, at 0.500 FLOP/B");
        QCOMPARE(wordsOf(working(1e8, 3e9)), "30% of the FP32 ceiling of 10.0 TFLOP/s, at 30.0 FLOP/B");
        CaseResult row = working(3e8, 1e9);
        QVERIFY(placeOnRoofline(row)->roof == Roof::Memory);
        row.doublePrecision = true;
        QCOMPARE(wordsOf(row), "50% of the FP64 ceiling of 2.00 TFLOP/s, at 3.33 FLOP/B");
        row.device.ceilings->fp64.reset();
        QCOMPARE(wordsOf(row), "30% of the memory ceiling of 1000 GB/s");
    }

    void oneFigureGivesAShareButNoPoint()
    {
        QCOMPARE(wordsOf(working(5e8, {})), "50% of the memory ceiling of 1000 GB/s");
        QCOMPARE(wordsOf(working({}, 5e8)), "5.0% of the FP32 ceiling of 10.0 TFLOP/s");
        QCOMPARE(wordsOf(working({}, {})), "nowhere");
    }

    void declaredFiguresWin()
    {
        CaseResult row = working(5e8, {});
        row.profile.emplace();
        std::tie(row.profile->bytes, row.profile->flops, row.profile->doublePrecision) = std::tuple(1e8, 1.5e9, true);
        QCOMPARE(wordsOf(row), "75% of the FP64 ceiling of 2.00 TFLOP/s, at 3.00 FLOP/B (measured operations)");
        std::tie(row.bytes, row.flops) = std::pair(std::nullopt, 0);
        QCOMPARE(wordsOf(row), "10% of the memory ceiling of 1000 GB/s (measured bytes)");
    }

    void aboveTheRoofItSaysWhy()
    {
        CaseResult row = working(2.5e9, {});
        VERIFY_CONTAINS(wordsOf(row), QRegularExpression("^250% .*bytes are overstated"));
        row.cache = "warm";
        VERIFY_CONTAINS(wordsOf(row), "its cache is warm");
        VERIFY_CONTAINS(wordsOf(working(1, 8e10)), QRegularExpression("^800% .*flops are probably overstated"));
        QCOMPARE(wordsOf(working(1.01e9, {})), "101% of the memory ceiling of 1000 GB/s");
    }

    void noInputGivesANumberThatIsNotOne()
    {
        QVERIFY(rc::check([] {
            const auto any = [] { return *rc::gen::element(0.0, -1.0, 1e-320, 1e-5, 1.0, 3e12, 1e308, qInf(), qQNaN()); };
            CaseResult row = working(any(), any());
            row.device.ceilings = Ceilings{any(), any(), any()};
            row.doublePrecision = *rc::gen::arbitrary<bool>();
            if (const std::optional<Placement> place = placeOnRoofline(row, any()))
                for (const double each :
                    {place->share, place->ceiling, place->bandwidth.value_or(1), place->compute.value_or(1), place->intensity.value_or(1)})
                    RC_ASSERT(std::isfinite(each) && each > 0);
        }));
    }

    void theBaselineStandsBesideTheCandidate()
    {
        const Run run = profiledRun();
        const ProfileSheet sheet = profileSheets(run, 6).at(0);
        QCOMPARE(headingsOf(sheet), "transpose N=4096 on h100: baseline|candidate");
        QCOMPARE(lineOf(sheet, "Time"), "100.0 µs|400.0 µs");
        QCOMPARE(lineOf(sheet, "Change"), "|+300.0%, slower!");
        QCOMPARE(lineOf(sheet, "Of the limit"), "80% of memory|20% of memory");
        QCOMPARE(lineOf(sheet, "Store efficiency"), "100%|25%!");
        QCOMPARE(lineOf(sheet, "Achieved"), "90% of 100%|90% of 100%");
        QCOMPARE(lineOf(sheet, "Barrier"), "30%|");
        QCOMPARE(lineOf(sheet, "Global queue full"), "|30%");
        QCOMPARE(lineOf(sheet, "DRAM traffic"), "80.0 MB|80.0 MB");
        QCOMPARE(lineOf(sheet, "L1 hit rate"), "");
        QCOMPARE(sheet.columns.back().sentence, run.results.front().profile->bound);
    }

    void withoutCountersTheStaticFactsShow()
    {
        Run run;
        for (const char* variant : {"naive", "tiled", "padded"}) {
            for (const char* gpu : {"a100", "h100"}) {
                CaseResult& row = run.results.emplace_back(working({}, {}));
                row.params = {{"N", "64"}, {"variant", variant}};
                row.target = gpu;
                row.code.spillBytes = 8;
                row.code.occupancy = 0.5;
                row.profile.emplace().problem = "ncu was not found";
            }
        }
        const std::vector<ProfileSheet> sheets = profileSheets(run, 4);
        QCOMPARE(sheets.size(), 2U);
        QCOMPARE(headingsOf(sheets[0]), "k N=64: naive, a100|naive, h100|tiled, a100|tiled, h100");
        QCOMPARE(headingsOf(sheets[1]), "k N=64 variant=padded: a100|h100");
        QCOMPARE(lineOf(sheets[1], "Spills"), "8 B!|8 B!");
        QCOMPARE(lineOf(sheets[1], "Theoretical"), "50%|50%");
        VERIFY_CONTAINS(render(Format::Markdown, run), "- `all`: No counters: ncu was not found\n");
    }

    void reportShowsAStoredProfileAgain()
    {
        Sandbox box;
        box.environment.insert("COLUMNS", "60");
        box.write("r.json", toJson(profiledRun()));
        const Finished shown = box.run({"report", "r.json", "--markdown", "r.md", "--html", "r.html"});
        COMPARE_EXIT(shown, 3);
        for (const QString& report : {shown.text, QString(box.read("r.md")), QString(box.read("r.html"))})
            for (const char* words : {"Store efficiency", "Its stores are scattered.", "20% of the memory ceiling", "new.ncu-rep",
                     "1 line changed", "STG 1", "One element"})
                VERIFY_CONTAINS(report, words);
        VERIFY_CONTAINS(shown.text, QRegularExpression("Of limit.*\n.* 20% .*passed, sanitized"));
        VERIFY_CONTAINS(shown.text, "\n2 out[y * n + x] = in[y * n  | 2 out[x * n + y] = in[y * n +\n  + x];  ");
        VERIFY_CONTAINS(box.read("r.md"), " ```diff\n  // One element\n -out[y * n + x] = in[y * n + x];\n +out[x * n + y]");
        VERIFY_CONTAINS(box.read("r.md"), "| `transpose N=4096` | `h100` | 20% | memory | 200 GB/s (measured) |");
        VERIFY_CONTAINS(box.read("r.html"), "out[<mark>x</mark> * n + <mark>y</mark>]");
    }

    void htmlPlotsARooflineForEachDevice()
    {
        Run run;
        run.results = {working(8e8, 4e8), working(1e8, 3e9), working(8e8, 4e8), working(8e8, {})};
        run.results[2].target = "a100";
        run.results[3].target = "has no point";
        const Sandbox box;
        box.write("r.json", toJson(run));
        COMPARE_EXIT(box.run({"report", "r.json", "--html", "r.html"}), 0);
        const QString section = QString(box.read("r.html")).section("<h2>Roofline", 1).section("</section>", 0, 0);
        QCOMPARE(section.count("<figure>"), 2);
        QCOMPARE(section.count(">10.0 TFLOP/s</td>"), 3);
        QCOMPARE(section.count(">80%</td>"), 3);
    }

    void aBaselineKeepsNothingOfTheOneBefore()
    {
        const Sandbox box;
        box.write("r.json", toJson(profiledRun()));
        COMPARE_EXIT(box.run({"baseline", "save", "main", "r.json", "--force"}), 0);
        const Run saved = loadRun(box.path(".gpuci/baselines/main.json"));
        QVERIFY(!saved.comparison && !saved.results.front().counterpart);
        QCOMPARE(saved.results.front().profile->storeEfficiency, 0.25);
    }
};

QTEST_GUILESS_MAIN(AnalysisTest)
#include "analysis_test.moc"
