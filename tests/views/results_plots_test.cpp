// What each plot draws, and what the user can do with it.

#include "core/format/units.h"
#include "core/text/input_error.h"
#include "tests/views/shown_pane.h"
#include "views/plots/svg_plotter.h"
#include "views/plots/ticks.h"

#include <QClipboard>
#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>
#include <QSvgRenderer>
#include <QTemporaryDir>
#include <QToolTip>

using namespace gpuci;
using namespace gpuci::views;
using namespace gpuci::testing;
using Tab = ResultsPane::Tab;

namespace {

RunScript script(int gpus)
{
    RunScript script(gpus);
    script.samples = 40;
    return script;
}

void moveTo(const Plot& plot, const QPointF& pixel, Qt::MouseButtons held = {})
{
    QMouseEvent move(QEvent::MouseMove, pixel, canvasOf(plot)->mapToGlobal(pixel), Qt::NoButton, held, {});
    QCoreApplication::sendEvent(canvasOf(plot), &move);
}

void drag(const Plot& plot, const QPointF& from, const QPointF& to, Qt::KeyboardModifiers modifiers = {})
{
    QTest::mousePress(canvasOf(plot), Qt::LeftButton, modifiers, from.toPoint());
    moveTo(plot, (from + to) / 2, Qt::LeftButton);
    moveTo(plot, to, Qt::LeftButton);
    QTest::mouseRelease(canvasOf(plot), Qt::LeftButton, modifiers, to.toPoint());
}

void turnWheel(const Plot& plot, int notches)
{
    const QPointF middle = plot.frame().area.center();
    QWheelEvent wheel(middle, canvasOf(plot)->mapToGlobal(middle), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
    QCoreApplication::sendEvent(canvasOf(plot), &wheel);
}

const Trace& firstLine(const Chart& chart)
{
    return *std::ranges::find_if(chart.traces, [](const Trace& trace) { return trace.points.size() > 1; });
}

QStringList labelsOf(const Axis& axis, double pixels = 800)
{
    QStringList labels;
    for (const Tick& tick : ticksFor(axis, axis.range, Qt::Horizontal, pixels, QFontMetricsF(QFont())))
        labels << tick.label;
    return labels;
}

} // namespace

class ResultsPlotsTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_home;

private Q_SLOTS:
    void init()
    {
        qputenv("XDG_DATA_HOME", m_home.filePath(QTest::currentTestFunction()).toUtf8());
        applyTheme(Theme::Light);
    }

    void ticksScaleAndStayDistinct()
    {
        QVERIFY(labelsOf({.unit = "s", .range = {0, 900e-9}}).contains("400 ns"));
        QVERIFY(labelsOf({.unit = "ms", .range = {0, 9000}}).contains("4 s"));
        QVERIFY(labelsOf({.unit = "±%", .range = {-0.05, 0.05}}).contains("+2%"));
        const QStringList wide = labelsOf({.unit = "s", .range = {0.9e-9, 1.1}, .log = true}, 2000);
        QVERIFY(wide.contains("1 ns") && wide.contains("10 µs") && wide.contains("100 ms") && wide.contains("1 s"));
        QStringList close = labelsOf({.unit = "s", .range = {288.5001e-6, 288.5009e-6}});
        QVERIFY(close.contains("288.5004 µs"));
        QCOMPARE(close.removeDuplicates(), 0);
    }

    void distributionOverlaysGpusAndBaseline()
    {
        const Run run = script(2).regression();
        ShownPane pane;
        QVERIFY(pane.load(run));
        pane.choose("caseChooser", "saxpy N=67108864");
        pane.choose("gpuChooser", "gpu1");
        const stats::Distribution samples(run.results[3].metrics[0].processes);
        for (const QString form : {"Box", "Violin", "Cumulative", "Histogram"}) {
            pane.choose("Form", form);
            const QStringList words = wordsOf(pane.chart(Tab::Distribution));
            QCOMPARE(words.filter("gpu").size(), 2);
            QVERIFY(words.contains("baseline"));
            QVERIFY(words.join('\n').contains("median " + formatValue(samples.quantile(0.5), "s")));
            QVERIFY(words.contains("p99 " + formatValue(samples.quantile(0.99), "s")));
        }
        QVERIFY(pane.chart(Tab::Distribution).x.pieces.empty());
        pane.choose("Axis", "Log");
        QVERIFY(pane.plot(Tab::Distribution).frame().logX);
        QVERIFY(pane.plot(Tab::Distribution).frame().x.holds(samples.quantile(0.5)));
        pane.toggle("All GPUs");
        pane.toggle("Baseline");
        QCOMPARE(pane.chart(Tab::Distribution).legend.size(), 1U);
    }

    void distantGpusKeepTheirShapes()
    {
        RunScript rows = script(2);
        Run run;
        run.results = {rows.row("a", {}, 0, 1e-3), rows.row("a", {}, 1, 1e-1)};
        ShownPane pane;
        QVERIFY(pane.load(run));
        const Axis axis = pane.chart(Tab::Distribution).x;
        QCOMPARE(axis.pieces.size(), 2U);
        QVERIFY(labelsOf(axis).contains("1.00 ms") && labelsOf(axis).contains("130 ms"));
        pane.choose("Axis", "Linear");
        QVERIFY(pane.chart(Tab::Distribution).x.range.holds(0.05));
    }

    void samplesKeepTheirOrderAndShowTheClock()
    {
        Run run = script(1).regression();
        run.results[2].metrics[0].processes[1][7] = 1;
        ShownPane pane;
        QVERIFY(pane.load(run));
        pane.choose("caseChooser", run.results[2].label());
        const Plot& plot = pane.plot(Tab::Samples);
        const double sample = run.results[2].metrics[0].processes[1][2];
        QCOMPARE(firstLine(plot.chart()).points[42], QPointF(43, sample));
        QVERIFY(wordsOf(plot.chart()).contains("process 4, throttled"));
        QVERIFY(plot.chart().lower->range.holds(1755));
        QVERIFY(plot.chart().caption.startsWith("1 far outlier"));

        moveTo(plot, plot.frame().pixel({43, sample}));
        QVERIFY2(QToolTip::text().contains(formatValue(sample, "s") + "\nSample 3 of process 2"), qPrintable(QToolTip::text()));
        pane.toggle("Far outliers");
        QVERIFY(plot.frame().y.holds(1));
    }

    void regressionsShowIntervalBandAndCause()
    {
        ShownPane pane;
        QVERIFY(pane.load(script(2).regression()));
        const Plot& plot = pane.plot(Tab::Regressions);
        QVERIFY(plot.chart().lanes.front().note.startsWith("✕ slower +8"));
        QCOMPARE(plot.chart().patches.front().x, (Extent{-0.02, 0.02}));
        const Extent interval = std::ranges::find_if(plot.chart().rules, &Rule::capped)->x;
        QVERIFY(interval.low > 0.07 && interval.high < 0.095 && interval.width() > 0);
        QCOMPARE(pane.column("What differs", "causeTable"), (QStringList{"registers", "spills", "machine code"}));
        QCOMPARE(pane.column("Now", "causeTable").first(), "72");
        QCOMPARE(pane.words("removed"), "1 only in the baseline: stencil on gpu1");

        turnWheel(plot, -1);
        QVERIFY(plot.chart().caption.startsWith("4 to "));
        pane.choose("caseChooser", "softmax");
        QVERIFY(std::ranges::find_if(plot.chart().lanes, &Lane::selected)->label == "softmax");
        pane.resize(980, 800);
        pane.toggle("Hide unchanged");
        QTRY_COMPARE(plot.chart().lanes.size(), 9U);
    }

    void sweepDrawsLinesAndAHeatMap()
    {
        const Run run = script(2).kernels();
        ShownPane pane;
        QVERIFY(pane.load(run));
        const Plot& plot = pane.plot(Tab::Sweep);
        QCOMPARE(wordsOf(plot.chart()), (QStringList{"gpu1", "gpu2"}));
        QVERIFY(plot.frame().logX);
        QCOMPARE(firstLine(plot.chart()).points[1], QPointF(1 << 22, run.results[1].metrics[0].value()));
        pane.choose("Value to plot", "Bandwidth");
        const QPointF last = firstLine(plot.chart()).points.back();
        QCOMPARE(last.y(), 12.0 * (1 << 26) / run.results[3].metrics[0].value() / 1e9);
        clickAt(plot, last);
        QCOMPARE(pane.child<QComboBox>("caseChooser").currentText(), "saxpy N=67108864");

        pane.choose("caseChooser", "cublas N=1024");
        pane.choose("Value to plot", "Relative");
        QCOMPARE(wordsOf(plot.chart()), (QStringList{"cublas", "tiled TILE=8", "tiled TILE=16", "tiled TILE=32"}));
        QCOMPARE(plot.chart().traces.back().points[0].y(), run.results[4].metrics[0].value() / run.results[7].metrics[0].value());

        pane.choose("Second parameter, for a heat map", "TILE");
        QCOMPARE(plot.chart().title, "sgemm variant=tiled on gpu1");
        QCOMPARE(plot.chart().patches.size(), 12U);
        clickAt(plot, {3, 0});
        QCOMPARE(pane.child<QComboBox>("caseChooser").currentText(), "sgemm variant=tiled N=4096 TILE=8");
    }

    void historyMarksShiftsOpensAndCompares()
    {
        RunScript rows = script(1);
        const QStringList ids = rows.record(12);
        ShownPane pane;
        QSignalSpy opened(&pane, &ResultsPane::openRunRequested);
        QSignalSpy compared(&pane, &ResultsPane::compareRunsRequested);
        pane.setProject(scriptedProject);
        const Plot& plot = pane.plot(Tab::History);
        QTRY_COMPARE_WITH_TIMEOUT(plot.chart().title, "No run is open", ShownPane::patience);
        QVERIFY(pane.load(History().load(ids.last(), scriptedProject)));
        QTRY_VERIFY_WITH_TIMEOUT(!plot.chart().empty, ShownPane::patience);
        QCOMPARE(plot.chart().labels.size(), 1U);
        QCOMPARE(plot.chart().labels[0].at.x(), 7.5);
        QVERIFY(plot.chart().labels[0].text.contains("worse at " + History().load(ids[8], scriptedProject).commit.hash.left(7)));

        const std::vector<QPointF> points = firstLine(plot.chart()).points;
        clickAt(plot, points[4]);
        QCOMPARE(opened, (QList<QVariantList>{{ids[4]}}));
        clickAt(plot, points[9], Qt::ControlModifier);
        QVERIFY(!pane.child<QPushButton>("compareMarked").isEnabled());
        clickAt(plot, points[1], Qt::ControlModifier);
        pane.child<QPushButton>("compareMarked").click();
        QCOMPARE(compared, (QList<QVariantList>{{QStringList{ids[9], ids[1]}}}));
        QCOMPARE(opened.size(), 1);
    }

    void aDamagedHistoryIsExplained()
    {
        QDir().mkpath(QFileInfo(History::defaultPath()).path());
        writeFile(History::defaultPath(), QByteArray(4096, 'x'));
        ShownPane pane;
        pane.setProject(scriptedProject);
        QTRY_VERIFY_WITH_TIMEOUT(pane.chart(Tab::History).caption.contains("history.sqlite"), ShownPane::patience);
    }

    void zoomPanAndReset()
    {
        const Run run = script(1).kernels();
        ShownPane pane;
        QVERIFY(pane.load(run));
        const Plot& plot = pane.plot(Tab::Samples);
        const Frame whole = plot.frame();
        const QPointF middle = whole.area.center();
        turnWheel(plot, 3);
        const Extent zoomed = plot.frame().x;
        QVERIFY(zoomed.width() < 0.8 * whole.x.width());
        drag(plot, middle, middle - QPointF(100, 0));
        const Extent panned = plot.frame().x;
        QVERIFY(panned.low > zoomed.low + 1);
        QCOMPARE(panned.width(), zoomed.width());
        QVERIFY(pane.load(run));
        QCOMPARE(plot.frame().x, panned);

        pane.plotActions()[0]->trigger();
        QCOMPARE(plot.frame().x, whole.x);
        QCOMPARE(plot.frame().y, whole.y);
        drag(plot, middle, middle + QPointF(whole.area.width() / 4, 40), Qt::ShiftModifier);
        QVERIFY(std::abs(plot.frame().x.width() - (whole.x.width() / 4)) < 1);
        QTest::keyClick(canvasOf(plot), Qt::Key_Home);
        QTest::keyClick(canvasOf(plot), Qt::Key_Plus);
        QCOMPARE(plot.frame().x.width(), 0.8 * whole.x.width());
        pane.choose("caseChooser", "cublas N=512");
        QCOMPARE(plot.frame().x, whole.x);
    }

    void plotsAreCopiedAndSaved()
    {
        ShownPane pane;
        QVERIFY_THROWS_EXCEPTION(InputError, pane.savePlot(m_home.filePath("none.png")));
        QVERIFY(pane.load(script(2).regression()));
        for (const Tab tab : {Tab::Overview, Tab::Distribution, Tab::Samples, Tab::Regressions, Tab::Sweep}) {
            const Plot& plot = pane.plot(tab);
            const QString path = m_home.filePath("my plöt.");
            for (const QString ending : {"PNG", "svg", "pdf"})
                pane.savePlot(path + ending);
            pane.plotActions()[1]->trigger();
            QCOMPARE(QImage(path + "PNG").size(), plot.size() * 2);
            QCOMPARE(QGuiApplication::clipboard()->image().size(), plot.size() * 2);
            QCOMPARE(QSvgRenderer(path + "svg").defaultSize(), plot.size());
            QVERIFY(readInputFile(path + "svg", 1).contains(plot.chart().title.toUtf8() + "</text>"));
            QVERIFY(readInputFile(path + "pdf", 1).startsWith("%PDF"));
        }
        QVERIFY_THROWS_EXCEPTION(InputError, pane.savePlot(m_home.filePath("plot.gif")));
        QVERIFY_THROWS_EXCEPTION(InputError, pane.savePlot(m_home.filePath("my plöt.svg/plot.png")));
    }

    void reportsGetCompactSvg()
    {
        RunScript rows = script(2);
        rows.suffix = "<script>&\x01";
        const Run run = rows.regression();
        const auto rowsWhere = [&](auto&& holds) {
            std::vector<const CaseResult*> found;
            for (const CaseResult& row : run.results)
                if (holds(row))
                    found.push_back(&row);
            return found;
        };
        const auto oneCase = rowsWhere([&](const CaseResult& row) { return row.label() == run.results[3].label(); });
        const auto saxpy = rowsWhere([](const CaseResult& row) { return row.benchmark.startsWith("saxpy"); });
        SvgPlotter plotter;
        using Kind = Plotter::Kind;
        for (const auto& [kind, shown] : {std::pair(Kind::Distribution, oneCase), {Kind::Changes, saxpy}, {Kind::Sweep, saxpy}}) {
            for (const Plotter::Shade shade : {Plotter::Shade::Light, Plotter::Shade::Dark}) {
                const QString svg = plotter.svg(kind, run, shown, shade);
                QVERIFY(svg.startsWith("<svg ") && svg.contains("viewBox") && svg.contains("saxpy&lt;script&gt;&amp;"));
                QVERIFY(!svg.contains("<script") && !svg.contains(" id=") && !svg.contains("href"));
                QCOMPARE(svg.count(QRegularExpression("<text [^>]*fill-opacity=.1")), svg.count("<text "));
                QVERIFY2(svg.size() < 25000, qPrintable(QString::number(svg.size())));
                QSvgRenderer renderer(svg.toUtf8());
                QVERIFY(renderer.isValid());
                QImage picture(renderer.defaultSize(), QImage::Format_RGB32);
                QPainter painter(&picture);
                renderer.render(&painter);
                QCOMPARE(picture.pixelColor(2, 2), (shade == Plotter::Shade::Dark ? darkPalette() : lightPalette()).color(QPalette::Base));
            }
        }
        QCOMPARE(plotter.svg(Kind::Sweep, run, oneCase, Plotter::Shade::Light), QString());
        QCOMPARE(plotter.svg(Kind::Distribution, run, {}, Plotter::Shade::Light), QString());
    }
};

QTEST_MAIN(ResultsPlotsTest)
#include "results_plots_test.moc"
