// Both sides of a comparison are what they claim to be.

#include "core/store/git.h"
#include "tests/support/repository.h"

using namespace gpuci;
using namespace gpuci::testing;

namespace {

void setAge(const QString& path, int seconds)
{
    QFile file(path);
    file.open(QIODevice::ReadWrite);
    file.setFileTime(QDateTime::currentDateTime().addSecs(-seconds), QFile::FileModificationTime);
}

} // namespace

class OwnSidesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void absolutePathsLeadToEachSidesCopy_data()
    {
        QTest::addColumn<QString>("keys");
        QTest::newRow("double quotes") << R"(run: 'sh "HERE/src/a.sh"')";
        QTest::newRow("single quotes") << R"(run: "sh 'HERE/src/a.sh'")";
        QTest::newRow("after cd") << R"(run: "cd 'HERE/src' && sh a.sh")";
        QTest::newRow("data") << "data: {repo: 'HERE'}, run: sh repo/src/a.sh";
        QTest::newRow("env") << R"(env: {A: 'HERE/src/a.sh'}, run: 'sh "$A"')";
        QTest::newRow("the CI's variable") << R"(run: 'sh "$WORKSPACE/src/a.sh"')";
        QTest::newRow("home") << R"(run: 'sh ~/my\ café/src/a.sh')";
        QTest::newRow("the target's variable") << "files: [via.sh], run: sh via.sh";
        QTest::newRow("built in the tree") << R"(build: "cp 'HERE/src/a.sh' 'HERE/made.sh'", run: "sh 'HERE/made.sh'")";
        QTest::newRow("with ignored data") << R"(run: "cd 'HERE' && cat big/input && sh src/a.sh")";
    }

    void absolutePathsLeadToEachSidesCopy()
    {
        QFETCH(QString, keys);
        Repository user;
        user.environment.insert("WORKSPACE", user.path());
        user.environment.insert("HOME", user.path(".."));
        user.define(text("targets: [{{name: box, provider: local, env: {{LIB: 'HERE/src'}}}}]\nbenchmarks: [{{name: a, {}, METRIC}}]", keys)
                .replace(keys.contains("via.sh") ? "UNUSED" : "'HERE/src'}", "none}"));
        user.write(".gitignore", "big/\nmade.sh\n");
        user.write("big/input", "");
        user.write("via.sh", "sh \"$LIB/a.sh\"\n");
        user.says("made.sh", 1);
        user.says("src/a.sh", 10);
        user.commit();
        COMPARE_EXIT(user.against(), 0);
        user.says("src/a.sh", 50);
        const Finished done = user.against();
        COMPARE_EXIT(done, 3);
        QCOMPARE(comparisonIn(done, "a").baselineValue, 10);
        QCOMPARE(user.read("made.sh"), "echo t: 1 ms\n");
    }

    void aPathThatSetupExportsLeadsToEachSidesCopy()
    {
        const Repository user;
        const QString box = R"({name: box, provider: local, setup: "export LIB='HERE/src':$LIB"})";
        const QString benchmarks = "]\nbenchmarks: [{name: a, files: [via.sh], run: sh via.sh, METRIC}]";
        user.define("targets: [" + box + benchmarks);
        user.write("via.sh", "sh \"${LIB%%:*}/a.sh\"\n");
        user.says("src/a.sh", 10);
        user.commit();
        user.says("src/a.sh", 50);
        COMPARE_EXIT(user.against(), 3);
        user.define("targets: [" + box + ", " + QString(box).replace("box", "other").replace(":$LIB", "") + benchmarks);
        COMPARE_EXIT(user.against(), 4);
    }

    void aMovedProjectIsNamed()
    {
        const Repository user;
        user.define("benchmarks: [{name: a, run: 'echo t: 1 ms', METRIC}]");
        user.commit();
        user.write("bench/gpuci.yml", user.read("gpuci.yml"));
        QFile::remove(user.path("gpuci.yml"));
        const Finished done = user.run({"test", "--config", "bench/gpuci.yml", "--against", "main"});
        COMPARE_EXIT(done, 4);
        VERIFY_CONTAINS(done.text, "it has the project at ../gpuci.yml");
    }

    void aHeaderFoundByAFlagIsEachSidesOwn()
    {
        const Repository user;
        user.write("inc/cfg.h", "#define IT 1\n");
        user.write("k.cl", "#include \"cfg.h\"\nkernel void k(global float* y, int n) { y[get_global_id(0)] *= IT + 1; }\n");
        user.define(R"(benchmarks: [{name: k, source: k.cl, kernel: k, flags: ['"-IHERE/inc"'], args: {n: 64}}])");
        user.commit();
        QVERIFY(comparisonIn(user.test({"--against", "main"}), "k").identical);
        user.write("inc/cfg.h", "#define IT 2\n");
        const Finished done = user.test({"--against", "main"});
        QVERIFY2(!comparisonIn(done, "k").identical && comparisonIn(done, "k").baselineValue, qPrintable(done.text));
    }

    void codeThatTheCommitLacksIsNotComparable_data()
    {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("script");
        QTest::newRow("ignored") << "files: [made.sh], run: sh made.sh" << "made.sh";
        QTest::newRow("ignored, and run by another") << "files: [made.sh, via.sh], run: sh via.sh" << "made.sh";
        QTest::newRow("ignored, by its absolute path") << R"(run: "sh 'HERE/made.sh'")" << "made.sh";
        QTest::newRow("ignored, through data") << "data: {top: 'HERE'}, files: [b.sh], run: sh top/made.sh" << "made.sh";
        QTest::newRow("outside") << "files: [../lib/a.sh], run: sh ../lib/a.sh" << "../lib/a.sh";
        QTest::newRow("outside, through data") << "data: {lib: 'HERE/../lib'}, run: sh lib/a.sh" << "../lib/a.sh";
        QTest::newRow("never added") << "files: [late.sh], run: sh late.sh" << "late.sh";
    }

    void codeThatTheCommitLacksIsNotComparable()
    {
        QFETCH(QString, keys);
        QFETCH(QString, script);
        const Repository user;
        user.define(text("benchmarks: [{{name: a, {}, METRIC}}, {{name: b, files: [b.sh], run: sh b.sh, METRIC}}]", keys));
        user.write(".gitignore", "made.sh\n");
        user.write("via.sh", "sh made.sh\n");
        user.says("b.sh", 10);
        user.commit();
        user.says(script, 50);
        const Finished done = user.against();
        COMPARE_EXIT(done, 4);
        VERIFY_CONTAINS(comparisonIn(done, "a").reason, script.section('/', -1));
        VERIFY_CONTAINS(comparisonIn(done, "a").reason, "Commit");
        QCOMPARE(comparisonIn(done, "b").verdict, Verdict::Same);
    }

    void otherBorrowedFilesAreListed()
    {
        const Repository user;
        user.define("benchmarks: [{name: a, files: [a.sh, input.dat], run: sh a.sh, METRIC}]");
        user.write(".gitignore", "*.dat\n");
        user.write("input.dat", "1");
        user.says("a.sh", 10);
        user.commit();
        const Finished done = user.against();
        COMPARE_EXIT(done, 0);
        VERIFY_CONTAINS(done.row("a").warnings.join(' '), "both sides took input.dat");
    }

    void nothingStaleBeatsMake()
    {
        const Repository user;
        user.define("benchmarks: [{name: a, files: [.], build: make, run: ./prog, METRIC}]");
        user.write("Makefile", "prog: main.c\n\tcc -o prog main.c\nmain.c: main.c.in\n\tcp main.c.in main.c\n");
        for (const char* name : {"main.c.in", "main.c"})
            user.write(name, "int puts(const char*);\nint main() { return !puts(\"t: 10 ms\"); }\n");
        user.commit();
        QVERIFY(remote::runTool("make", {"-C", user.path()}).succeeded);
        COMPARE_EXIT(user.run({"test", "--save-baseline", "old"}), 0);

        user.replace("main.c.in", "10 ms", "50 ms");
        setAge(user.path("main.c"), 60);
        COMPARE_EXIT(user.against(), 3);
        COMPARE_EXIT(user.run({"test", "--baseline", "old"}), 3);

        // A binary of another version, which is newer than all its sources.
        user.replace("main.c", "10 ms", "50 ms");
        setAge(user.path("main.c"), 60);
        setAge(user.path("main.c.in"), 120);
        COMPARE_EXIT(user.against(), 3);
    }

    void aBuildGetsTheValuesThatItsScriptsRead_data()
    {
        QTest::addColumn<QString>("build");
        QTest::newRow("a script") << "sh tools/compile.sh";
        QTest::newRow("a script's script") << "sh outer.sh";
        QTest::newRow("not by a dollar") << "echo echo t: $(printenv MS) ms >made";
    }

    void aBuildGetsTheValuesThatItsScriptsRead()
    {
        QFETCH(QString, build);
        const Repository user;
        user.define(
            text("benchmarks: [{{name: a, files: [.], build: '{}', run: ': $MS; sh made', matrix: {{MS: [10, 50]}}, METRIC}}]", build));
        user.write("tools/compile.sh", "echo \"echo t: ${MS:-1} ms\" >made\n");
        user.write("outer.sh", "sh tools/compile.sh\n");
        const Finished done = user.test();
        QCOMPARE(done.row("a MS=10").metrics.at(0).value(), 10);
        QCOMPARE(done.row("a MS=50").metrics.at(0).value(), 50);
    }

    void changedSettingsHeadEveryReport_data()
    {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        QTest::addColumn<QString>("words");
        QTest::newRow("env") << "MODE: a" << "MODE: b" << "another env MODE";
        QTest::newRow("setup") << "setup: 'true'" << "setup: ':'" << "another setup";
        QTest::newRow("threshold") << "threshold: 5%" << "threshold: 900%" << "the threshold rose from 5% to 900%";
        QTest::newRow("check") << "check: {contains: ms}, " << "" << "no longer requires";
        QTest::newRow("allow_failure") << "run: sh" << "allow_failure: true, run: sh" << "allow_failure was set";
    }

    void changedSettingsHeadEveryReport()
    {
        QFETCH(QString, before);
        QFETCH(QString, after);
        QFETCH(QString, words);
        const Repository user;
        user.define("threshold: 5%\ntargets: [{name: box, provider: local, env: {MODE: a}, setup: 'true'}]\n"
                    "benchmarks: [{name: a, files: [a.sh], check: {contains: ms}, run: sh a.sh, METRIC}]");
        user.says("a.sh", 10);
        user.commit();
        COMPARE_EXIT(user.run({"test", "--save-baseline", "old"}), 0);
        QCOMPARE(user.against().run.comparison->changedSettings, QStringList());

        user.replace("gpuci.yml", before.toUtf8(), after.toUtf8());
        VERIFY_CONTAINS(user.run({"test", "--baseline", "old"}).text, words);
        const Finished done = user.against({"--markdown", "r.md", "--html", "r.html", "--junit", "r.xml", "--csv", "r.csv"});
        VERIFY_CONTAINS(done.text.section("Benchmark", 0, 0), words);
        VERIFY_CONTAINS(QString(user.read("r.md")).section("###", 0, 0).remove('\\').remove('`'), words);
        for (const char* report : {"r.html", "r.xml", "r.csv"})
            VERIFY_CONTAINS(user.read(report), words);
    }

    void aCommitsFilesComeAsACheckoutGivesThem()
    {
        const Repository user;
        user.write(".gitattributes", "*.bat eol=crlf\n");
        user.write("a b.bat", "one\ntwo\n");
        user.write("empty", "");
        user.write("binary", QByteArray("\n missing\n\0\n", 12));
        user.commit();
        const GitTree tree(user.path(), "main");
        QCOMPARE(tree.find("a b.bat")->content, "one\r\ntwo\r\n");
        QCOMPARE(tree.find("empty")->content, "");
        QCOMPARE(tree.find("binary")->content, user.read("binary"));
        QVERIFY(!tree.find("other"));
    }
};

QTEST_GUILESS_MAIN(OwnSidesTest)
#include "own_sides_test.moc"
