// Reading a program's output: numbers, patterns, golden files and the log that is kept.

#include "core/programs/output/inspection.h"
#include "core/programs/output/rows.h"
#include "core/programs/settings/quantity.h"
#include "core/project/project.h"
#include "tests/support/sandbox.h"

#include <rapidcheck.h>

using namespace gpuci;

namespace {

/// What a program with these keys comes to, if it prints `output` in pieces of that size.
ProcessOutput inspect(const QString& keys, const QByteArray& output, const QByteArray& golden = {}, qsizetype piece = 57)
{
    const Project project = Project::read(parseYaml(text("benchmarks: [{{name: a, run: x, {}}}]", keys).toUtf8(), "gpuci.yml"), {});
    const ProgramSpec& program = programOf(project.benchmarks.front().variants.front());
    const remote::File expected{"golden", golden};
    Inspection inspection(program, {}, &program.check, program.check.golden.isEmpty() ? nullptr : &expected);
    for (qsizetype at = 0; at < output.size(); at += piece)
        inspection.add("output", output.mid(at, piece));
    inspection.complete("output");
    return inspection.finish(1);
}

QString summary(const ProcessOutput& found)
{
    QStringList rows;
    for (const CaseResult& row : found.rows)
        for (const Metric& metric : row.metrics)
            rows << text("{} {:g} {}", describe(row.params), metric.value(), metric.unit).trimmed();
    return found.status == Status::Pass ? rows.join("; ") : text("{}: {}", nameOf(found.status), found.problem);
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

        const char* unconverted = "runtime_error: the metric m is in";
        const char* cut = "runtime_error: the metric m has a pattern that takes";
        row("unit cut short", "pattern: 't=(\\S+ \\w+)'", "t=1.2 GB/s", "1.2 GB/s");
        row("unit group cut short", "pattern: '(?<value>[0-9.]+) (?<unit>\\w+)', unit: GB/s", "900 MB/s", "0.9 GB/s");
        row("unit group left empty", "pattern: '(?<value>[0-9.]+) ?(?<unit>\\w*)', unit: us", "1.8 (ms)", "1800 us");
        row("brackets inside", "pattern: 't=(.*)', unit: us", "t=1.8 ± 0.1 [ms]", "1800 us");
        row("said to be no unit", "pattern: 't=([0-9.]+)(?<unit>)', unit: s", "t=5 src/lib", "5 s");
        row("spelt-out word", "pattern: '([0-9.]+)user', unit: s", "0.50user 0.01system", "0.5 s");
        row("spelt-out divisor", "pattern: '([0-9.]+) .s/op', unit: ns", "1.5 us/op", "1500 ns");
        row("unit comes late", "pattern: 't=([0-9.]+)'", "t=900\nt=1.8 ms", unconverted);
        row("reciprocals", "pattern: 't=([0-9.]+)', take: all", "t=2it/s\nt=4s/it", "1.125 it/s");
        row("whole duration", "pattern: 'real\\s+(\\S+)'", "real\t1m2.500s", "62.5 s");
        row("whole clock", "pattern: '(\\S+)elapsed', unit: s", "0.5user 1:01.25elapsed 99%CPU", "61.25 s");
        row("seconds only", "pattern: '([0-9.]+)s', unit: s", "real 1m2.5s", cut);
        row("seconds only, spaced", "pattern: '([0-9.]+) s', unit: s", "took 1 min 2.5 s", cut);
        row("seconds of a clock", "pattern: ':([0-9.]+)elapsed', unit: s", "1:01.25elapsed", cut);
        row("no minutes", "pattern: '([0-9.]+)s'", "real 0m2.5s", "2.5 s");
        row("a minimum", "pattern: 'min ([0-9.]+)'", "runs 10 min 2.5 s max 3 s", "2.5 s");
        row("no clock", "pattern: '1:([0-9.]+)'", "rank 1:12.5 ms", "12.5 ms");
        row("list of names", "pattern: 'n: ([0-9.]+)'", "n: 5 ms: 200", "5");
        row("reference in what", "pattern: 't=([0-9.]+)', reference: 900", "t=1.8 ms", "runtime_error: the metric m has a reference");
        row("reference as spelt", "pattern: '([0-9.]+) tok/s', reference: 9", "8 tok/s", "8 tok/s");
    }

    void metrics()
    {
        QFETCH(QString, keys);
        QFETCH(QString, output);
        QFETCH(QString, expected);
        const QString found = summary(inspect(text("metrics: [{{name: m, {}}}]", keys), output.toUtf8()));
        QCOMPARE(expected.startsWith("runtime_error") ? found.left(expected.size()) : found, expected);
    }

    void unitsAfterTheNumber_data()
    {
        QTest::addColumn<QString>("printed");
        QTest::addColumn<QString>("unit");
        QTest::addColumn<QString>("expected"); // or nothing, if it is refused
        const std::vector<std::array<const char*, 3>> rows{{"1.2 TFlop/s", "GFLOP/s", "1200"}, {"1.2 tflops", "GFLOP/s", "1200"},
            {"1.2 TFLOPS/s", "GFLOPS", "1200"}, {"600 MB/sec", "GB/s", "0.6"}, {"2 GBps", "MB/s", "2000"}, {"8 Gbps", "GB/s", "1"},
            {"8 Gb/s", "GB/s", "1"}, {"2 GiB", "MiB", "2048"}, {"2 Miter/s", "Giter/s", "0.002"}, {"60 tokens/min", "tok/s", "1"},
            {"7 tokens per second", "ktok/s", "0.007"}, {"1.8 ms/iter", "us/iter", "1800"}, {"1.8 ms", "us/iter", "1800"},
            {"1.8 ms per token", "us/tok", "1800"}, {"1.8 ms / 10 runs", "us", "1800"}, {"1.8 (ms)", "us", "1800"},
            {"1.8[ms]", "us", "1800"}, {"1.8 Seconds.", "ms", "1800"}, {"1.8 ms: done", "us", "1800"}, {"5 ms = 200 fps", "us", "5000"},
            {"1m2.5s", "s", "62.5"}, {"1h2m3s", "s", "3723"}, {"1 min 2 s", "s", "62"}, {"1s 200ms", "ms", "1200"},
            {"2 s 200 ms", "s", "2"}, {"2 min", "s", "120"}, {"0:01.23", "ms", "1230"}, {"1:02:03", "s", "3723"},
            {"10 ± 2 ms", "us", "10000"}, {"10 +/- 2 ms", "us", "10000"}, {"10 ± 2%", "us", "10"}, {"1/2/3 ms", "us", "1000"},
            {"1.2k", "tok/s", "1200"}, {"3 M", "items", "3e+06"}, {"3 M", "k", "3000"}, {"1.2k tok/s", "tok/s", "1200"},
            {"3 million items/s", "Mitems/s", "3"}, {"2.0s/it", "it/s", "0.5"}, {"4 it/s", "ms/it", "250"}, {"20 ms/frame", "fps", "50"},
            {"1.8ms/2.0ms", "us", "1800"}, {"1.8 ( ms )", "us", "1800"}, {"1m2.5s/it", "s/it", "62.5"}, {"5 CPU seconds", "ms", "5000"},
            {"1200 output tokens/s", "ktok/s", "1.2"}, {"60 Tokens Per Minute", "tok/s", "1"}, {"5 bogo-ops/s", "s", ""},
            {"1500 mW", "W", "1.5"}, {"80%", "% of peak", "80"}, {"10 in total", "s", "10"}, {"12 passed", "s", "12"},
            {"12 min, 14 max", "s", "12"}, {"12 (best)", "s", "12"}, {"12 M=1024", "s", "12"}, {"12 src/main.cpp", "s", "12"},
            {"5 GB", "GB/s", ""}, {"5 img/s", "tok/s", ""}, {"5 ms/batch", "ms", ""}, {"5 ms/batch", "ms/item", ""}, {"5 cycles", "s", ""},
            {"5zz", "s", ""}, {"1h30", "s", ""}, {"512M", "MB", ""}, {"5 gb/s", "GB/s", ""}, {"5 M 1024", "s", ""}};
        for (const auto& [printed, unit, expected] : rows)
            QTest::addRow("%s in %s", printed, unit) << printed << unit << expected;
    }

    void unitsAfterTheNumber()
    {
        QFETCH(QString, printed);
        QFETCH(QString, unit);
        QFETCH(QString, expected);
        const QString found =
            summary(inspect(text("metrics: [{{name: m, pattern: 'got ([0-9.]+)', unit: '{}'}}]", unit), ("got " + printed).toUtf8()));
        if (expected.isEmpty())
            VERIFY_CONTAINS(found, "(?<unit>)");
        else
            QCOMPARE(found, expected + ' ' + unit);
    }

    void aPrintedUnitBecomesTheMetrics()
    {
        const auto read = [](const QByteArray& printed) { return summary(inspect("metrics: [{name: m, pattern: '^[0-9.]+'}]", printed)); };
        for (const char* whole : {"5 GFlop/s", "5 us/iter", "5 widgets/s", "5 GiB", "5 Gbps"})
            QCOMPARE(read(whole), whole);
        QCOMPARE(read("5zz"), "5 zz");
        QCOMPARE(read("1.2k"), "1200");
        QCOMPARE(read("1.2 k tok/s"), "1200 tok/s");
        QCOMPARE(read("12 passed"), "12");
    }

    void anySpellingGivesTheSameAmount()
    {
        struct Spelling {
            const char* unit;
            double size;
            bool reciprocal = false;
        };
        const std::vector<std::vector<Spelling>> families{
            {{"ns", 1e-9}, {"µs", 1e-6}, {"msec", 1e-3}, {"s", 1}, {"Seconds", 1}, {"hours", 3600}},
            {{"B", 1}, {"kB", 1e3}, {"MiB", 0x1p20}, {"GBytes", 1e9}, {"Mbit", 125e3}},
            {{"MB/s", 1e6}, {"GB/sec", 1e9}, {"GBps", 1e9}, {"Gbps", 125e6}, {"GiB per second", 0x1p30}, {"ns/B", 1e-9, true}},
            {{"GFlop/s", 1e9}, {"gflops", 1e9}, {"TFLOPS", 1e12}, {"MFLOP/min", 1e6 / 60}},
            {{"it/s", 1}, {"kiter/sec", 1e3}, {"M iterations/s", 1e6}, {"s/it", 1, true}, {"us/iter", 1e-6, true}}};
        QVERIFY(rc::check([&] {
            const auto pick = [](const auto& list) -> const auto& {
                return list[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, list.size()))];
            };
            const std::vector<Spelling>& family = pick(families);
            const std::vector<Spelling>& other = *rc::gen::arbitrary<bool>() ? family : pick(families);
            const Spelling& from = pick(family);
            const Spelling& to = pick(other);
            const double value = *rc::gen::resize(100, rc::gen::inRange(1, 1'000'000)) / 8.0;
            const QStringList layouts{"%1%2", "%1 %2", "%1 (%2)", "%1 [%2]", "%1 ± 0.5 %2", "(%1 +/- 2) %2"};
            const QStringList endings{"", ".", ", 3 runs", " in total"};
            const QString line = "got " + pick(layouts).arg(numberText(value), from.unit) + pick(endings);
            RC_LOG() << line.toStdString() << " in " << to.unit;
            const ProcessOutput found =
                inspect(text("metrics: [{{name: m, pattern: 'got \\(?([0-9.]+)', unit: {}}}]", to.unit), line.toUtf8());
            if (&family != &other) {
                RC_PRE(&family != &families.front() || !to.reciprocal); // a bare time may leave out what it is for
                RC_ASSERT(found.status == Status::RuntimeError);
                return;
            }
            const double amount = std::pow(value * from.size, from.reciprocal == to.reciprocal ? 1 : -1);
            RC_ASSERT(found.problem.toStdString() == "");
            RC_ASSERT(std::abs((found.rows.at(0).metrics.at(0).value() * to.size / amount) - 1) < 1e-12);
        }));
    }

    void aReferenceIsConvertedToo()
    {
        const auto referenceIn = [](const char* keys) {
            return inspect(text("metrics: [{{name: m, pattern: '\\d', {}}}]", keys), "1").rows.at(0).metrics.at(0).reference;
        };
        QCOMPARE(referenceIn("reference: 1m30s"), 90.0);
        QCOMPARE(referenceIn("reference: 1.2k, unit: tok/s"), 1200.0);
        QCOMPARE(referenceIn("reference: 4 s/it, unit: it/s"), 0.25);
    }

    void ratesAreBetterHigher()
    {
        const auto better = [](const QString& keys, const QByteArray& output) {
            return betterNames[static_cast<int>(inspect("metrics: [{" + keys + "}]", output).rows.at(0).metrics.at(0).better)];
        };
        const QString plain = "name: m, pattern: '\\d+'";
        for (const char* unit :
            {"tok/s", "GB/s", "TFLOP/s", "gflops", "fps", "Gbps", "TOPS", "images per second", "tok/s/GPU", "B/cycle"}) {
            QCOMPARE(better(plain + ", unit: " + unit, "5"), "higher");
            QCOMPARE(better(plain + ", reference: 4 " + unit, "5"), "higher");
            QCOMPARE(better(plain, QByteArray("5 ") + unit), "higher");
            QCOMPARE(better(plain + ", better: lower", QByteArray("5 ") + unit), "lower");
        }
        for (const char* unit : {"ms", "s/it", "GB", "GFLOP", "cycles/B"})
            QCOMPARE(better("name: speed, pattern: '\\d+'", QByteArray("5 ") + unit), "lower");
        for (const QString name : {"throughput", "read_bandwidth", "decodeSpeed", "tok/s", "FPS", "gflops"})
            QCOMPARE(better("pattern: '\\d+', name: " + name, "5"), "higher");
        QCOMPARE(better("name: speedup, pattern: '\\d+'", "5x"), "higher");
        QCOMPARE(better("name: m, pattern: 'tok/s: (\\d+)'", "tok/s: 5"), "higher");
        QCOMPARE(better("name: latency, pattern: 'tok/s: \\d+ in (\\d+)'", "tok/s: 5 in 3"), "lower");
        QCOMPARE(better("name: error_rate, pattern: '\\d+'", "5"), "lower");
    }

    void aTimeOfZeroOrLessIsNoMeasurement()
    {
        const auto read = [](const QString& keys, const QByteArray& output) {
            return summary(inspect("metrics: [{pattern: 't=([-0-9.]+)', " + keys + "}]", output));
        };
        for (const char* output : {"t=0.000 ms", "t=-1 ms", "t=0 us/iter", "t=0m0.000s", "t=-1m2s", "t=1 ms\nt=0 ms"})
            VERIFY_CONTAINS(read("name: m, take: all", output), "runtime_error: the metric m");
        for (const char* keys : {"name: m, unit: s", "name: time", "name: p99_latency", "name: Elapsed", "name: duration"})
            VERIFY_CONTAINS(read(keys, "t=0"), "is no measurement");
        VERIFY_CONTAINS(read("name: m, unit: it/s", "t=0 s/it"), "no finite value");
        QCOMPARE(read("name: time, kind: counter", "t=0 ms"), "0 ms");
        QCOMPARE(read("name: time, take: last", "t=0 ms\nt=2 ms"), "2 ms");
        QCOMPARE(read("name: timeouts", "t=0"), "0");
    }

    void aLaterProcessMayPrintTheReciprocal()
    {
        CaseRun trial;
        for (const char* output : {"2 it/s", "4 s/it"})
            QCOMPARE(addOutput(trial, inspect("metrics: [{name: m, pattern: '\\d'}]", output), {}), "");
        QCOMPARE(trial.rows.at(0).metrics.at(0).processValues(), Samples({2, 0.25}));
    }

    void namesakesInResultsAreRowsOfTheirOwn()
    {
        const Project project = Project::read(parseYaml("benchmarks: [{name: a, run: x, results: r.json}]", "gpuci.yml"), {});
        Inspection inspection(programOf(project.benchmarks.front().variants.front()), {}, nullptr, nullptr);
        inspection.add(
            "results r.json", R"({"context": {}, "benchmarks": [{"name": "f", "family_index": 1, "real_time": 9, "time_unit": "s"},
            {"name": "f", "family_index": 0, "real_time": 1, "time_unit": "s"}]})");
        inspection.complete("results r.json");
        QCOMPARE(summary(inspection.finish(1)), "name=f 1 s; name=f (2) 9 s");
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
            const ProcessOutput found = inspect(text("check: {{golden: g, {}}}", tolerance), output.toUtf8(), mark + expected.toUtf8(), 1);
            QCOMPARE(found.status, difference.isEmpty() ? Status::Pass : Status::WrongOutput);
            VERIFY_CONTAINS(found.problem, difference);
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
