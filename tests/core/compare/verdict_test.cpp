#include "core/compare/calibration.h"
#include "core/compare/quality.h"
#include "core/compare/ranking.h"
#include "core/engine/scheduler.h"
#include "core/stats/change_points.h"
#include "core/summary/level_shifts.h"
#include "tests/core/compare/scripted_rows.h"
#include "tests/support/sandbox.h"

#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

using Rows = std::vector<CaseResult>;

bool near(double value, double expected, double tolerance = 1e-9)
{
    return std::abs(value - expected) <= tolerance;
}

Comparison comparisonOf(const CaseResult& row)
{
    return row.metrics.front().comparison.value_or(Comparison());
}

Comparison judge(const CaseResult& before, const CaseResult& after, const Judging& judging = {})
{
    Rows rows{after};
    compare({before}, rows, judging);
    return comparisonOf(rows.front());
}

Comparison judge(const Samples& before, const Samples& after, const Judging& judging = {})
{
    return judge(scriptedRow("k", before), scriptedRow("k", after), judging);
}

double changeOf(const Comparison& comparison)
{
    return comparison.change.value_or(Estimate{std::nan("")}).value;
}

QString fieldsOf(const Comparison& comparison)
{
    QStringList fields;
    for (const auto& [field, before, after] : comparison.differences)
        fields << field + ' ' + before + '>' + after;
    return fields.join(", ");
}

QString placesOf(const std::vector<Rank>& ranks)
{
    QStringList places;
    for (const Rank& rank : ranks)
        places << QString::number(rank.place) + (rank.tied ? "=" : "");
    return places.join(' ');
}

CaseResult variant(const QString& name, const Samples& processes)
{
    CaseResult row = scriptedRow("gemm", processes);
    row.params = {{"variant", name}};
    row.relativeTo = "a";
    return row;
}

Series seriesOf(const Samples& values)
{
    Series series{scriptedRow("k", {}), "s", {}};
    for (const double value : values) {
        const auto run = std::make_shared<RunSummary>();
        run->commit.hash = "c" + QString::number(series.points.size());
        series.points.push_back({run, value, "driver 570"});
    }
    return series;
}

} // namespace

class VerdictTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// SciPy 1.10.1: tvar, ttest_ind(equal_var=False), ttest_rel, sem, t.ppf and trim_mean.
    void statisticsAgreeWithSciPy()
    {
        const Samples a{10.02, 9.97, 10.11, 9.94, 10.05};
        const Samples b{10.31, 10.18, 10.52, 10.25, 10.29};
        const Samples c{10.31, 10.18, 10.52, 10.25, 10.29, 10.6, 10.1};
        QVERIFY(near(stats::variance(c), 0.03204761904761904));
        const stats::Change welch = stats::independentChange(a, c);
        QVERIFY(near(welch.p, 0.0033322786673402015));
        QVERIFY(near(welch.degrees, 8.108282852649667));
        QVERIFY(near(welch.estimate, 0.030288338134215387));
        QVERIFY(near(welch.error, 0.0074211607128215045));
        QVERIFY(near(stats::pairedChange(a, b).p, 0.0010571851851852191));
        QVERIFY(near(stats::pairedChange(a, b).error, 0.0033859527685485414));
        QVERIFY(near(stats::tQuantile(0.975, 4), 2.7764451051977987, 1e-7));
        QVERIFY(near(stats::tQuantile(0.95, 7.3), 1.8829300179371542, 1e-7));
        QVERIFY(near(stats::tQuantile(0.99999, 2), 223.60344382868993, 1e-4));
        Metric metric;
        metric.processes = {{3, 9, 4, 100, 5, 1, 7, 8}};
        QCOMPARE(metric.value(), 6.0);
    }

    void holmStepsDown()
    {
        QVERIFY(std::ranges::equal(
            stats::holm(Samples{0.01, 0.04, 0.03, 0.005}), Samples{0.03, 0.06, 0.06, 0.02}, [](double a, double b) { return near(a, b); }));
        QVERIFY(rc::check("Holm lies between no correction and Bonferroni's", [](const std::vector<quint16>& raw) {
            Samples p;
            for (const quint16 each : raw)
                p.push_back(std::pow(each / 65535.0, 4));
            const Samples adjusted = stats::holm(p);
            for (size_t i = 0; i < p.size(); ++i)
                RC_ASSERT(p[i] <= adjusted[i] && adjusted[i] <= std::min(1.0, p[i] * static_cast<double>(p.size())));
        }));
    }

    void verdictsKeepTheirLaws()
    {
        QVERIFY(rc::check("whatever the samples", [](unsigned seed, bool paired, qint8 shift, quint8 spread) {
            Noise noise(seed);
            const size_t count = 2 + (seed % 9);
            const Samples a = noise.around(1, spread / 1e4, count);
            const Samples b = noise.around(1 + (shift / 1e3), spread / 1e4, count);
            const Judging judging{.paired = paired};
            const Comparison found = judge(a, b, judging);
            const Estimate change = found.change.value_or(Estimate());
            RC_ASSERT(change.low.value_or(1) < change.value && change.value < change.high.value_or(-1));
            RC_ASSERT((found.verdict != Verdict::Slower || change.value > 0.02));
            RC_ASSERT((found.verdict != Verdict::Same || std::abs(change.value) < 0.02));
            RC_ASSERT((found.verdict != Verdict::Slower || judge(b, a, judging).verdict != Verdict::Slower));
            RC_ASSERT(((found.verdict == Verdict::Inconclusive) != found.reason.isEmpty()));

            CaseResult inMicroseconds = scriptedRow("k", b);
            inMicroseconds.metrics[0].unit = "us";
            for (Samples& samples : inMicroseconds.metrics[0].processes)
                samples[0] *= 1e6;
            RC_ASSERT(near(changeOf(judge(scriptedRow("k", a), inMicroseconds, judging)), change.value));
        }));
    }

    void noiseBetweenProcessesRaisesNoAlarm()
    {
        Noise noise(1);
        const auto alarms = [&](int reports, double planted, double threshold) {
            int found = 0;
            for (int report = 0; report < reports; ++report) {
                Rows before;
                Rows after;
                for (int i = 0; i < 60; ++i) {
                    before.push_back(scriptedRow(QString::number(i), noise.around(1, 0.005)));
                    after.push_back(scriptedRow(QString::number(i), noise.around(i == 0 ? 1 + planted : 1, 0.005)));
                }
                compare(before, after, {threshold});
                const auto slower = [](const CaseResult& row) { return comparisonOf(row).verdict == Verdict::Slower; };
                found += (planted > 0 ? slower(after[0]) : std::ranges::any_of(after, slower)) ? 1 : 0;
            }
            return found;
        };
        QCOMPARE_LE(alarms(1000, 0, 0.02), 10);
        QCOMPARE_LE(alarms(500, 0, 0.001), 5); // where only the correction protects
        QCOMPARE_GE(alarms(200, 0.05, 0.02), 190);
    }

    void oneProcessProvesNothing()
    {
        Noise noise(2);
        CaseResult before = scriptedRow("k", {});
        CaseResult after = before;
        before.metrics[0].processes = {noise.around(1, 0.001, 100'000)};
        after.metrics[0].processes = {noise.around(2, 0.001, 100'000)};
        const Comparison found = judge(before, after);
        QCOMPARE(found.verdict, Verdict::Inconclusive);
        VERIFY_CONTAINS(found.reason, "--processes 5");
    }

    void noiseSaysWhatItWouldTake()
    {
        const Rows before{scriptedRow("k", {1, 1.03, 0.97, 1.01, 0.99})};
        const Rows after{scriptedRow("k", {1.02, 0.98, 1, 1.04, 0.97})};
        VERIFY_CONTAINS(judge(before[0], after[0]).reason, "would decide it");
        QVERIFY(moreProcessesCouldDecide(before, after, {}, 1));
        QVERIFY(!moreProcessesCouldDecide(before, {scriptedRow("k", steady(2))}, {}, 1));
    }

    void aSlowTailIsARegression()
    {
        Noise noise(3);
        const auto row = [&](size_t samples, size_t every) {
            CaseResult made = scriptedRow("k", {});
            for (size_t process = 0; process < 5; ++process) {
                Samples& runs = made.metrics[0].processes.emplace_back(noise.around(1e-3, 0.002, samples));
                for (size_t i = 0; every > 0 && i < samples; ++i)
                    runs[i] *= ((process * samples) + i) % every == 0 ? 5 : 1;
            }
            return made;
        };
        const Comparison found = judge(row(40, 0), row(40, 8), {.paired = true});
        QCOMPARE(found.verdict, Verdict::Slower);
        QVERIFY(near(changeOf(found), 0, 0.005) && near(found.judgedChange()->value, 0.5, 0.005));
        VERIFY_CONTAINS(found.reason, "the tail moved");
        VERIFY_CONTAINS(found.reason, "to 5.0");
        QCOMPARE(judge(row(40, 8), row(40, 0)).verdict, Verdict::Faster);
        QCOMPARE(judge(row(40, 8), row(40, 8)).verdict, Verdict::Same);
        // Three processes of five meet a slow run, and then only one.
        QCOMPARE(judge(row(12, 0), row(12, 20)).verdict, Verdict::Inconclusive);
        QVERIFY(moreProcessesCouldDecide({row(8, 0)}, {row(8, 20)}, {}, 1));
        QCOMPARE(judge(row(12, 0), row(12, 100)).verdict, Verdict::Same);
    }

    void aTimeOfZeroIsNotJudged()
    {
        QCOMPARE(judge(steady(1), steady(0)).verdict, Verdict::NotComparable);
        QCOMPARE(judge(steady(1), steady(-1)).verdict, Verdict::NotComparable);
    }

    void aWarmingChipFavoursNeitherSide()
    {
        for (unsigned seed = 0; seed < 100; ++seed) {
            Noise noise(seed);
            const size_t pairs = size_t{5} << (seed % 3);
            std::array<Samples, 2> sides;
            double turn = 0;
            for (const bool baselineFirst : alternation(pairs, noise.random))
                for (const bool baseline : {baselineFirst, !baselineFirst})
                    sides[baseline ? 0 : 1].push_back(noise.around(1 + (0.05 * turn++ / static_cast<double>(pairs)), 0.0005, 1)[0]);
            const Comparison found = judge(sides[0], sides[1], {.paired = true});
            QCOMPARE_LT(std::abs(changeOf(found)), 0.005);
            QCOMPARE(found.verdict, Verdict::Same);
            QCOMPARE(judge(sides[1], sides[0], {.paired = true}).verdict, Verdict::Same);
            VERIFY_CONTAINS(qualityWarnings(scriptedRow("k", sides[0])).join(' '), "drift");
        }
    }

    void aMixOfTwoModesIsNoRegression()
    {
        const auto mix = [](int slow, int count) {
            Samples values;
            for (int i = 0; i < count; ++i)
                values.push_back((i < slow ? 85e-3 : 40e-3) * (1 + (i % 3 * 0.001)));
            return values;
        };
        VERIFY_CONTAINS(qualityWarnings(scriptedRow("k", mix(2, 5))).join(' '), "two modes");
        QVERIFY(qualityWarnings(scriptedRow("k", steady(1))).isEmpty());
        const Comparison found = judge(mix(2, 20), mix(18, 20));
        QCOMPARE(found.verdict, Verdict::Inconclusive);
        VERIFY_CONTAINS(found.reason, "two modes");
    }

    void aDisturbedRowIsNoRegression()
    {
        CaseResult after = scriptedRow("k", steady(2));
        after.conditions.emplace_back().throttling = QStringList{"power"};
        VERIFY_CONTAINS(qualityWarnings(after).join(' '), "throttled by power");
        after.conditions[0].foreignProcesses = 1;
        VERIFY_CONTAINS(judge(scriptedRow("k", steady(1)), after).reason, "other processes");
    }

    void slowerMeansWorse()
    {
        CaseResult before = scriptedRow("k", steady(100));
        CaseResult after = scriptedRow("k", steady(90));
        QCOMPARE(judge(before, after).verdict, Verdict::Faster);
        before.metrics[0].better = after.metrics[0].better = Better::Higher;
        QCOMPARE(judge(before, after).verdict, Verdict::Slower);
        after.threshold = 0.15;
        QCOMPARE(judge(before, after).verdict, Verdict::Same);
        QCOMPARE(judge(before, after, {0.05}).verdict, Verdict::Slower);
    }

    void aCardKeepsItsBaselineUnderAnyName()
    {
        Rows before{scriptedRow("k", steady(1)), scriptedRow("k", steady(2))};
        before[0].device.uuid = "GPU-a";
        before[1].device.uuid = "GPU-b";
        before[1].target = "other";
        Rows after = before;
        std::swap(after[0].target, after[1].target);
        QVERIFY(compare(before, after, {}).removed.empty());
        QCOMPARE(comparisonOf(after[0]).verdict, Verdict::Same);
        QCOMPARE(comparisonOf(after[1]).verdict, Verdict::Same);
    }

    void causesAreNamedAndFailNothing()
    {
        CaseResult before = scriptedRow("k", steady(1));
        CaseResult after = before;
        const auto describe = [](CaseResult& row, int number) {
            row.code.registers = row.code.spillBytes = row.code.sharedBytes = row.device.powerLimitWatts = number;
            row.device.uuid = row.device.driver = row.device.compiler = QString::number(number);
        };
        describe(before, 1);
        describe(after, 2);
        QCOMPARE(judge(before, after).verdict, Verdict::Same);
        QCOMPARE(fieldsOf(judge(before, after)),
            "registers 1>2, spills 1 B>2 B, shared memory 1 B>2 B, card 1>2, power limit 1 W>2 W, driver 1>2, compiler 1>2");
    }

    void unlikeThingsAreNotCompared()
    {
        CaseResult before = scriptedRow("k", steady(990));
        before.metrics[0].unit = "µs";
        before.inputs = {{"x", "float[1024] random"}};
        before.timer = "cupti";
        before.cache = "cold";
        before.device.multiprocessors = 132;
        CaseResult after = before;
        after.metrics = scriptedRow("k", steady(1.01)).metrics;
        after.metrics[0].unit = "ms";
        QVERIFY(near(changeOf(judge(before, after)), 0.0202, 1e-4));

        const std::map<QString, std::function<void(CaseResult&)>> edits{
            {"float[2048]", [](CaseResult& row) { row.inputs[0].value = "float[2048] random"; }},
            {"index", [](CaseResult& row) { row.inputs[0].value = "float[1024] index"; }},
            {"timer", [](CaseResult& row) { row.timer = "events"; }}, {"cache", [](CaseResult& row) { row.cache = "warm"; }},
            {"A100", [](CaseResult& row) { row.device.name = "NVIDIA A100"; }},
            {"multiprocessors", [](CaseResult& row) { row.device.multiprocessors = 16; }},
            {"unit", [](CaseResult& row) { row.metrics[0].unit = "tok/s"; }}};
        for (const auto& [named, edit] : edits) {
            CaseResult changed = after;
            edit(changed);
            QCOMPARE(judge(before, changed).verdict, Verdict::NotComparable);
            VERIFY_CONTAINS(judge(before, changed).reason, named);
        }
    }

    void equalVariantsTie()
    {
        Rows rows{variant("a", steady(2)), variant("b", steady(1)), variant("c", steady(1.0005)), variant("d", steady(3))};
        QCOMPARE(placesOf(rankRivals(rows)), "3 1= 1= 4");
        addRelatives(rows);
        QVERIFY(near(rows[1].metrics[0].relative.value_or(Estimate()).value, 0.5));

        Noise noise(4);
        int crowned = 0;
        for (int sweep = 0; sweep < 200; ++sweep) {
            for (CaseResult& row : rows)
                row = variant(row.params[0].value, noise.around(1, 0.01));
            crowned += placesOf(rankRivals(rows)).split(' ').contains("1") ? 1 : 0;
        }
        QCOMPARE_LE(crowned, 10);
    }

    void onlyRowsShownToBeCloseTie()
    {
        const auto places = [](const std::vector<Samples>& all) {
            Rows rows;
            for (const Samples& processes : all)
                rows.push_back(scriptedRow("k", processes));
            return placesOf(rankDevices(rows));
        };
        const Samples noisy{0.7, 1.5, 1.1};
        QCOMPARE(places({{1}, {10}}), "0 0");
        QCOMPARE(places({{1}, {1}}), "0 0");
        QCOMPARE(places({steady(1), noisy, steady(5)}), "0 0 3");
        QCOMPARE(places({steady(1), steady(1.001), noisy}), "1= 1= 0");
        QCOMPARE(places({steady(0.01), steady(1), Samples{1.05, 1, 1.1, 0.95, 1}}), "1 0 0");
        QCOMPARE(places({steady(1), steady(2), Samples{0.5, 9}}), "0 0 0");

        QVERIFY(isTie({1.001, 0.995, 1.007}));
        QVERIFY(!isTie({1.2, 0.7, 1.7}) && !isTie({1.01, 1.005, 1.015}) && !isTie({1}));
    }

    void ranksConvertUnits()
    {
        Rows rows{scriptedRow("k", steady(2)), scriptedRow("k", steady(900))};
        rows[1].metrics[0].unit = "ms";
        QCOMPARE(placesOf(rankDevices(rows)), "2 1");
        rows[1].metrics[0].unit = "GB";
        QCOMPARE(placesOf(rankDevices(rows)), "0 0");
    }

    void devicesAreRanked()
    {
        const Rows rows{scriptedRow("k", steady(2)), scriptedRow("k", steady(1)), scriptedRow("k", steady(2)), scriptedRow("j", steady(1))};
        QCOMPARE(placesOf(rankDevices(rows)), "2= 1 2= 0");
    }

    void aLevelShiftNamesItsCause()
    {
        Noise noise(5);
        Samples values = noise.around(1, 0.003, 60);
        values[10] = 3; // one wild run is no level
        for (size_t i = 20; i < values.size(); ++i)
            values[i] *= i < 40 ? 1.05 : 0.9;
        Series series = seriesOf(values);
        for (size_t i = 40; i < values.size(); ++i)
            series.points[i].toolchain = "driver 580";
        const std::vector<LevelShift> shifts = levelShifts(series);
        QCOMPARE(shifts.size(), 2U);
        VERIFY_CONTAINS(shifts[0].cause, "commit c20");
        QVERIFY(near(shifts[0].after / shifts[0].before, 1.05, 0.005));
        VERIFY_CONTAINS(shifts[1].cause, "from driver 570 to driver 580");
    }

    void noiseMakesFewLevelShifts()
    {
        Noise noise(6);
        for (const size_t length : {8U, 30U, 200U}) {
            int marked = 0;
            for (int trial = 0; trial < 200; ++trial)
                marked += stats::changePoints(noise.around(1, 0.02, length), 0.005).empty() ? 0 : 1;
            QCOMPARE_LE(marked, 10);
        }
    }

    void smallStepsAddUpToCreep()
    {
        Samples values{1};
        for (int step = 0; step < 20; ++step) {
            QCOMPARE(judge(steady(values.back()), steady(values.back() * 1.01)).verdict, Verdict::Same);
            values.push_back(values.back() * 1.01);
        }
        QVERIFY(near(creep(seriesOf(values), {scriptedRow("k", steady(1))}).value_or(0), 0.21, 0.01));
        QVERIFY(!creep(seriesOf(values), {scriptedRow("k", steady(values.back()))}));
    }

    void calibrationTellsWhatCanBeSeen()
    {
        Noise noise(7);
        const Judging judging{0.001, true};
        const Rows before{scriptedRow("k", noise.around(1, 0.004, 200))};
        const Rows after{scriptedRow("k", noise.around(1, 0.004, 200))};
        const Calibration found = calibrate(before, after, 5, judging).at(0);
        QCOMPARE(found.comparisons, 40);
        QCOMPARE_LE(found.falseAlarms, 2);
        QVERIFY(near(found.spread, 0.004, 0.0005));
        int caught = 0;
        for (int trial = 0; trial < 200; ++trial)
            if (judge(noise.around(1, 0.004), noise.around(1 + found.smallestChange, 0.004), judging).verdict == Verdict::Slower)
                ++caught;
        QCOMPARE_GE(caught, 150);
    }
};

QTEST_GUILESS_MAIN(VerdictTest)
#include "verdict_test.moc"
