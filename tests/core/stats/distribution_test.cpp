#include "core/stats/distribution.h"

#include <QTest>
#include <numeric>
#include <rapidcheck.h>

using namespace gpuci::stats;

namespace {

Distribution of(const std::vector<double>& values)
{
    return Distribution(std::span(&values, 1));
}

/// Whole steps of a 32 ns timer.
std::vector<double> someTimes()
{
    std::vector<double> times;
    for (const int steps : *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(100, *rc::gen::inRange(101, 100000)))))
        times.push_back(steps * 32e-9);
    return times;
}

} // namespace

class DistributionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void quantilesInterpolate()
    {
        const Distribution values(std::vector<std::vector<double>>{{40, 10, std::nan("")}, {30, HUGE_VAL, 20}});
        QCOMPARE(values.count(), 4U);
        QCOMPARE(values.quantile(0), 10);
        QCOMPARE(values.quantile(0.5), 25);
        QCOMPARE(values.quantile(0.95), 38.5);
        QCOMPARE(values.quantile(1), 40);
    }

    void noSamplesGiveNothing()
    {
        const Distribution none = of({});
        QVERIFY(std::isnan(none.quantile(0.5)));
        QVERIFY(none.bulk().empty());
        QVERIFY(none.whiskers().empty());
        QCOMPARE(none.histogram({0, 1, 2}), (std::vector<double>{0, 0}));
    }

    void bulkDropsAnOutlierButKeepsASecondMode()
    {
        std::vector<double> values(1000);
        std::iota(values.begin(), values.end(), 10000);
        values.push_back(1e6);
        QCOMPARE(of(values).bulk(), (Extent{10000, 10999}));
        values.insert(values.end(), 50, 20000);
        QCOMPARE(of(values).bulk(), (Extent{10000, 20000}));
        QCOMPARE(of(values).whiskers(), (Extent{10000, 10999}));
    }

    void timerStepsDrawNoComb()
    {
        std::vector<double> values;
        values.reserve(5000);
        for (int i = 0; i < 5000; ++i)
            values.push_back(static_cast<float>((200 + (i % 10)) * 32e-6) * 1e-3); // milliseconds in single precision, as CUDA gives them
        const Distribution times = of(values);
        const std::vector<double> shares = times.histogram(times.binsFor(times.bulk(), 140));
        QCOMPARE(shares, std::vector<double>(10, 0.1));
    }

    void binsHoldEverySampleOnce()
    {
        QVERIFY(rc::check([] {
            const Distribution times = of(someTimes());
            const Bins bins = times.binsFor(Extent{times.quantile(0), times.quantile(1)}.padded(0.01), 60);
            const std::vector<double> shares = times.histogram(bins);
            RC_ASSERT(bins.count <= 62U);
            RC_ASSERT(std::abs(std::accumulate(shares.begin(), shares.end(), 0.0) - 1) < 1e-9);
        }));
    }

    void quantilesRiseAndLieInTheBulk()
    {
        QVERIFY(rc::check([] {
            const Distribution times = of(someTimes());
            const double share = *rc::gen::inRange(1, 99) / 100.0;
            RC_ASSERT(times.quantile(share) <= times.quantile(share + 0.01));
            RC_ASSERT(times.bulk().holds(times.quantile(share)));
        }));
    }

    void densityShowsBothModes()
    {
        std::vector<double> values;
        values.reserve(1000);
        for (int i = 0; i < 1000; ++i)
            values.push_back((i < 800 ? 20 : 80) + (i * 1e-4));
        const std::vector<double> heights = of(values).density({0, 1, 100});
        QCOMPARE(heights[20], 1);
        QVERIFY(std::abs(heights[80] - 0.25) < 0.01);
        QVERIFY(heights[50] < 0.001);
    }

    void onlyWideGapsSplitAnAxis()
    {
        QCOMPARE(clusters({{100, 101}, {10, 11}, {10.5, 12}}), (std::vector<Extent>{{10, 12}, {100, 101}}));
        QCOMPARE(clusters({{0, 1}, {3, 4}}), (std::vector<Extent>{{0, 4}}));
        QVERIFY(clusters({Extent()}).empty());
    }

    void marginIsStudents()
    {
        // Five values of variance 2.5, and t = 2.7764 at four degrees of freedom.
        QVERIFY(std::abs(meanMargin(std::vector<double>{1, 2, 3, 4, 5}) - (2.7764 * std::sqrt(0.5))) < 1e-4);
    }
};

QTEST_GUILESS_MAIN(DistributionTest)
#include "distribution_test.moc"
