// Reading a program's output: numbers, patterns, golden files and the log that is kept.

#include "core/programs/inspection.h"
#include "core/project/project.h"
#include "core/project/quantity.h"
#include "tests/support/sandbox.h"

#include <rapidcheck.h>

using namespace gpuci;

namespace {

/// What a program with these keys comes to, if it prints `output` in pieces of that size.
Findings inspect(const QString& keys, const QByteArray& output, const QByteArray& golden = {}, qsizetype piece = 57)
{
    const Project project = Project::read(parseYaml(text("benchmarks: [{{name: a, run: x, {}}}]", keys).toUtf8(), "gpuci.yml"), {});
    const ProgramSpec& program = *project.benchmarks.front().variants.front().program;
    const remote::File expected{"golden", golden};
    Inspection inspection(program, {}, &program.check, program.check.golden.isEmpty() ? nullptr : &expected);
    for (qsizetype at = 0; at < output.size(); at += piece)
        inspection.add("output", output.mid(at, piece));
    inspection.complete("output");
    return inspection.finish(1);
}

QString summary(const Findings& findings)
{
    QStringList rows;
    for (const CaseResult& row : findings.rows)
        for (const Metric& metric : row.metrics)
            rows << text("{} {:g} {}", describe(row.params), metric.value(), metric.unit).trimmed();
    return findings.status == Status::Pass ? rows.join("; ") : text("{}: {}", nameOf(findings.status), findings.problem);
}

} // namespace

class OutputTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void metrics_data()
    {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("output");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const char* keys, const char* output, const char* expected) {
            QTest::newRow(name) << keys << output << expected;
        };
        row("commas", "pattern: 't=([0-9,]+)ns', unit: ns", "t=42,385,200ns", "4.23852e+07 ns");
        row("converted", "pattern: 't=([0-9,]+)ns', unit: ms", "t=42,385,200ns", "42.3852 ms");
        row("unit inside", "pattern: 't=(\\S+)', unit: s", "t=42,385,200ns", "0.0423852 s");
        row("unit after", "pattern: 't=([0-9.]+)', unit: us", "t=1.01 ms", "1010 us");
        row("unit group", "pattern: '(?<value>[0-9.]+) (?<unit>\\S+)', unit: GB/s", "900 MB/s", "0.9 GB/s");
        row("unit adopted", "pattern: 't=(.*)'", "t=7.92 tok/s", "7.92 tok/s");
        row("no unit", "pattern: 't=([0-9]+)', unit: s", "t=5 min: 3", "5 s");
        row("exponent", "pattern: 't=([0-9.,]+)'", "t=1.2e-3", "0.0012");
        row("full stop", "pattern: 't=([0-9.,]+)'", "t=7.92.", "7.92");
        row("zero", "pattern: 't=(\\S+)'", "t=0", "0");
        row("colour and CRLF", "pattern: '^t=(\\S+)$'", "\x1b[1mt=\x1b[32m-3\x1b[0m\r\n", "-3");
        row("groups", "pattern: '(?<op>\\w+) n=(?<n>\\d+): (\\d+)'", "add n=1: 5\nmul n=2: 6\n", "op=add n=1 5; op=mul n=2 6");
        row("repeats", "pattern: 't=(\\d)'", "t=1\nt=2 t=3", "match=1 1; match=2 2; match=3 3");
        row("first", "pattern: 't=(\\d)', take: first", "t=1\nt=2", "1");
        row("last", "pattern: 't=(\\d)', take: last", "t=1\rt=2\r", "2");
        row("all", "pattern: 't=(\\d)', take: all", "t=1\nt=3", "2");
        row("nothing", "pattern: 't=(\\d)'", "u=1", "runtime_error: nothing in its output matches");
        row("two lines", "pattern: 't=\\s*(\\d)'", "t=\n1", "runtime_error: nothing in its output matches");
        row("not a number", "pattern: 't=(\\S+)'", "t=nan", "runtime_error: the metric m cannot read");
        row("empty", "pattern: 't=(\\d*)'", "t=", "runtime_error: the metric m cannot read");
        row("decimal comma", "pattern: 't=(\\S+)'", "t=7,92", "runtime_error: the metric m cannot read");
        row("end only", "pattern: '(\\d+)ns'", "42,385,200ns", "runtime_error: the metric m has a pattern that takes");
        row("start only", "pattern: 't=(\\d+)'", "t=42,385,200", "runtime_error: the metric m has a pattern that takes");
        row("sign lost", "pattern: '([0-9.]+) dB'", "at -3.5 dB", "runtime_error: the metric m has a pattern that takes");
        row("other unit", "pattern: 't=(.*)', unit: s", "t=5 cycles", "runtime_error: the metric m is in");
    }

    void metrics()
    {
        QFETCH(QString, keys);
        QFETCH(QString, output);
        QFETCH(QString, expected);
        const QString found = summary(inspect(text("metrics: [{{name: m, {}}}]", keys), output.toUtf8()));
        QCOMPARE(expected.startsWith("runtime_error") ? found.left(expected.size()) : found, expected);
    }

    void numbersReadBack()
    {
        QVERIFY(rc::check([](qint32 whole, double any) {
            RC_ASSERT(readQuantity(QLocale(QLocale::English).toString(whole) + "ns").value_or(Quantity{0.5, {}}).value == whole);
            RC_ASSERT(readQuantity(text("{:e} tok/s", any)).value_or(Quantity()).unit == "tok/s");
            RC_ASSERT(readQuantity(text("{}", any)).value_or(Quantity{0.5, {}}).value == any);
        }));
    }

    void aFloodOfMatchesIsRefused()
    {
        VERIFY_CONTAINS(
            summary(inspect("metrics: [{name: m, pattern: '\\d'}]", QByteArray("1\n").repeated(10'001))), "limit of 10000 rows");
    }

    void textIsRequiredAndForbidden()
    {
        const QString check = "check: {contains: ['[ OK ]', '^done$'], matches: 'a|b', rejects: '^FAIL'}";
        QCOMPARE(inspect(check, "[ OK ] no FAIL\ndone\nb").status, Status::Pass);
        VERIFY_CONTAINS(summary(inspect(check, "OK\ndone\nb")), "does not contain \"[ OK ]\"");
        VERIFY_CONTAINS(summary(inspect(check, "[ OK ] undone\nb")), "^done$");
        VERIFY_CONTAINS(summary(inspect(check, "[ OK ]\ndone\nb\nFAILED 3")), "in the line: FAILED 3");
    }

    void matchesAreFoundWhereverTheOutputIsCut()
    {
        for (const QByteArray filler : {"é\n", "é "}) { // many lines, and a single one
            QByteArray output;
            QStringList expected;
            for (int i = 1; i <= 1500; ++i) {
                output += filler.repeated(900 + (i % 37)) + text("{} ticks ", 1000 + i).toUtf8();
                expected << text("match={} {}", i, 1000 + i);
            }
            for (const qsizetype piece : {4099, 1 << 20})
                QVERIFY(summary(inspect("metrics: [{name: m, pattern: '(\\d+) ticks'}]", output, {}, piece)) == expected.join("; "));
        }
        QCOMPARE(inspect("check: {rejects: '^FAIL'}", "x" + QByteArray("FAIL").repeated(1 << 20), {}, 4096).status, Status::Pass);
    }

    void golden_data()
    {
        QTest::addColumn<QString>("tolerance");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QString>("output");
        QTest::addColumn<QString>("difference");
        const auto row = [](const char* name, const char* tolerance, const char* expected, const char* output, const char* difference) {
            QTest::newRow(name) << tolerance << expected << output << difference;
        };
        row("equal", "", "a\nb\n", "a\nb\n", "");
        row("CRLF", "", "a\r\nb\r\n", "a\nb\n", "");
        row("changed", "", "a\nb\nc\n", "a\nB\nC\n", "at line 2: expected \"b\", but found \"B\"");
        row("spelling", "", "1.0\n", "1.00\n", "at line 1");
        row("short", "", "a\nb\n", "a\n", "at line 2: expected \"b\", but found the end");
        row("long", "", "a\n", "a\nb\n", "at line 2: expected the end");
        row("empty", "", "a\n", "", "found the end");
        row("last break", "", "a\n", "a", "with no line break");
        row("near", "tolerance: 1.0e-4", "x= 0.00000, 1.0\n", "x=-0.00001,  1.0001", "");
        row("far", "tolerance: 1.0e-4", "1\n2 3\n", "1\n2 3.001\n", "at line 2: expected \"3\", but found \"3.001\", which is 0.001 away");
        row("nan", "tolerance: 1.0e-4", "1\n", "nan\n", "found \"nan\"");
        row("words", "tolerance: 1.0e-4", "sum 1\n", "max 1\n", "expected \"sum\"");
        row("fewer", "tolerance: 1.0e-4", "1 2\n", "1\n", "found the end");
        row("relative", "rtol: 1.0e-4", "1e6\n", "1000050\n", "");
        row("absolute", "tolerance: 1.0e-4", "1e6\n", "1000050\n", "50 away");
    }

    void golden()
    {
        QFETCH(QString, tolerance);
        QFETCH(QString, expected);
        QFETCH(QString, output);
        QFETCH(QString, difference);
        for (const QByteArray mark : {"", "\xEF\xBB\xBF"}) {
            const Findings findings = inspect(text("check: {{golden: g, {}}}", tolerance), output.toUtf8(), mark + expected.toUtf8(), 1);
            QCOMPARE(findings.status, difference.isEmpty() ? Status::Pass : Status::WrongOutput);
            VERIFY_CONTAINS(findings.problem, difference);
        }
    }

    void anyChangedByteOfABinaryFileIsSeen()
    {
        QVERIFY(rc::check([](const std::string& bytes) {
            const QByteArray expected = QByteArray::fromStdString(bytes + '\0').repeated(*rc::gen::element(1, 3000));
            const qsizetype piece = *rc::gen::inRange(50, 100'000);
            RC_ASSERT(inspect("check: {golden: g}", expected, expected, piece).status == Status::Pass);
            QByteArray changed = expected;
            changed.insert(*rc::gen::inRange<qsizetype>(0, expected.size()), '\r');
            RC_ASSERT(inspect("check: {golden: g}", changed, expected, piece).status == Status::WrongOutput);
        }));
    }

    void aToleranceThatPassesZerosDrawsAWarning()
    {
        QCOMPARE(inspect("check: {golden: g, tolerance: 1.0e-4}", "0 0", "1e-6 2e-6").warnings.size(), 1);
        QCOMPARE(inspect("check: {golden: g, tolerance: 1.0e-4}", "0 1", "1e-6 1").warnings.size(), 0);
    }

    void theLogKeepsItsStartAndEnd()
    {
        KeptLog log;
        log.add("start");
        for (int i = 0; i < 40; ++i)
            log.add(QByteArray(1 << 20, 'x'));
        for (int line = 1; line <= 150; ++line)
            log.add('\n' + QByteArray::number(line));
        const QByteArray kept = log.content();
        QVERIFY(kept.startsWith("start") && kept.endsWith("\n150") && kept.contains("bytes left out"));
        QCOMPARE(kept.size() >> 20, 16);
        QCOMPARE(log.lastLines().section('\n', 0, 0), "51");
    }
};

QTEST_GUILESS_MAIN(OutputTest)
#include "output_test.moc"
