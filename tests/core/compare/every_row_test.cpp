// No row slips away from the gate.

#include "core/result/outcome.h"
#include "tests/support/repository.h"

#include <random>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

constexpr auto twoBenchmarks = R"(benchmarks:
  - {name: gemm, files: [a.sh], run: sh a.sh, matrix: {N: [1000]}, METRIC}
  - {name: other, files: [b.sh], run: sh b.sh, METRIC})";

/// Committed, and saved as the baseline "old".
struct Gated : Repository {
    explicit Gated(const QString& project, const QByteArray& script = "echo t: 10 ms\n")
    {
        define(project);
        write("a.sh", script);
        says("b.sh", 10);
        write(".gitignore", ".gpuci\n");
        commit();
        run({"test", "--save-baseline", "old"});
    }
};

const QList<QStringList> reruns{{"test", "--against", "main"}, {"test", "--baseline", "old"}};
const QStringList stored{"test", "--baseline", "old", "--stored"};
const QList<QStringList> everyWay{reruns[0], reruns[1], stored};

/// One of three benchmarks, whose time grows with its size.
struct Edited {
    QString name;
    QString script;
    QString metric = "t";
    QString key = "N";
    QString sizes = "1, 2";
    QString moreKeys = {};
    QString moreFiles = {};
    int factor = 1;
};

void writeProject(const Repository& user, const std::vector<Edited>& benchmarks)
{
    QString yaml = "benchmarks:";
    for (const Edited& each : benchmarks) {
        yaml += text(R"(
  - {{name: {}, files: [{}{}], run: sh {} ${}, matrix: {{{}: [{}]{}}}, metrics: [{{name: {}, pattern: 't: (\S+ ms)'}}]}})",
            each.name, each.script, each.moreFiles, each.script, each.key, each.key, each.sizes, each.moreKeys, each.metric);
        user.write(each.script, text("# kernel {}\necho t: $(($1 * {})) ms\n", &each - benchmarks.data(), 10 * each.factor).toUtf8());
    }
    user.define(yaml);
}

void editHarmlessly(const Repository& user, Edited& edited, std::mt19937& random)
{
    const auto sometimes = [&] { return random() % 3 == 0; };
    const auto move = [&](const QString& path) { QFile::remove(user.path(std::exchange(edited.script, path))); };
    if (sometimes())
        edited.name += "-renamed";
    if (sometimes())
        edited.metric = "time";
    if (sometimes())
        edited.key = "SIZE";
    if (sometimes())
        edited.sizes = random() % 2 == 0 ? "1, 2, 64" : "16, 32";
    if (sometimes())
        edited.moreKeys = random() % 2 == 0 ? ", TYPE: [f32]" : ", TYPE: [f32, f16]";
    if (sometimes())
        move("src/" + edited.script);
    if (sometimes())
        move(QString(edited.script).replace(".sh", "-2.sh"));
    if (sometimes())
        edited.moreFiles = ", ignored/input";
    if (random() % 8 == 0)
        move("ignored/" + edited.script);
}

} // namespace

class EveryRowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aRowIsFollowedThroughEdits_data()
    {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        QTest::addColumn<int>("byStoredNumbers");
        QTest::newRow("benchmark") << "name: gemm" << "name: sgemm" << 3;
        QTest::newRow("metric") << "[1000]}, metrics: [{name: t" << "[1000]}, metrics: [{name: time" << 3;
        QTest::newRow("variant") << "name: gemm," << "name: gemm, variants: {plain: {}}," << 3;
        QTest::newRow("size") << "1000" << "1024" << 4;
        QTest::newRow("new key") << "[1000]" << "[1000], DTYPE: [f32]" << 4;
        QTest::newRow("renamed key") << "{N:" << "{SIZE:" << 4;
        QTest::newRow("removed key") << "matrix: {N: [1000]}, " << "" << 4;
    }

    void aRowIsFollowedThroughEdits()
    {
        QFETCH(QString, before);
        QFETCH(QString, after);
        QFETCH(int, byStoredNumbers);
        const Gated user(twoBenchmarks);
        user.replace("gpuci.yml", before.toUtf8(), after.toUtf8());
        for (const QStringList& command : reruns) {
            const Finished done = user.results(command);
            COMPARE_EXIT(done, 0);
            QCOMPARE(Outcome(done.run).compared, 2);
        }
        user.says("a.sh", 50);
        for (const QStringList& command : reruns)
            COMPARE_EXIT(user.run(command), 3);
        COMPARE_EXIT(user.results(stored), byStoredNumbers);
        COMPARE_EXIT(user.run({"compare", "old", "latest"}), byStoredNumbers);
    }

    void aNewSizeCanBeChosenAlone()
    {
        const Gated user(twoBenchmarks);
        user.replace("gpuci.yml", "[1000]", "[1000, 2000]");
        user.says("a.sh", 50);
        COMPARE_EXIT(user.against({"--param", "N=2000"}), 3);
    }

    void aSizeThatTheBaselineCannotRunIsNew()
    {
        const Gated user(twoBenchmarks, "test $N = 1000 && echo t: 10 ms\n");
        user.says("a.sh", 10);
        user.replace("gpuci.yml", "[1000]", "[1000, 2000]");
        const Finished done = user.against();
        COMPARE_EXIT(done, 0);
        QCOMPARE(comparisonIn(done, "gemm N=2000").verdict, Verdict::New);
        user.replace("gpuci.yml", "1000, ", "");
        COMPARE_EXIT(user.against(), 4);
    }

    void otherWorkUnderANewKeyIsNoRegression()
    {
        const Gated user(twoBenchmarks);
        user.replace("gpuci.yml", "[1000]", "[1000], BITS: [32, 64]");
        user.write("a.sh", "echo t: $((BITS * 10 / 32)) ms\n");
        const Finished done = user.against();
        COMPARE_EXIT(done, 4);
        VERIFY_CONTAINS(comparisonIn(done, "gemm N=1000 BITS=64").reason, "do not read BITS");
    }

    void deletedAndNewBenchmarksPassAndAreNamed()
    {
        const Gated user(twoBenchmarks);
        user.write("c.sh", "printf 'a wholly other program takes t: 70 ms'\n");
        user.replace("gpuci.yml", "name: gemm, files: [a.sh], run: sh a.sh", "name: fft, files: [c.sh], run: sh c.sh");
        for (const QStringList& command : everyWay) {
            const Finished done = user.results(command);
            COMPARE_EXIT(done, 0);
            VERIFY_CONTAINS(Outcome(done.run).headline, "; new: fft; removed: gemm");
        }
    }

    void aCaseThatMovesToALikeBenchmarkIsNotNew()
    {
        const Gated user(QString(twoBenchmarks).replace("[1000]", "[1, 2]"));
        user.write("a.sh", "echo t: $((N == 2 ? 50 : 10)) ms\n");
        user.replace("gpuci.yml", "[1, 2]", "[1]");
        user.define(user.read("gpuci.yml") + "  - {name: large, files: [a.sh], run: sh a.sh, matrix: {N: [2]}, METRIC}");
        for (const QStringList& command : everyWay)
            COMPARE_EXIT(user.run(command), 4);
    }

    void anInsertedLineDoesNotShiftTheOthers()
    {
        const Gated user(QString(twoBenchmarks).replace("METRIC}\n", "metrics: [{name: t, pattern: 't: (\\S+ ms)'}]}\n"),
            "echo t: 50 ms; echo t: 10 ms\n");
        user.write("a.sh", "echo t: 1 ms; echo t: 10 ms; echo t: 50 ms\n");
        for (const QStringList& command : everyWay)
            COMPARE_EXIT(user.run(command), 4);
    }

    void aWordThatTheBaselineNeverHadIsNoRegression()
    {
        const Gated user(QString(twoBenchmarks).replace("N: [1000]", "TYPE: [f32]"), "echo t: 10 ms # for any $TYPE\n");
        user.replace("gpuci.yml", "[f32]", "[f32, f64]");
        user.write("a.sh", "if [ $TYPE = f64 ]; then echo t: 20 ms; else echo t: 10 ms; fi\n");
        const Finished done = user.against();
        COMPARE_EXIT(done, 4);
        VERIFY_CONTAINS(comparisonIn(done, "gemm TYPE=f64").reason, "may not know TYPE=f64");
    }

    void aShardOfOnlyNewBenchmarksPasses()
    {
        const Gated user(twoBenchmarks);
        user.write("c.sh", "printf 'a wholly other program takes t: 70 ms'\n");
        user.define(user.read("gpuci.yml") + "  - {name: fft, files: [c.sh], run: sh c.sh, METRIC}");
        for (const char* shard : {"1/3", "2/3", "3/3"})
            COMPARE_EXIT(user.against({"--shard", shard}), 0);
    }

    void savingOneTargetKeepsItsTwin()
    {
        const Gated user(QString("targets: [{name: one, provider: local}, {name: two, provider: local}]\n") + twoBenchmarks);
        COMPARE_EXIT(user.run({"test", "--target", "one", "--save-baseline", "old", "--replace"}), 0);
        QCOMPARE(user.results({"baseline", "show", "old"}).run.results.size(), 4);
    }

    void aRowThatGivesNoFigureFails_data()
    {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("script");
        QTest::addColumn<int>("code");
        QTest::addColumn<QString>("words");
        QTest::newRow("no longer printed") << "" << "echo n=1 t: 10 ms; echo n=2 t: 2.5 s" << 1 << "no longer printed";
        QTest::newRow("skipped") << "skip_exit_code: 77, " << "exit 77" << 1 << "now it is skipped";
        QTest::newRow("allowed to time out") << "allow_failure: true, timeout: 2, " << "sleep 60" << 3 << "the baseline finished";
        QTest::newRow("allowed to crash") << "allow_failure: true, " << "exit 1" << 0 << "(allowed)";
    }

    void aRowThatGivesNoFigureFails()
    {
        QFETCH(QString, keys);
        QFETCH(QString, script);
        QFETCH(int, code);
        QFETCH(QString, words);
        const Gated user(text(R"(benchmarks:
  - {{name: a, {}files: [a.sh], run: sh a.sh, matrix: {{M: [1, 2]}}, metrics: [{{name: t, pattern: 'n=(?<n>\d+) t: (\S+ ms)'}}]}})",
                             keys),
            "echo n=1 t: 10 ms; echo n=2 t: 10 ms\n");
        user.write("a.sh", "if [ $M = 2 ]; then " + script.toUtf8() + "; exit; fi\n" + user.read("a.sh"));
        for (const QStringList& command : everyWay) {
            const Finished done = user.run(command);
            COMPARE_EXIT(done, code);
            VERIFY_CONTAINS(done.text, words);
        }
        user.replace("gpuci.yml", "name: a, ", "name: a, x-revision: 2, ");
        COMPARE_EXIT(user.against(), code == 1 ? 0 : code);
    }

    void aRowThatWasAlwaysSkippedFailsNothing()
    {
        const Gated user("benchmarks: [{name: a, files: [a.sh], run: sh a.sh, skip_exit_code: 77, matrix: {M: [0, 77]}, METRIC}]",
            "echo t: 10 ms; exit $M\n");
        for (const QStringList& command : everyWay)
            COMPARE_EXIT(user.run(command), 0);
    }

    void aKernelThatNoLongerFitsFails()
    {
        const Repository user;
        user.write("k.cl",
            "#define SCALE 1\nkernel void k(global float* y, int n) { local float t[W * SCALE]; t[get_local_id(0) % W] = y[0]; "
            "barrier(CLK_LOCAL_MEM_FENCE); y[get_global_id(0)] = t[n % W]; }\n");
        user.define("benchmarks: [{name: k, source: k.cl, kernel: k, defines: {W: W}, matrix: {W: [1, 1024]}, args: {n: 256}}]");
        user.commit();
        user.replace("k.cl", "SCALE 1", "SCALE (W > 1 ? 100000 : 1)");
        const Finished done = user.test({"--against", "main"});
        COMPARE_EXIT(done, 1);
        VERIFY_CONTAINS(done.row("k W=1024").error, "the baseline measured it");
    }

    void aBareFilesKernelIsFollowed()
    {
        const Repository user;
        user.write("k.cl", "kernel void scale(global float* y, int n) { y[get_global_id(0)] *= 2; }\n");
        user.commit();
        user.write("src/k.cl", user.read("k.cl").replace("scale", "twice"));
        QFile::remove(user.path("k.cl"));
        const Finished done = user.test({"src/k.cl", "--against", "main"});
        QVERIFY2(comparisonIn(done, "twice").baselineValue, qPrintable(done.text));
    }

    void harmlessEditsNeitherHideNorFakeASlowdown()
    {
        for (unsigned seed = 0; seed < 30; ++seed) {
            std::mt19937 random(seed);
            const Repository user;
            std::vector<Edited> benchmarks{{"a", "a.sh"}, {"b", "b.sh"}, {"c", "c.sh"}};
            writeProject(user, benchmarks);
            user.write(".gitignore", "ignored/\n.gpuci\n");
            user.write("ignored/input", "");
            user.commit();
            QStringList command = everyWay[seed % 3] + QStringList{"--processes", "2"};
            if (command.contains("old"))
                user.run({"test", "--save-baseline", "old", "--processes", "2"});

            for (Edited& each : benchmarks)
                editHarmlessly(user, each, random);
            writeProject(user, benchmarks);
            const auto account = [&](const Finished& done) {
                return text("seed {}\n{}\n{}", seed, QString(user.read("gpuci.yml")), done.text);
            };
            const Finished harmless = user.run(command);
            QVERIFY2(harmless.code == 0 || harmless.code == 4, qPrintable(account(harmless)));

            benchmarks[random() % 3].factor = 5;
            writeProject(user, benchmarks);
            const Finished slowed = user.run(command);
            QVERIFY2(slowed.code == 3 || slowed.code == 4, qPrintable(account(slowed)));
        }
    }

    void anEmptyValueIsAUsageError()
    {
        const Gated user(twoBenchmarks);
        for (const QStringList& words :
            QList<QStringList>{{"--against", ""}, {"--against=", "gemm"}, {"--baseline", " "}, {"--json", ""}, {""}})
            COMPARE_EXIT(user.run(QStringList{"test"} + words), 2);
    }

    void aMisspeltGuardIsAnError()
    {
        const Gated user(twoBenchmarks);
        const QByteArray clean = user.read("gpuci.yml");
        for (const char* key : {"checks: {contains: x}", "treshold: 1%", "contains: x", "must-run: true"}) {
            user.write("gpuci.yml", QByteArray(clean).replace("name: gemm,", QByteArray("name: gemm, ") + key + ','));
            const Finished done = user.run({"test"});
            COMPARE_EXIT(done, 2);
            VERIFY_CONTAINS(done.text, "gpuci.yml:2: ");
        }
        // The change that mends it can still be compared.
        user.commit();
        user.write("gpuci.yml", QByteArray(clean).replace("name: gemm,", "name: gemm, description: harmless,"));
        COMPARE_EXIT(user.against(), 0);
    }

    void savingAPartKeepsTheOtherRows()
    {
        const Gated user(R"(benchmarks:
  - {name: a, files: [a.sh], run: sh a.sh, matrix: {N: [1, 2]}, METRIC}
  - {name: b, files: [a.sh], run: sh a.sh, METRIC})");
        user.says("a.sh", 50);
        COMPARE_EXIT(user.run({"test", "b", "--save-baseline", "old", "--replace"}), 0);
        COMPARE_EXIT(user.run({"test", "--param", "N=2", "--save-baseline", "old", "--replace"}), 0);
        for (const QStringList& command : {reruns[1], stored}) {
            const Finished done = user.results(command);
            COMPARE_EXIT(done, 3);
            QCOMPARE(comparisonIn(done, "a N=1").baselineValue, 10);
            QCOMPARE(comparisonIn(done, "a N=2").baselineValue, 50);
            QCOMPARE(comparisonIn(done, "b").baselineValue, 50);
        }
        user.replace("gpuci.yml", "[1, 2]", "[2]");
        COMPARE_EXIT(user.run({"test", "--save-baseline", "old", "--replace"}), 0);
        const Run whole = user.results({"baseline", "show", "old"}).run;
        QCOMPARE(whole.results.size(), 2);
        QVERIFY(whole.earlier.empty());
    }

    void anUnfitRunBecomesABaselineOnlyIfForced()
    {
        const Gated user(twoBenchmarks);
        user.says("a.sh", 50);
        const QStringList gateAndSave = reruns[1] + QStringList{"--save-baseline", "old", "--replace"};
        COMPARE_EXIT(user.run(gateAndSave), 3);
        COMPARE_EXIT(user.run(gateAndSave), 3);
        COMPARE_EXIT(user.run({"baseline", "save", "old", "--replace"}), 1);
        COMPARE_EXIT(user.run(gateAndSave + QStringList{"--force"}), 3);
        COMPARE_EXIT(user.run(gateAndSave), 0);

        user.run({"test", "--shard", "1/2", "--json", "part.json"});
        VERIFY_CONTAINS(user.run({"baseline", "save", "half", "part.json"}).text, "only part 1/2");

        user.write("b.sh", text("touch {}; sleep 60\n", "\"" + user.path("started") + "\"").toUtf8());
        const auto app = user.start({"test"});
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(user.path("started")), 60'000);
        app->kill();
        app->waitForFinished();
        VERIFY_CONTAINS(user.run({"baseline", "save", "killed"}).text, "did not finish");
        QCOMPARE(QDir(user.path(".gpuci/baselines")).entryList(QDir::Files), QStringList{"old.json"});
    }

    void aDamagedBaselineCanBeReplacedOrDeleted()
    {
        const Gated user(twoBenchmarks);
        for (const QStringList& command :
            QList<QStringList>{{"test", "--save-baseline", "old", "--replace"}, {"baseline", "delete", "old"}}) {
            user.write(".gpuci/baselines/old.json", "<<<<<<< HEAD\n{");
            COMPARE_EXIT(user.run(command), 0);
        }
        QCOMPARE(QDir(user.environment.value("XDG_DATA_HOME") + "/gpuci-app/damaged-baselines").entryList(QDir::Files).size(), 2);
    }

    void noOlderReportOutlivesARunThatStopsEarly()
    {
        const Gated user(twoBenchmarks);
        const QStringList reports{"test", "--json", "r.json", "--junit=r.xml"};
        for (const QStringList& mistake : QList<QStringList>{{"--against", "nowhere"}, {"--no-such-flag"}, {"--against", ""}}) {
            COMPARE_EXIT(user.run(reports), 0);
            QVERIFY(user.run(reports + mistake).code != 0);
            QVERIFY(!QFile::exists(user.path("r.json")) && !QFile::exists(user.path("r.xml")));
        }
        COMPARE_EXIT(user.run(reports), 0);
        COMPARE_EXIT(user.run(reports + QStringList{"--baseline", "r.json"}), 0);
        COMPARE_EXIT(user.run({"test", "--json", "a.sh", "--no-such-flag"}), 2);
        QVERIFY(QFile::exists(user.path("a.sh")));
    }

    void aFailedWriteFailsTheRun()
    {
        const Gated user(twoBenchmarks);
        const Finished done = user.run({"test", "--json", "/dev/full"});
        COMPARE_EXIT(done, 1);
        VERIFY_CONTAINS(done.text, "No space left");

        QProcess app;
        app.setWorkingDirectory(user.path());
        app.setProcessEnvironment(user.environment);
        app.setStandardOutputFile("/dev/full");
        app.start(GPUCI_APP, {"test", "--json", "-"});
        app.waitForFinished(120'000);
        QCOMPARE(app.exitCode(), 1);
        VERIFY_CONTAINS(app.readAllStandardError(), "No space left");
    }
};

QTEST_GUILESS_MAIN(EveryRowTest)
#include "every_row_test.moc"
