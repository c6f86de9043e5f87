// The views that say why: the roofline, the profile and the difference.

#include "tests/support/sandbox.h"
#include "tests/views/scripted_profiles.h"
#include "tests/views/shown_pane.h"
#include "views/plots/svg_plotter.h"
#include "views/running/profiled_run.h"
#include "views/running/settings_dialog.h"

#include <QClipboard>
#include <QHeaderView>
#include <QPushButton>
#include <QRadioButton>

using namespace gpuci;
using namespace gpuci::views;
using namespace gpuci::testing;
using Tab = ResultsPane::Tab;

namespace {

const QString slowed = "sgemm variant=tiled N=1024 TILE=32";

RunScript script(int gpus)
{
    RunScript rows(gpus);
    rows.samples = 20;
    return rows;
}

CaseResult& rowOf(Run& run, const QString& label)
{
    return *std::ranges::find(run.results, label, &CaseResult::label);
}

QStringList headings(const ShownPane& pane, const QString& table)
{
    const QAbstractItemModel& model = *pane.child<QTableView>(table).model();
    QStringList all;
    for (int column = 0; column < model.columnCount(); ++column)
        all << model.headerData(column, Qt::Horizontal).toString();
    all.removeAll({});
    return all;
}

ProfiledRun profiledWithin(const Run& shown, const CaseResult& row, const std::optional<ComparisonSummary>& comparison = {})
{
    Run fresh;
    std::tie(fresh.id, fresh.results, fresh.comparison) = std::tuple("fresh", std::vector{row}, comparison);
    return withProfiles(std::make_shared<const Run>(shown), std::make_shared<const Run>(fresh));
}

} // namespace

class InsightViewsTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_home;

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("XDG_DATA_HOME", m_home.path().toUtf8());
        qputenv("XDG_CONFIG_HOME", m_home.path().toUtf8());
    }

    void kernelsStandUnderTheirRoofs()
    {
        Run run = explained(script(2).kernels());
        rowOf(run, "saxpy N=67108864").metrics[0].processes = {{12 * 67108864 / 1.5e12}};
        ShownPane pane;
        QVERIFY(pane.load(run));
        const Plot& plot = pane.plot(Tab::Roofline);
        QVERIFY(plot.chart().x.log && plot.chart().y.log);
        const auto traces = [&](auto&& holds) { return std::ranges::count_if(plot.chart().traces, holds); };
        QCOMPARE(traces([](const Trace& each) { return each.swatch.line == Qt::SolidLine; }), 2);
        QCOMPARE(traces([](const Trace& each) { return each.swatch.line == Qt::DashLine; }), 0);
        QCOMPARE(traces([](const Trace& each) { return each.hint && each.swatch.hollow && each.points.size() == 4; }), 2);
        for (const QPointF& point : plot.chart().traces[3].points)
            QVERIFY(qFuzzyCompare(point.y(), std::min(3 * point.x(), 60.0)));

        // At 1.5 TB/s and an operation for six bytes, it does 0.25 TFLOP/s.
        const std::optional<Hit> hit = hitAt(plot.frame().pixel({1.0 / 6, 0.25}), plot.chart(), plot.frame());
        VERIFY_CONTAINS(hit.value().hint.text, "saxpy N=67108864 on gpu1");
        VERIFY_CONTAINS(hit.value().hint.text, "50% of the memory ceiling");
        clickAt(plot, {1.0 / 6, 0.25});
        QCOMPARE(pane.selected()->label(), "saxpy N=67108864");
        const int row = pane.child<QTableView>("rooflineTable").currentIndex().row();
        QCOMPARE(pane.column("Of the limit", "rooflineTable").at(row), "50% of memory");

        const QStringList listed = pane.column("Benchmark", "rooflineTable");
        QCOMPARE(listed.size(), 40);
        pane.clickRow(static_cast<int>(listed.indexOf("sgemm variant=cublas N=4096")), {}, "rooflineTable");
        QCOMPARE(pane.selected()->benchmark, "sgemm");
        VERIFY_CONTAINS(pane.words("notPlaced"), "not plotted");
        pane.toggle("All benchmarks");
        pane.toggle("All GPUs");
        QCOMPARE(pane.column("Benchmark", "rooflineTable").size(), 16);

        rowOf(run, "saxpy N=67108864").doublePrecision = true;
        const std::vector<const CaseResult*> rows{&rowOf(run, "saxpy N=67108864")};
        VERIFY_CONTAINS(SvgPlotter().svg(Plotter::Kind::Roofline, run, rows, Plotter::Shade::Light), "FP64 30.0 TFLOP/s");
    }

    void emptyViewsOfferToProfile()
    {
        ShownPane pane;
        QAction profile;
        const QSignalSpy triggered(&profile, &QAction::triggered);
        pane.offerProfiling(&profile);
        QVERIFY(pane.load(script(1).kernels()));
        VERIFY_CONTAINS(pane.chart(Tab::Roofline).title, "no ceilings");
        VERIFY_CONTAINS(pane.chart(Tab::Difference).title, "not compared");
        pane.child<QRadioButton>("Generated code").click();
        QVERIFY(pane.child<QPushButton>("profileInDifference").isVisible());
        VERIFY_CONTAINS(pane.chart(Tab::Profile).title, "has not been profiled");
        pane.child<QPushButton>("profileInProfile").click();
        QCOMPARE(triggered.size(), 1);
        profile.setEnabled(false);
        QVERIFY(!pane.child<QPushButton>("profileInProfile").isEnabled());

        QVERIFY(pane.load(explained(script(1).kernels())));
        pane.child<QPushButton>("showProfiled").click();
        QVERIFY(pane.selected()->profile && pane.child<QTableView>("profileTable").isVisible());
    }

    void profilesStandSideBySide()
    {
        Run run = explained(script(2).regression());
        ShownPane pane;
        QVERIFY(pane.load(run));
        pane.choose("caseChooser", slowed);
        pane.choose("gpuChooser", "gpu1");
        pane.plot(Tab::Profile);
        QCOMPARE(pane.words("bound"), rowOf(run, slowed).profile.value().bound);
        QCOMPARE(headings(pane, "profileTable").filter("cublas").size(), 2);
        pane.toggle("Variants");
        QCOMPARE(headings(pane, "profileTable"), (QStringList{"baseline", "gpu1", "gpu2"}));
        QVERIFY(pane.column("baseline", "profileTable").contains("71%"));
        pane.toggle("Baseline");
        QCOMPARE(headings(pane, "profileTable"), (QStringList{"gpu1", "gpu2"}));
        QVERIFY(pane.column("gpu2", "profileTable").contains("67% ⚠"));
        Q_EMIT pane.child<QTableView>("profileTable").horizontalHeader()->sectionClicked(3);
        QCOMPARE(pane.selected()->target, "gpu2");

        for (CaseResult& row : run.results) {
            row.counterpart.reset();
            row.profile.emplace().problem = "<b>ncu</b> is not installed.";
        }
        QVERIFY(pane.load(run));
        QCOMPARE(pane.words("bound"), "No counters: <b>ncu</b> is not installed.");
        QCOMPARE(pane.child<QLabel>("bound").textFormat(), Qt::PlainText);
        QVERIFY(pane.column("gpu2", "profileTable").contains("72"));
    }

    void hotLinesAndTheTimelineHavePages()
    {
        ShownPane pane;
        QVERIFY(pane.load(explained(script(2).regression())));
        pane.choose("caseChooser", slowed);
        pane.choose("gpuChooser", "gpu1");
        pane.plot(Tab::Profile);
        pane.choose("Page", "Hot lines");
        QCOMPARE(pane.column("Line", "lineTable").first(), "sgemm.cu:28 ⚠");
        QCOMPARE(pane.column("Baseline", "lineTable").first(), "40%");
        QCOMPARE(pane.column("Change", "lineTable").first(), "+100.0 µs");
        QVERIFY(headings(pane, "lineTable").filter("gpu2").size() == 1);
        int opened = 0;
        connect(&pane, &ResultsPane::leadFollowed, this, [&](const Lead& lead) { opened = lead.line; });
        auto& table = pane.child<QTableView>("lineTable");
        Q_EMIT table.activated(table.model()->index(0, 0));
        QCOMPARE(opened, 28);

        pane.choose("Page", "Timeline");
        QCOMPARE(pane.chart(Tab::Profile).lanes.size(), 2U);
        QCOMPARE(pane.chart(Tab::Profile).patches.size(), 5U); // two calls, two kernels and a gap
    }

    void onlyTheFolderOfARealReportOpens()
    {
        const Sandbox box;
        box.write("k.ncu-rep", "report");
        box.write("tool.sh", "#!/bin/sh");
        QVERIFY(QFile::link(box.path("tool.sh"), box.path("link.ncu-rep")));
        Run run = explained(script(1).kernels());
        run.project = box.path();
        ShownPane pane;
        pane.showTab(Tab::Profile);
        for (const QString report : {"k.ncu-rep", "tool.sh", "tool.sh/k.ncu-rep", "link.ncu-rep", "gone.ncu-rep"}) {
            rowOf(run, slowed).profile.value().report = report;
            QVERIFY(pane.load(run));
            pane.choose("caseChooser", slowed);
            QCOMPARE(pane.child<QPushButton>("openReportFolder").isEnabled(), report == "k.ncu-rep");
            pane.child<QPushButton>("copyReportPath").click();
            QCOMPARE(QGuiApplication::clipboard()->text(), box.path(report));
        }
    }

    void aRegressionIsOneClickFromItsDifference()
    {
        ShownPane pane;
        QVERIFY(pane.load(explained(script(1).regression())));
        pane.choose("caseChooser", slowed);
        pane.plot(Tab::Regressions);
        pane.child<QPushButton>("showDifference").click();
        QCOMPARE(pane.currentTab(), Tab::Difference);
        QTRY_COMPARE_WITH_TIMEOUT(headings(pane, "diffTable"), (QStringList{"Baseline: main", "Now: sgemm.cu"}), ShownPane::patience);
        const qsizetype line = pane.column("Baseline", "diffTable").indexOf("    __shared__ float a[TILE][TILE + 1];");
        QCOMPARE(pane.column("Now", "diffTable").value(line), "    __shared__ float a[TILE][TILE];");
        VERIFY_CONTAINS(pane.column("Now", "diffTable").first(), "20 unchanged lines");
        pane.toggle("Every line");
        QTRY_VERIFY_WITH_TIMEOUT(pane.column("Now", "diffTable").first().startsWith("// C = A B"), ShownPane::patience);
        auto& table = pane.child<QTableView>("diffTable");
        table.selectColumn(1);
        QTest::keySequence(&table, QKeySequence::Copy);
        QCOMPARE(QGuiApplication::clipboard()->text(), scriptedEdit().after);

        pane.choose("Changed file", "common.h");
        QTRY_VERIFY_WITH_TIMEOUT(pane.column("Now", "diffTable").contains("#include <cstdint>"), ShownPane::patience);
        pane.child<QRadioButton>("Generated code").click();
        QTRY_COMPARE_WITH_TIMEOUT(pane.column("Now", "diffTable").filter("STL").size(), 3, ShownPane::patience);
        VERIFY_CONTAINS(pane.words("diffSummary"), "STL 0 -> 3");
        pane.choose("caseChooser", "N=1024 TILE=8");
        QTRY_VERIFY_WITH_TIMEOUT(!table.isVisible(), ShownPane::patience);
        VERIFY_CONTAINS(pane.chart(Tab::Difference).title, "the same");
    }

    void aGlimpseIsProvisional()
    {
        RunScript rows = script(1);
        const CaseResult finished = rows.row("k", {}, 0, 1e-3);
        rows.processes = 1;
        const CaseResult glimpse = rows.row("k", {}, 0, 2e-3);
        ShownPane pane;
        QSignalSpy shown(&pane, &ResultsPane::shown);
        pane.beginRun({});
        pane.addGlimpse(glimpse);
        QVERIFY(shown.wait(ShownPane::patience));
        QCOMPARE(pane.column("Status"), QStringList{"… provisional"});
        QVERIFY(pane.column("Time").at(0).startsWith("≈ 2.0"));
        VERIFY_CONTAINS(pane.words("headline"), "0 passed");
        pane.addRow(finished);
        pane.addGlimpse(glimpse);
        QVERIFY(shown.wait(ShownPane::patience));
        QCOMPARE(pane.column("Status"), QStringList{"✓ pass"});
        QVERIFY(pane.column("Time").at(0).startsWith("1.0"));
    }

    void countersJoinOnlyTheRowThatTheyDescribe()
    {
        using Kind = ProfiledRun::Kind;
        Run shown = script(2).regression();
        Run counted = explained(shown);
        const CaseResult fresh = rowOf(counted, slowed);
        const ProfiledRun joined = profiledWithin(shown, fresh, counted.comparison);
        QVERIFY(joined.kind == Kind::Amended && joined.run->id == shown.id && joined.remarks.isEmpty());
        Run amended = *joined.run;
        QCOMPARE(std::ranges::count_if(amended.results, [](const CaseResult& row) { return row.profile.has_value(); }), 1);
        QVERIFY(rowOf(amended, slowed).counterpart && rowOf(amended, slowed).code.listing == fresh.code.listing);

        const ProfiledRun crossed = profiledWithin(shown, fresh, ComparisonSummary{"other", true, {}});
        amended = *crossed.run;
        QVERIFY(rowOf(amended, slowed).profile && !rowOf(amended, slowed).counterpart && crossed.remarks.size() == 1);

        const std::vector<void (*)(CaseResult&)> changes{[](CaseResult& row) { row.code.hash = "another"; },
            [](CaseResult& row) { row.launch = "grid 1, block 1"; }, [](CaseResult& row) { row.inputs = {{"n", "1"}}; },
            [](CaseResult& row) { row.target = "elsewhere"; }};
        for (const auto change : changes) {
            CaseResult other = fresh;
            change(other);
            QCOMPARE(profiledWithin(shown, other).run->id, "fresh");
        }
        CaseResult broken = fresh;
        std::tie(broken.status, broken.error) = std::tuple(Status::Unreachable, "no route");
        const ProfiledRun failed = profiledWithin(shown, broken);
        QVERIFY(failed.kind == Kind::Failed && failed.run->id == shown.id && failed.remarks.at(0).contains("no route"));
    }

    void aRowChoosesOnlyAmongTheProjectsOwn()
    {
        const Sandbox box;
        const Sandbox elsewhere;
        for (const Sandbox* each : {&box, &elsewhere})
            each->write("k.cu", "__global__ void k(int n) {}");
        box.write("gpuci.yml",
            "benchmarks: [{name: b, source: k.cu, matrix: {N: [1, 2]}, args: {n: N}, variants: {x: {block: 1}, y: {block: 2}}}]");
        const Project project = Project::load(box.path("gpuci.yml"));
        const auto command = [&](const QString& benchmark, const QString& source, const Parameters& params) {
            CaseResult row;
            std::tie(row.benchmark, row.source, row.params, row.launch) = std::tuple(benchmark, source, params, "grid 1, block 1");
            RunOrder order;
            order.selection.config = box.path("gpuci.yml");
            order.profile(row, project);
            return commandOf(order);
        };
        VERIFY_CONTAINS(command("b", "k.cu", {{"N", "2"}, {"variant", "y"}, {"kernel", "k"}}) + '.',
            "profile b --processes 3 --param N=2 --param variant=y.");
        VERIFY_CONTAINS(command("k.cu:k", "k.cu", {}), "profile k.cu --kernel k ");
        QVERIFY_THROWS_EXCEPTION(InputError, command("k", elsewhere.path("k.cu"), {}));
        QVERIFY_THROWS_EXCEPTION(InputError, command("*", "", {}));
    }
};

QTEST_MAIN(InsightViewsTest)
#include "insight_views_test.moc"
