// The whole program tunes: programs that print a time of their own choosing, and kernels on PoCL.

#include "core/result/tuning.h"
#include "tests/support/repository.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

/// Its script sets t, and each run leaves a line in `calls`.
struct Tunable : Repository {
    Tunable(const QString& keys, const QByteArray& script)
    {
        environment.insert("CALLS", path(".git/calls"));
        write("job.sh", "echo \"$A $B $N\" >>\"$CALLS\"\n" + script + "\necho \"t: $t ms\"\n");
        define("benchmarks:\n- {name: job, files: [job.sh], run: sh job.sh, METRIC, " + keys + "}");
    }

    Finished tune(const QStringList& more = {}) const { return results(QStringList{"tune", "job", "--processes", "3"} + more); }
    QByteArrayList calls() const { return read(".git/calls").trimmed().split('\n'); }
};

const Search& searchIn(const Finished& done, size_t index = 0)
{
    if (!done.run.tuning)
        throw std::runtime_error(done.text.toStdString());
    return done.run.tuning->searches.at(index);
}

QString winnerOf(const Search& search)
{
    return search.winner() != nullptr ? describe(search.winner()->configuration) : "none: " + search.problem;
}

constexpr auto summing = R"(
__kernel void plain(__global const float* x, __global float* y) { int i = get_global_id(0); y[i] = x[i] + x[i]; }
#ifdef MODE
__kernel void twice(__global const float* x, __global float* y)
{
    int i = get_global_id(0);
#if MODE == 1
    y[i] = x[i];
#elif MODE == 2
#error no such mode
#elif MODE == 3
    y[i + (1L << 44)] = 0;
#elif MODE == 4
    y[i] = 2 * fabs(x[i]);
#else
    volatile float waste = 0;
    for (int k = 0; k < MODE; ++k) waste += k;
    y[i] = 2 * x[i];
#endif
}
#endif
)";

} // namespace

class TuneTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theWinnerFitsTheConditionsAndPastingItMakesItThePresent()
    {
        const Tunable box("tune: [A, B], matrix: {A: [1, 2, 3, 4], B: [1, 2, 3], where: [A != B]}",
            "[ $A != 4 ] || exit 1\nt=$((10 + (A - 3) * (A - 3) * 5 + (B - 3) * (B - 3)))");
        const QByteArray before = box.read("gpuci.yml");
        const Finished done = box.tune({"--markdown", "report.md", "--html", "report.html"});
        COMPARE_EXIT(done, 0);
        const Search& search = searchIn(done);
        QCOMPARE(winnerOf(search), "A=3 B=2");
        QCOMPARE(search.evaluations.size(), 9U);
        QCOMPARE(search.configurations, 9.0);
        QCOMPARE(std::ranges::count(search.evaluations, Status::RuntimeError, &Evaluation::status), 3);
        QCOMPARE(search.finalist(search.present)->ratio.value().value, 31.0 / 11);
        QVERIFY(!box.calls().contains("3 3 "));
        QCOMPARE(box.read("gpuci.yml"), before);
        for (const QString& words : {done.text, QString(box.read("report.md")), QString(box.read("report.html"))})
            VERIFY_CONTAINS(words, "- {A: 3, B: 2}");

        box.run({"history", "export", "--json", "stored.json"});
        const QJsonValue stored = QJsonDocument::fromJson(box.read("stored.json"))["tuning"][0];
        QCOMPARE(stored["best"].toObject(), (QJsonObject{{"A", 3}, {"B", 2}}));
        QCOMPARE(stored["evaluations"].toInt(), 9);
        VERIFY_CONTAINS(box.run({"baseline", "save", "main"}).text, "it comes from tune or bisect");

        box.replace("gpuci.yml", "tune:", "tuned: [{A: 3, B: 2}], tune:");
        QCOMPARE(box.test().row("job").metrics.at(0).value(), 11.0);
        const Finished again = box.tune();
        VERIFY_CONTAINS(again.text, "It is the present configuration");
        QVERIFY(!again.text.contains("tuned:"));
    }

    /// All but the first of a process are compared with an answer that stays on the device.
    void everyWrongConfigurationOfABatchIsFound()
    {
        const Sandbox box;
        box.write("k.cl",
            "__kernel void plain(__global const float* x, __global float* y) { int i = get_global_id(0); y[i] = x[i] + 1; }\n"
            "__kernel void k(__global const float* x, __global float* y, int mode) {\n"
            "    int i = get_global_id(0);\n"
            "    if (i < 63 || mode % 8 != 5) y[i] = (x[i] + 1) * (i == 63 && mode % 8 == 7 ? 1.0002f : 1 + mode * 1e-6f);\n}");
        box.write("gpuci.yml",
            "benchmarks: [{name: k, source: k.cl, kernel: k, tune: [MODE], matrix: {N: [1, 2], MODE: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 13, "
            "15]},\n"
            "  block: 64, grid: 1, args: {x: {size: 64, fill: {min: 0, max: N}}, y: {size: 64, role: out}, mode: MODE},\n"
            "  check: {against: {kernel: plain}}}]");
        const Finished done = box.results({"tune", "-n", "3", "--processes", "2"});
        for (const size_t size : {0U, 1U}) {
            QCOMPARE(searchIn(done, size).evaluations.size(), 12U);
            for (const Evaluation& each : searchIn(done, size).evaluations) {
                const int kind = each.configuration.at(0).value.toInt() % 8;
                QVERIFY2(each.status == (kind == 5 || kind == 7 ? Status::WrongOutput : Status::Pass), qPrintable(each.error));
            }
        }
    }

    void aWorsePresentConfigurationIsARegression()
    {
        const Tunable box("tune: [A], matrix: {A: [1, 2]}", "t=$((10 * A))");
        box.commit();
        box.replace("gpuci.yml", "tune:", "tuned: {A: 2}, tune:");
        COMPARE_EXIT(box.against(), 3);
    }

    void valuesThatFollowATunedAxisAreTunedAndJudgedWithIt()
    {
        const Tunable box(
            "tune: [A], matrix: {N: [1], A: [1, 2, 3], include: [{A: 1, B: 5}, {A: 2, B: 2}, {A: 3, B: 70}, {N: 1, K: 4}]}", "t=$B");
        VERIFY_CONTAINS(box.tune().text, "- {N: 1, A: 2}");
        box.commit();
        box.replace("gpuci.yml", "tune:", "tuned: {A: 3}, tune:");
        COMPARE_EXIT(box.against(), 3);
    }

    void aConfigurationThatIsSkippedDoesNotPassTheGate()
    {
        const Tunable box("tune: [A], requires: A < 2, matrix: {A: [1, 2]}", "t=1");
        box.write("gpuci.yml", box.read("gpuci.yml") + "- {name: other, run: 'true'}\n");
        box.commit();
        box.replace("gpuci.yml", "tune:", "tuned: {A: 2}, tune:");
        COMPARE_EXIT(box.against(), 1);
    }

    void paramNarrowsTheSearchAndLeavesThePresentConfiguration()
    {
        const Tunable box("tune: [A], matrix: {A: [1, 2, 3, 4]}", "t=$((100 / A))");
        const Finished done = box.tune({"--param", "A=2", "--param", "A=3"});
        QCOMPARE(winnerOf(searchIn(done)), "A=3");
        QCOMPARE(describe(searchIn(done).present), "A=1");
        // In each race the two take turns.
        const QByteArrayList last = box.calls().last(6);
        for (qsizetype i = 0; i < last.size(); i += 2)
            QVERIFY(last[i].trimmed() != last[i + 1].trimmed());
    }

    void luckInTheSearchNeitherWinsNorInflatesTheGain()
    {
        // A=2 is fast only the first time, and A=4 fails on its fifth run, which is in the last race.
        const Tunable box("tune: [A], matrix: {A: [1, 2, 3, 4]}",
            "seen=$(grep -c \"^$A \" \"$CALLS\")\ncase $A:$seen in 2:1) t=79 ;; 4:5) exit 1 ;; 4:*) t=78 ;; 3:*) t=80 ;; *) t=100 ;; esac");
        const Finished done = box.tune();
        const Search& search = searchIn(done);
        QCOMPARE(winnerOf(search), "A=3");
        QCOMPARE(search.finalist({{"A", "4"}})->finish, Finish::Failed);
        QCOMPARE(search.finalist(search.present)->ratio.value().value, 1.25);
    }

    void aTieIsNoReasonToChange()
    {
        const Finished done = Tunable("tune: [A], matrix: {A: [1, 2]}", "t=$((1002 - A))").tune();
        COMPARE_EXIT(done, 0);
        VERIFY_CONTAINS(done.text, "in a tie with the present configuration");
        QVERIFY(!done.text.contains("tuned:"));
    }

    void eachMachineAndSizeHasItsWinnerAndOneServesAll()
    {
        const Tunable box("tune: [A], matrix: {N: [1, 3], A: [1, 2, 3, 4, 5]}", "d=$((A - N - SHIFT))\nt=$((100 + d * d * 10))");
        box.write("gpuci.yml",
            box.read("gpuci.yml") + "targets: [{name: a, provider: local, env: {SHIFT: 0}}, {name: b, provider: local, env: {SHIFT: 2}}]");
        const Finished done = box.tune();
        COMPARE_EXIT(done, 0);
        QStringList winners;
        for (const Search& search : done.run.tuning->searches)
            winners << search.title() + ": " + winnerOf(search) + ", " + describe(search.common);
        winners.sort();
        QCOMPARE(
            winners, (QStringList{"job N=1 on a: A=1, A=3", "job N=1 on b: A=3, A=3", "job N=3 on a: A=3, A=3", "job N=3 on b: A=5, A=3"}));
        VERIFY_CONTAINS(done.text, "It loses most, 40%");
    }

    void aRateIsBestWhenItIsHighest()
    {
        const Tunable box("tune: [A], matrix: {A: [1, 3, 2]}", "t=$A");
        box.replace("gpuci.yml", "name: t,", "name: t, better: higher,");
        QCOMPARE(winnerOf(searchIn(box.tune())), "A=3");
    }

    void aKilledSearchGoesOnWhereItWas()
    {
        const Tunable box("tune: [A, B], matrix: {A: [1, 2, 3, 4, 5], B: [1, 2, 3, 4, 5]}",
            "t=$((10 * A + B))\nfor i in $(seq 600); do [ $(wc -l <\"$CALLS\") = 12 ] && [ ! -e \"$CALLS.go\" ] || break; sleep 0.1; done");
        const std::unique_ptr<QProcess> first = box.start({"tune", "job", "--timeout", "600"});
        QVERIFY(QTest::qWaitFor([&] { return QFile::exists(box.path(".git/calls")) && box.calls().size() == 12; }, 400'000));
        first->kill();
        first->waitForFinished();
        box.write(".git/calls.go", {});
        const Finished done = box.tune({"--evaluations", "14"});
        QCOMPARE(searchIn(done).resumed, 8U);
        QCOMPARE(searchIn(done).evaluations.size(), 14U);
        QCOMPARE(searchIn(box.tune({"--evaluations", "2"})).resumed, 0U);
    }

    void withoutAPassingConfigurationItFails()
    {
        const Finished done = Tunable("tune: [A], matrix: {A: [1, 2]}", "exit 1").tune();
        COMPARE_EXIT(done, 1);
        VERIFY_CONTAINS(done.text, "no configuration passed");
        VERIFY_CONTAINS(Tunable("matrix: {A: [1, 2]}", "t=1").run({"tune", "job"}).text, "job has nothing to tune");
    }

    void wrongAndBrokenKernelsNeverWin_data()
    {
        QTest::addColumn<QByteArray>("check");
        QTest::addColumn<QString>("against");
        QTest::newRow("checked") << QByteArray(", check: {against: plain}") << "its check";
        QTest::newRow("against itself") << QByteArray(", check: {against: {block: 32, grid: 2}}") << "the present configuration";
        QTest::newRow("unchecked") << QByteArray() << "the present configuration";
    }

    void wrongAndBrokenKernelsNeverWin()
    {
        QFETCH(QByteArray, check);
        QFETCH(QString, against);
        const Sandbox box;
        box.write("k.cl", summing);
        box.write("gpuci.yml",
            "benchmarks: [{name: k, source: k.cl, kernel: twice, tune: [MODE], matrix: {MODE: [400000, 1, 2, 3, 4, 400]}, defines: {MODE: "
            "MODE},\n"
            "  block: 64, grid: 1, args: {x: {size: 64}, y: {size: 64, role: out}}"
                + check + "}]");
        const Finished done = box.results({"tune", "--processes", "2", "-n", "3", "-w", "1"});
        const Search& search = searchIn(done);
        QCOMPARE(winnerOf(search), "MODE=400");
        QCOMPARE(search.check, against);
        std::map<QString, Status> statuses;
        for (const Evaluation& each : search.evaluations)
            statuses[each.configuration.at(0).value] = each.status;
        QCOMPARE(statuses["1"], Status::WrongOutput);
        QVERIFY(search.finalist({{"MODE", "4"}}) == nullptr || statuses["4"] == Status::WrongOutput); // wrong only on signed inputs
        QCOMPARE(statuses["2"], Status::CompileError);
        QCOMPARE(statuses["3"], Status::RuntimeError);
    }

    void aReferenceDoesNotFollowTheTunedGrid()
    {
        const Sandbox box;
        box.write("k.cl", R"(#define KERNEL(name) __kernel void name(__global const float* x, __global float* y)
KERNEL(plain) { int i = get_global_id(0); y[i] += x[i]; }
KERNEL(good) { for (int k = 0, i = get_global_id(0) * W; k < W; ++k) y[i + k] += x[i + k]; }
KERNEL(bad) { int i = get_global_id(0); y[i] += x[i]; })");
        box.write("gpuci.yml",
            "benchmarks: [{name: k, source: k.cl, tune: [W], matrix: {W: [1, 4]}, defines: {W: W}, block: 16, grid: 4 / W,\n"
            "  args: {x: {size: 64}, y: {size: 64}}, check: {against: plain}, variants: {good: {kernel: good}, bad: {kernel: bad}}}]");
        const Finished done = box.results({"tune", "--processes", "2", "-n", "3"});
        QCOMPARE(searchIn(done, 0).evaluations.at(1).status, Status::Pass);
        QCOMPARE(searchIn(done, 1).evaluations.at(1).status, Status::WrongOutput);
    }

    void anOutputThatCannotBeComparedHasNoWinner()
    {
        const Sandbox box;
        box.write("k.cl", "__kernel void k(__global float* y, int v) { int i = get_global_id(0); y[i] = v ? 0 : i ? i : NAN; }");
        box.write("gpuci.yml",
            "benchmarks: [{name: k, source: k.cl, kernel: k, tune: [V], matrix: {V: [0, 1]}, block: 64, grid: 1,\n"
            "  args: {v: V, y: {size: 64, role: out}}}]");
        const Finished done = box.results({"tune", "--processes", "2", "-n", "3"});
        COMPARE_EXIT(done, 1);
        VERIFY_CONTAINS(searchIn(done).problem, "NaN never passes");
    }

    void theExamplePasses()
    {
        const Sandbox box;
        const QString example = GPUCI_SOURCE_DIR "/kernels/examples/tuning/gpuci.yml";
        COMPARE_EXIT(box.test({"-c", example, "--param", "TM=1", "--param", "TM=2"}), 0);
    }
};

QTEST_GUILESS_MAIN(TuneTest)
#include "tune_test.moc"
