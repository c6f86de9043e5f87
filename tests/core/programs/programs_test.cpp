// Program benchmarks, through the real application on this machine.

#include "core/plan/case_subset.h"
#include "core/plan/listing.h"
#include "core/result/merge.h"
#include "core/result/outcome.h"
#include "core/store/history.h"
#include "remote/tool.h"
#include "tests/support/sshd.h"

#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

/// Its programs can note what they do in $NOTES.
struct User : Sandbox {
    explicit User(const QByteArray& benchmarks)
    {
        environment.insert("NOTES", path("notes"));
        write("gpuci.yml", "benchmarks:" + benchmarks + '\n');
    }

    /// What was noted since the last call.
    QString notes() const
    {
        const QString noted = contentOf(path("notes")).simplified();
        QFile::remove(path("notes"));
        return noted;
    }

    QString git(const QStringList& arguments) const
    {
        const QStringList settings{"-C", path(), "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "core.excludesFile="};
        return QString::fromUtf8(remote::runTool("git", settings + arguments).output);
    }
};

Verdict verdictOf(const CaseResult& row, size_t metric = 0)
{
    return row.metrics.at(metric).comparison.value().verdict; // NOLINT(bugprone-unchecked-optional-access): it throws
}

Project projectOf(const QString& benchmarks)
{
    return Project::read(parseYaml(("benchmarks: " + benchmarks).toUtf8(), "gpuci.yml"), {});
}

constexpr auto versioned = R"(
  - name: a
    files: tool
    build: echo built >>"$NOTES"; ./tool/make.sh
    run: cat figures; cat tool/side >>"$NOTES"
    metrics:
      - {name: time, pattern: '(?<op>\w+) took (\d+) ms', unit: s}
      - {name: rate, pattern: '(?<op>\w+) .* at (\d+)', better: higher}
      - {name: calls, pattern: 'calls (\d+)', kind: counter})";

void writeVersion(const User& user, const QString& side, int milliseconds, int rate)
{
    writeScript(user.path("tool/make.sh"), text("echo add took {} ms at {} >figures; echo calls {} >>figures", milliseconds, rate, rate));
    user.write("tool/side", side.toUtf8() + '\n');
}

constexpr auto googleBenchmark = R"({"context": {"host_name": "h"}, "benchmarks": [{"name": "BM_a/8", "run_name": "BM_a/8",
    "run_type": "iteration", "iterations": 9, "real_time": 25, "cpu_time": 24, "time_unit": "us"}]})";

} // namespace

class ProgramsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void mistakesAreNamed_data()
    {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("message");
        QTest::newRow("pattern") << "metrics: [{name: m, pattern: '(a'}]" << "not a regular expression";
        QTest::newRow("misspelt pattern") << "metrics: [{name: m, patern: a}]" << "Did you mean \"pattern\"";
        QTest::newRow("group") << "matrix: {N: [1]}, metrics: [{name: m, pattern: '(?<N>a)(1)'}]" << "Rename the group";
        QTest::newRow("reference") << "metrics: [{name: time, reference: 3 kg}]" << "cannot be converted";
        QTest::newRow("counter") << "metrics: [{name: m, pattern: a, kind: counter, reference: 1}]" << "never judged";
        QTest::newRow("empty check") << "check: {x-note: a}" << "check needs";
        QTest::newRow("tolerance") << "check: {contains: a, tolerance: 1}" << "golden";
        QTest::newRow("outside") << "check: {golden: g, output: ../a}" << "its own folder";
        QTest::newRow("in the data") << "data: /srv/in, results: in/a.json" << "its own folder";
        QTest::newRow("build_from") << "build_from: b" << "must name a benchmark";
        QTest::newRow("fact") << "requires: SM_COUNT > 1" << "SM_COUNT";
    }

    void mistakesAreNamed()
    {
        QFETCH(QString, keys);
        QFETCH(QString, message);
        try {
            projectOf(text("\n- {{name: a, run: x, {}}}", keys));
            QFAIL("it was accepted");
        } catch (const InputError& error) {
            VERIFY_CONTAINS(error.what(), "gpuci.yml:2: ");
            VERIFY_CONTAINS(error.what(), message);
        }
    }

    void ignoreRulesAgreeWithGit()
    {
        const User user("");
        user.git({"init"});
        for (const QString name :
            {"a.c", "b.o", "keep.o", "x y", "#n", "out/a.c", "src/a.c", "src/b.o", "src/out/c.c", "src/deep/out", "doc/1/é.md"})
            user.write(name, "");
        const std::vector<std::string> rules{"*.o", "!keep.o", "out", "out/", "/out", "src/*.c", "**/deep", "doc/**", "doc/**/*.md",
            "[!a].?", "x y  ", "\\#n", "#n", "!*/", "*", "!*.c", "a.c\r", "/*.c", "src/**/c.c", "d**"};
        QVERIFY(rc::check([&] {
            for (const char* file : {".gitignore", "src/.gitignore"}) {
                QByteArray content;
                for (const std::string& rule : *rc::gen::resize(5, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(rules))))
                    content += QByteArray::fromStdString(rule) + '\n';
                user.write(file, content);
            }
            QStringList theirs = user.git({"ls-files", "-oz", "--exclude-standard"}).split(QChar(0), Qt::SkipEmptyParts);
            QStringList ours = listFiles(".", DiskTree(user.path()), user.path()).files;
            theirs.sort();
            ours.sort();
            RC_ASSERT(ours.join(' ').toStdString() == theirs.join(' ').toStdString());
        }));
    }

    void filesAndDataArrive()
    {
        User user(R"(
  - name: a
    files: [src, '*.txt', src/named.log, ../common]
    data: {models: $STORE/big}
    env: {WORDS: 'a $b `c`'}
    run: ./src/list.sh
  - {name: lacking, data: /no/such/place, run: 'true'})");
        user.environment.insert("STORE", user.path("../store"));
        for (const QString name :
            {"src/a é.c", "src/b.log", "src/named.log", "src/own/x", "top.txt", "other/no.txt", "../common/c", "../store/big/w"})
            user.write(name, "");
        user.write(".gitignore", "\xEF\xBB\xBF*.log\r\n");
        user.write("src/.gpuciignore", "own/\n.*\n");
        QFile::link(user.path("src"), user.path("src/loop"));
        writeScript(user.path("src/list.sh"), "{ LC_ALL=C ls *.txt src/* ../common/* models/*; echo \"$WORDS\"; } >\"$NOTES\"");
        const Finished done = user.test();
        QCOMPARE(user.notes(), "../common/c models/w src/a é.c src/list.sh src/named.log top.txt a $b `c`");
        VERIFY_CONTAINS(done.row("lacking").error, "the host has no /no/such/place");
        QVERIFY(QFile::exists(user.path("../store/big/w")));
        user.replace("gpuci.yml", "[src,", "[scr,");
        COMPARE_EXIT(user.test(), 2);
    }

    void eachDistinctBuildRunsOnce()
    {
        const User user(R"(
  - name: a
    build: echo build-$OPT-$(env | sed -n '/^[M-O]=/p') >>notes; echo $OPT >made
    run: test $(cat made) = $OPT -a "${N-}" != 3
    cleanup: cat notes >>$NOTES
    matrix: {OPT: [O0, O2], N: [1, 2]}
  - {name: b, build_from: a, run: 'echo b >>notes', measure: false, matrix: {OPT: [O2]}})");
        const Finished done = user.results({"test"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(user.notes(), "build-O0- build-O2- b");
        QVERIFY(done.row("b OPT=O2").passedAsTest());
        QCOMPARE(done.row("a OPT=O0 N=1").metrics.at(0).processes.size(), 3);
        QCOMPARE(done.row("a OPT=O0 N=1").check, CheckState::Unchecked);
    }

    void failuresAreNamedAndStopNothing()
    {
        const User user(R"(
  - {name: build, build: 'mkdir logs; echo why >logs/a\ b.log; echo no such header; false; true', run: 'true', artifacts: ['logs/*.log']}
  - {name: slow-build, build: sleep 600, build_timeout: 1, run: 'true'}
  - {name: crash, run: 'seq 300; kill -SEGV $$'}
  - {name: hang, run: echo last words; sleep 600, timeout: 1}
  - {name: code, run: exit 124, check: {exit_code: [3, 124]}}
  - {name: zero, run: 'true', check: {exit_code: 3}}
  - {name: skip, run: exit $N, skip_exit_code: 77, matrix: {N: [0, 77]}}
  - {name: must, run: exit 77, skip_exit_code: 77, must_run: true}
  - {name: stale, build: 'true', run: 'test $N = 2 || echo 5 >f', matrix: {N: [1, 2]}, metrics: [{name: m, file: f, pattern: '\d'}]}
  - {name: mixed, run: 'printf t=1; echo 9 >&2; echo 2', metrics: [{name: m, pattern: 't=(\d+)'}], check: {golden: g}}
  - {name: untidy, run: 'true', cleanup: echo cannot; false})");
        user.write("g", "t=12\n");
        const Finished done = user.test({"--slowest", "2"});
        COMPARE_EXIT(done, 1);
        QCOMPARE(done.row("build").status, Status::CompileError);
        VERIFY_CONTAINS(done.row("build").error, "no such header");
        QCOMPARE(contentOf(done.row("build").artifacts.value(0)), "why\n");
        VERIFY_CONTAINS(done.row("slow-build").error, "raise build_timeout");
        VERIFY_CONTAINS(done.row("crash").error, "Segmentation fault\nThe log ends:\n201\n");
        QVERIFY(contentOf(done.row("crash").artifacts.value(0)).startsWith("1\n2\n"));
        QCOMPARE(done.row("hang").status, Status::Timeout);
        VERIFY_CONTAINS(done.row("hang").error, "last words");
        QCOMPARE(done.row("code").check, CheckState::Passed);
        VERIFY_CONTAINS(done.row("zero").error, "wants 3");
        QCOMPARE(done.row("skip N=77").status, Status::Skipped);
        QVERIFY(done.row("must").failsRun());
        QCOMPARE(done.row("stale N=1").metrics.at(0).value(), 5);
        VERIFY_CONTAINS(done.row("stale N=2").error, "did not write f");
        QCOMPARE(done.row("mixed").metrics.at(0).value(), 12);
        VERIFY_CONTAINS(done.row("untidy").warnings.join(' '), "cannot");
        VERIFY_CONTAINS(done.text, "Slowest cases");
        QVERIFY(done.row("hang").elapsedSeconds > 0);
    }

    void failFastStopsAtTheFirstFailureThatCounts()
    {
        const User user(R"(
  - {name: allowed, run: 'false', allow_failure: true}
  - {name: bad, run: sh note.sh bad, files: note.sh, cleanup: sh note.sh clean, check: {contains: never}}
  - {name: later, run: sh note.sh later, files: note.sh})");
        user.write("note.sh", "echo $1 >>\"$NOTES\"");
        const Finished done = user.results({"test", "--fail-fast"});
        COMPARE_EXIT(done, 1);
        QCOMPARE(user.notes(), "bad clean");
        QCOMPARE(done.row("later").status, Status::Cancelled);
        COMPARE_EXIT(user.test({"allowed", "later"}), 0);
    }

    void rowsThatChangeBetweenProcessesFail()
    {
        const User user(R"( [{name: a, run: 'echo >>n; echo p$(wc -l <n) 1', metrics: [{name: m, pattern: '(?<p>p\d) (\d)'}]}])");
        VERIFY_CONTAINS(user.results({"test"}).row("a").error, "did not give the row a p=p1");
    }

    void aFixedReferenceGatesWithoutABaseline()
    {
        User user(R"(
  - name: a
    run: echo $RATE tok/s in 42,385,200ns
    metrics:
      - {name: rate, pattern: '([0-9.]+) tok/s', better: higher, reference: 7.92, threshold: 15%}
      - {name: time, pattern: 'in (\S+)', unit: s, reference: 42ms, threshold: 15%})");
        for (const auto& [rate, code, verdict] :
            {std::tuple{"7", 0, Verdict::Same}, {"12", 0, Verdict::Faster}, {"6.5", 3, Verdict::Slower}}) {
            user.environment.insert("RATE", rate);
            const Finished done = user.results({"test"});
            COMPARE_EXIT(done, code);
            QCOMPARE(verdictOf(done.row("a")), verdict);
            QCOMPARE(verdictOf(done.row("a"), 1), Verdict::Same);
        }
        user.run({"test", "--save-baseline", "slow"});
        COMPARE_EXIT(user.run({"test", "--baseline", "slow", "--stored"}), 3); // no worse than the baseline, but the gate stands
    }

    void aBaselineIsRebuiltAndTakesTurns()
    {
        const User user(versioned);
        writeVersion(user, "old", 10, 100);
        user.git({"init"});
        user.git({"add", "."});
        user.git({"commit", "-m", "old"});
        COMPARE_EXIT(user.run({"test", "--save-baseline", "old"}), 0);
        writeVersion(user, "new", 10, 80);
        for (const QStringList& against : {QStringList{"--baseline", "old"}, QStringList{"--against", "HEAD"}}) {
            user.notes();
            const Finished done = user.results(QStringList{"test"} + against);
            COMPARE_EXIT(done, 3);
            const QString order = user.notes();
            QVERIFY2(order.contains(QRegularExpression("^built built( old new new old| new old old new){2}( old new| new old)$")),
                qPrintable(order));
            QCOMPARE(verdictOf(done.row("a op=add"), 0), Verdict::Same);
            QCOMPARE(verdictOf(done.row("a op=add"), 1), Verdict::Slower);
            QVERIFY(!done.row("a").metrics.at(0).comparison);
        }

        History history(user.environment.value("XDG_DATA_HOME") + "/gpuci-app/history.sqlite");
        QStringList trends;
        for (const Series& series : history.series({}))
            trends << text("{} {} {}", series.label(), series.points.size(), series.points.back().value);
        trends.sort();
        QCOMPARE(trends.join("; "), "a (calls) 3 80; a op=add (rate) 3 80; a op=add 3 0.01");
        QCOMPARE(history.runs({}, 1).at(0).failed, 0);
        QCOMPARE(history.load("latest", {}).results.size(), 2);

        writeScript(user.path("tool/make.sh"), "false");
        user.git({"commit", "-am", "broken"});
        writeVersion(user, "new", 10, 80);
        QCOMPARE(verdictOf(user.results({"test", "--against", "HEAD"}).row("a op=add")), Verdict::NotComparable);
    }

    void watchFollowsAProgramsFiles()
    {
        const User user(versioned);
        writeVersion(user, "old", 10, 100);
        const auto app = user.start({"test", "--watch", "--processes", "1"});
        QVERIFY(eventually([&] { return contentOf(user.path("notes")).contains("old"); }));
        user.write("tool/side", "newer\n");
        QVERIFY(eventually([&] { return contentOf(user.path("notes")).contains("newer"); }));
        app->terminate();
        QVERIFY(app->waitForFinished(60'000));
    }

    void aScriptListsTheMatrixOnlyForARun()
    {
        const User user(R"(
  - {name: a, matrix_from: sh list.sh, matrix: {where: N < 3}, run: test $N}
  - {name: b, matrix_from: 'false', run: 'true'})");
        user.write("list.sh", "echo asked >>\"$NOTES\"; printf '[\\n\\t{\"N\": 1}, {\"N\":2}, {\"N\": 3}]'");
        COMPARE_EXIT(user.run({"targets"}), 0);
        QCOMPARE(user.notes(), "");
        QCOMPARE(user.results({"test", "a", "--save-baseline", "first"}).run.results.size(), 2);
        QCOMPARE(user.notes(), "asked");
        QVERIFY(user.test({"a", "--baseline", "first"}).row("a N=2").metrics.at(0).comparison.value_or(Comparison()).baselineValue);
        QCOMPARE(user.notes(), "asked");
        VERIFY_CONTAINS(user.test({"b"}).text, "gpuci.yml:3: matrix_from failed");
        for (const char* script : {"echo []", "echo N=1"}) {
            user.write("list.sh", script);
            COMPARE_EXIT(user.test({"a"}), 2);
        }
    }

    void anotherToolsFileIsTheResult()
    {
        const User user(
            " [{name: a, files: made.json, run: cp made.json out.json, results: out.json}, {name: b, run: 'true', results: out.json}]");
        user.write("made.json", googleBenchmark);
        const Finished done = user.results({"test"});
        QCOMPARE(done.run.results.at(0).metrics.at(0).value(), 25e-6);
        QCOMPARE(done.run.results.at(0).metrics.at(0).processes.size(), 3);
        VERIFY_CONTAINS(done.run.results.at(0).label(), "name=BM_a");
        VERIFY_CONTAINS(done.row("b").error, "did not write out.json");
    }

    void everyCaseIsInOnePartWithItsRivals()
    {
        const Project project = projectOf("[{name: a, matrix: {N: [1, 2, 3, 4, 5]}, variants: {x: {run: x, matrix: {T: [1, 2]}}, y: {run: "
                                          "y}}}, {name: b, run: b, matrix: {N: [1, 2]}}]");
        const ProjectSnapshot snapshot(project, DiskTree(project.folder));
        QVERIFY(rc::check([&] {
            const int shards = *rc::gen::inRange(1, 10);
            const int tasks = *rc::gen::inRange(1, 4);
            QStringList groups;
            for (int i = 0; i < shards * tasks; ++i) {
                const CaseSubset subset = CaseSubset(snapshot, Shard{(i / tasks) + 1, shards}).part({(i % tasks) + 1, tasks});
                QStringList own;
                for (const Benchmark& benchmark : project.benchmarks)
                    for (const PlannedCase& planned : planCases(benchmark, {}))
                        if (subset.holds(planned))
                            own << benchmark.name + *findParameter(planned.shown, "N");
                own.removeDuplicates();
                RC_ASSERT(static_cast<size_t>(own.size()) == subset.groups());
                groups << own;
            }
            groups.sort();
            RC_ASSERT(groups.join(' ').toStdString() == "a1 a2 a3 a4 a5 b1 b2");
        }));
    }

    void partsMergeOnlyIntoTheWholeRun()
    {
        const User user(" [{name: a, run: test $N != 2, matrix: {N: [1, 2]}}, {name: b, run: 'true'}]");
        std::vector<Part> parts;
        for (int index = 1; index <= 4; ++index) {
            const Finished done = user.test({"--shard", text("{}/4", index)});
            COMPARE_EXIT(done, index == 2 ? 1 : 0);
            parts.push_back({text("{}.json", index), done.run});
        }
        const Run whole = merge({parts[3], parts[1], parts[0], parts[2]});
        QCOMPARE(Outcome(whole).headline, "Failed: 2 passed, 1 failed");

        const auto refusal = [](const std::vector<Part>& some) {
            try {
                return merge(some).id;
            } catch (const InputError& error) {
                return QString(error.what());
            }
        };
        VERIFY_CONTAINS(refusal({parts[0], parts[2], parts[3]}), "but not 2/4");
        VERIFY_CONTAINS(refusal({parts[0], parts[0], parts[2], parts[3]}), "Name each part once");
        VERIFY_CONTAINS(refusal({parts[0], {"whole.json", whole}}), "not a part");
        VERIFY_CONTAINS(
            refusal({parts[0], {"b.json", user.test({"b", "--shard", "2/4"}).run}, parts[2], parts[3]}), "another choice of cases");
    }
};

QTEST_GUILESS_MAIN(ProgramsTest)
#include "programs_test.moc"
