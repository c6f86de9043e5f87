// tests/data/h200-tools holds what Nsight Compute printed on an H200 for kernels of tests/bench/planted, cut to the columns that are
// read. lines.elf has the line table of their cubin.

#include "core/analysis/hot_lines.h"
#include "core/kernels/profiling/counters.h"
#include "core/report/profile_details.h"
#include "core/text/input_error.h"
#include "remote/text.h"
#include "tests/support/sandbox.h"

#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

QByteArray recorded(const QString& name)
{
    return readInputFile(GPUCI_SOURCE_DIR "/tests/data/h200-tools/" + name, 1);
}

Profile profileOf(const QString& kernel, const QByteArray& report = recorded("lines.elf"))
{
    const QStringList rows = QString(recorded("counters.csv")).split('\n');
    return readCounters((rows.first(2) + rows.filter('"' + kernel + '(')).join('\n'), [&](size_t /*launch*/) {
        return readSourcePage(recorded(kernel + ".csv"), lineTablesIn("a header" + report), {"src/planted.cu"});
    }).at(0);
}

CaseResult rowWith(const QString& target, double seconds, std::vector<HotLine> lines)
{
    CaseResult row;
    std::tie(row.benchmark, row.target) = std::pair("k", target);
    row.profile.emplace().seconds = seconds;
    row.profile->lines = std::move(lines);
    return row;
}

QStringList wordsOf(const report::Table& table)
{
    QStringList rows;
    for (const std::vector<report::Cell>& cells : table.rows) {
        QStringList row;
        std::ranges::transform(cells, std::back_inserter(row), &report::Cell::text);
        rows << row.join('|');
    }
    return rows;
}

} // namespace

class HotLinesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesTheCauseAndItsLine_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::addColumn<int>("line");
        QTest::newRow("uncoalesced") << "uncoalesced loads" << 16;
        QTest::newRow("conflicts") << "bank conflicts" << 29;
        QTest::newRow("spills") << "register spills" << 42;
        QTest::newRow("indexed") << "an array in local memory" << 56;
        QTest::newRow("divergence") << "divergence" << 68;
        QTest::newRow("atomics") << "atomics" << 76; // its samples lie on the closing brace
        QTest::newRow("starved") << "starved tensor cores" << 89; // and these on the product
        QTest::newRow("doubles") << "conversions between float and double" << 100;
        QTest::newRow("barrier") << "at a barrier" << 114; // and these on the next line
        QTest::newRow("inlined") << "warp shuffles" << 131;
        QTest::newRow("helper") << "special functions" << 137;
    }

    void namesTheCauseAndItsLine()
    {
        QFETCH(const QString, cause);
        QFETCH(const int, line);
        const Profile profile = profileOf(QTest::currentDataTag());
        VERIFY_CONTAINS(profile.bound, cause);
        VERIFY_CONTAINS(profile.bound, text("planted.cu:{}", line));
        QCOMPARE(std::ranges::find(profile.lines, true, &HotLine::blamed)->line, line);
        double shares = 0;
        for (const HotLine& each : profile.lines) {
            QCOMPARE(each.file, "src/planted.cu");
            shares += each.share;
        }
        QVERIFY2(std::abs(shares - 1) < 1e-3, qPrintable(QString::number(shares)));
    }

    void aLineHasNsightComputesFigures()
    {
        const HotLine line = profileOf("uncoalesced").lines.at(0);
        QCOMPARE(line.line, 16);
        QVERIFY(std::abs(line.share - (13342.0 / 16328)) < 0.002);
        QCOMPARE(line.stall, "long_scoreboard");
        QCOMPARE(line.wastedSectors, 14680064.0);
        QVERIFY(std::ranges::any_of(line.instructions, [](const HotInstruction& each) { return each.text.startsWith("LDG.E"); }));
        QCOMPARE(profileOf("conflicts").lines.at(1).bankConflicts, 65011712.0);
        QCOMPARE(profileOf("spills").lines.at(0).localBytes, 32 * 471859200.0);
        QCOMPARE(profileOf("divergence").lines.at(0).threads, 1.0);
    }

    void inlinedCodeCountsTowardsItsCaller()
    {
        const HotLine line = profileOf("inlined").lines.at(0);
        QVERIFY(line.line == 131 && line.share > 0.98);
        QCOMPARE(profileOf("inlined", {}).lines.at(0).file, "warp_reduce_shfl.cuh"); // the page alone cannot tell
    }

    void readsDamagedReports()
    {
        const QByteArray report = recorded("lines.elf");
        const QString page = recorded("atomics.csv");
        QVERIFY(rc::check([&] {
            QByteArray damaged = report;
            for (int i = 0; i < 8; ++i)
                damaged[*rc::gen::resize(100, rc::gen::inRange<qsizetype>(0, report.size()))] =
                    *rc::gen::resize(100, rc::gen::arbitrary<char>());
            const QString cut = page.left(*rc::gen::resize(100, rc::gen::inRange<qsizetype>(0, page.size())));
            for (const Instruction& each : readSourcePage(cut, lineTablesIn(damaged), {"planted.cu"}))
                RC_ASSERT(each.samples >= 0 && each.samples <= 59171);
        }));
    }

    void linesThatGrewAreFoundThoughTheyMoved()
    {
        CaseResult row = rowWith("a", 200e-6,
            {{"k.cu", 13, 0.6, "y = x[32 * i];"}, {"k.cu", 16, 0.25, "sync();"}, {"k.cu", 12, 0.1, "sync();"},
                {"k.cu", 20, 0.05, "z = y;"}});
        row.counterpart.emplace().profile = rowWith("a", 100e-6,
            {{"k.cu", 13, 0.5, "sync();"}, {"k.cu", 10, 0.2, "y = x[i];"}, {"k.cu", 9, 0.2, "sync();"}, {"k.cu", 17, 0.1, "z = y;"}})
                                                .profile;
        const std::vector<report::Table> tables = report::detailTables({.title = {}, .columns = {{&row}}, .lines = {}});
        QCOMPARE(wordsOf(tables.at(0)).first(), "k.cu:13|y = x[32 * i];|60%|20%|+100.0 µs");
        QVERIFY(wordsOf(tables.at(0)).at(1).startsWith("k.cu:16|sync();|25%|50%|"));
        QCOMPARE(std::ranges::count_if(tables.at(0).rows, [](const auto& cells) { return cells[4].tone == report::Tone::Bad; }), 1);
    }

    void showsWhereGpusDiffer()
    {
        Run run;
        run.results = {rowWith("a", 1, {{"k.cu", 1, 0.5, "x"}, {"k.cu", 2, 0.5, "y"}}),
            rowWith("b", 1, {{"k.cu", 1, 0.55, "x"}, {"k.cu", 3, 0.45, "z"}})};
        QCOMPARE(wordsOf(report::linesAcrossGpus(run).at(0)),
            (QStringList{"k.cu:2|y|50%|0%|50.0 points", "k.cu:3|z|0%|45%|45.0 points", "k.cu:1|x|50%|55%|5.0 points"}));
    }
};

QTEST_GUILESS_MAIN(HotLinesTest)
#include "hot_lines_test.moc"
