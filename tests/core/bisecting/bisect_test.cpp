// The strategy on scripted histories, and the whole program on real repositories.

#include "core/bisecting/strategy.h"
#include "tests/support/repository.h"

#include <QFile>
#include <QJsonDocument>
#include <random>
#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::bisecting;
using namespace gpuci::testing;

namespace {

/// A level is the logarithm of a commit's time, or NaN where it does not build. `fluke` is added to one comparison, the second.
QString bisected(const std::vector<double>& levels, double noise = 1e-3, double fluke = 0, unsigned seed = 1)
{
    std::mt19937 random(seed);
    std::normal_distribution<double> normal(0, noise / 2);
    std::vector<Reading> readings;
    for (std::optional<Question> next = Question{0, levels.size() - 1, true}; next; next = Slowdown(readings, 0.01).next()) {
        const double change = levels[next->newer] - levels[next->older] + normal(random) + (readings.size() == 1 ? fluke : 0);
        readings.push_back(std::isnan(change) ? Reading{*next} : Reading{*next, change, noise, change > 0.01});
        if (readings.size() > 200)
            return "endless";
    }
    QStringList spans;
    for (const CommitSpan& span : Slowdown(readings, 0.01).spans())
        spans << text("{} {}..{}", harmNames[static_cast<qsizetype>(span.harm)], span.from, span.to);
    return spans.join(", ");
}

std::vector<double> withSteps(size_t commits, const std::map<size_t, double>& steps)
{
    std::vector<double> levels{0};
    for (size_t i = 1; i <= commits; ++i)
        levels.push_back(levels.back() + (steps.contains(i) ? steps.at(i) : 0));
    return levels;
}

/// Each commit is tagged c0, c1 and so on, and has that subject.
struct History : Repository {
    History() { define("benchmarks: [{name: job, files: [job.sh], run: sh job.sh, METRIC}]"); }

    void add(const QByteArray& script)
    {
        write("job.sh", script + '\n');
        write("notes.txt", QByteArray::number(count));
        git({"add", "-A"});
        git({"commit", "-m", text("c{}", count)});
        git({"tag", text("c{}", count++)});
    }

    void addTimes(const std::vector<int>& times)
    {
        for (const int time : times)
            add(time > 0 ? text("# version {}\necho t: {} ms", count, time).toUtf8() : text("exit 1 # {}", count).toUtf8());
    }

    Finished bisect(const QStringList& more = {}) const
    {
        return results(QStringList{"bisect", "--good", "c0", "--processes", "3"} + more);
    }

    int count = 0;
};

const Bisection& foundIn(const Finished& done)
{
    if (!done.run.bisection)
        throw std::runtime_error(done.text.toStdString());
    return *done.run.bisection;
}

QStringList culpritsIn(const Finished& done)
{
    QStringList subjects;
    for (const Suspect& each : foundIn(done).culprits)
        subjects << each.commit.subject;
    return subjects;
}

} // namespace

class BisectTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyStepIsFound()
    {
        QVERIFY(rc::check([] {
            const size_t commits = *rc::gen::inRange<size_t>(1, 300);
            std::map<size_t, double> steps;
            for (int count = *rc::gen::inRange(1, 5); count > 0; --count)
                steps[*rc::gen::inRange<size_t>(1, commits + 1)] = 0.01 * *rc::gen::inRange(2, 30);
            QStringList expected;
            for (const auto& [commit, size] : steps)
                expected << text("slower {}..{}", commit - 1, commit);
            RC_ASSERT(bisected(withSteps(commits, steps), 1e-3, 0, *rc::gen::arbitrary<unsigned>()).toStdString()
                == expected.join(", ").toStdString());
        }));
    }

    void aMisleadingComparisonIsOverturned()
    {
        QCOMPARE(bisected(withSteps(64, {{50, 0.03}}), 1e-3, 0.03), "slower 49..50");
        QCOMPARE(bisected(withSteps(64, {{10, 0.03}}), 1e-3, -0.03), "slower 9..10");
    }

    void aCreepIsNoCulprit()
    {
        std::map<size_t, double> steps;
        for (size_t i = 17; i <= 32; ++i)
            steps[i] = 0.003;
        QCOMPARE(bisected(withSteps(64, steps), 1e-4), "creep 16..32");
        steps[50] = 0.05;
        QCOMPARE(bisected(withSteps(64, steps), 1e-4), "creep 16..32, slower 49..50");
    }

    void commitsThatDoNotBuildLeaveARange()
    {
        std::vector<double> levels = withSteps(16, {{8, 0.1}});
        std::fill(levels.begin() + 6, levels.begin() + 10, std::nan(""));
        QCOMPARE(bisected(levels), "range 5..10");
    }

    void aFailureThatComesAndGoesIsFollowedBack()
    {
        std::vector<Attempt> attempts{{16, Attempt::Result::Failed}, {0, Attempt::Result::Passed}};
        std::map<size_t, int> runs;
        while (const std::optional<size_t> commit = nextAttempt(attempts))
            attempts.push_back({*commit, *commit >= 5 && ++runs[*commit] % 2 == 0 ? Attempt::Result::Failed : Attempt::Result::Passed});
        QCOMPARE(firstFailure(attempts).value().to, 5U);
        QCOMPARE(firstFailure(attempts).value().harm, Harm::Failure);
        attempts.pop_back();
        QCOMPARE(firstFailure(attempts).value().harm, Harm::Range);
    }

    void twoCulpritsAreNamedAndTheWorkTreeIsLeftAlone()
    {
        History box;
        box.addTimes({100, 100, 0, 100, 110, 110, 110, 121, 121});
        box.write("job.sh", "echo t: 999 ms\n");
        const Finished done = box.bisect({"--markdown", ".git/report.md"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(culpritsIn(done), (QStringList{"c4", "c7"}));
        const Damage& damage = foundIn(done).culprits[1].rows.at(0);
        QCOMPARE(damage.change.value().value, 0.1);
        VERIFY_CONTAINS(damage.cause, "job.sh");
        VERIFY_CONTAINS(box.read(".git/report.md"), "+echo t: 121 ms");
        QCOMPARE(box.read("job.sh"), "echo t: 999 ms\n");

        box.run({"history", "export", "--json", "stored.json"});
        const QJsonValue stored = QJsonDocument::fromJson(box.read("stored.json"))["bisect"];
        QCOMPARE(stored["culprits"][0]["commit"].toString(), foundIn(done).culprits[0].commit.hash);
        QCOMPARE(stored["culprits"][0]["change"].toDouble(), 0.1);
        VERIFY_CONTAINS(box.run({"history", "show"}).text, "No measured case");
    }

    void commitsThatChangeNothingCostNoComparison()
    {
        History box;
        for (int i = 0; i < 20; ++i)
            box.add(i < 13 ? "echo t: 100 ms" : "echo t: 150 ms");
        const Finished done = box.bisect();
        QCOMPARE(culpritsIn(done), QStringList{"c13"});
        QCOMPARE(foundIn(done).comparisons, 2U);
    }

    void withoutACulpritItIsUndecided()
    {
        History flat;
        flat.addTimes({100, 150, 100});
        const Finished none = flat.bisect();
        COMPARE_EXIT(none, 4);
        VERIFY_CONTAINS(none.text, "Nothing is shown to be slower");

        History creeping;
        creeping.addTimes({100, 101, 102, 103, 104, 105});
        const Finished creep = creeping.bisect();
        COMPARE_EXIT(creep, 4);
        QCOMPARE(foundIn(creep).ranges.at(0).harm, Harm::Creep);

        History broken;
        broken.addTimes({100, 100, 0, 0, 150, 150});
        const Finished range = broken.bisect();
        COMPARE_EXIT(range, 4);
        QCOMPARE(foundIn(range).ranges.at(0).commits, 3U);
        QVERIFY(culpritsIn(range).isEmpty());
    }

    void aBenchmarkThatWasWrittenAfterwardsRunsOnOldSources()
    {
        History box;
        const QByteArray project = box.read("gpuci.yml");
        QFile::remove(box.path("gpuci.yml"));
        box.addTimes({100, 100, 120, 120});
        box.write("gpuci.yml", project);
        QCOMPARE(culpritsIn(box.bisect({"job"})), QStringList{"c2"});
    }

    void theCommitThatAddsTheBenchmarkIsInnocent()
    {
        History box;
        QFile::remove(box.path("gpuci.yml"));
        const auto size = [&](int value) {
            box.define(text("benchmarks: [{{name: job, files: [job.sh], run: sh job.sh, METRIC, env: {{N: {}}}}}]", value));
        };
        box.add("echo t: $((10 * N)) ms");
        size(4);
        box.add("echo t: $((10 * N)) ms");
        box.add("echo t: $((20 * N)) ms");
        size(1);
        QCOMPARE(culpritsIn(box.bisect()), QStringList{"c2"});
    }

    void changedSettingsDoNotHideTheCulprit()
    {
        History box;
        const auto define = [&](const QString& matrix, const QString& gate) {
            box.define("benchmarks: [{name: job, files: [job.sh], run: sh job.sh, metrics: [{name: t, pattern: 't: (.+ ms)', reference: 5, "
                + gate + "}], matrix: " + matrix + "}]");
        };
        define("{N: [2]}", "threshold: 50");
        box.addTimes({100, 100, 120, 120});
        define("{N: [2], K: [1]}", "threshold: 2");
        box.addTimes({120});
        QCOMPARE(culpritsIn(box.bisect()), QStringList{"c2"});
    }

    void aBenchmarkThatReplacesAnotherIsNoSlowdown()
    {
        History box;
        for (const char* keys : {"name: small, env: {N: 1}", "name: large, env: {N: 8}"}) {
            box.define(text("benchmarks: [{{{}, files: [job.sh], run: sh job.sh, METRIC}}]", keys));
            box.add("echo t: $N ms");
        }
        COMPARE_EXIT(box.bisect(), 4);
    }

    void aMergeIsComparedWithTheParentThatLeadsToTheGoodCommit()
    {
        History box;
        box.addTimes({100});
        box.git({"checkout", "-b", "release"});
        for (const char* name : {"a", "b"}) {
            box.write(name, "");
            box.commit();
        }
        box.git({"checkout", "main"});
        box.addTimes({130});
        box.git({"merge", "release", "-m", "the merge"});
        const Finished done = box.results({"bisect", "--good", "release~1"});
        QCOMPARE(culpritsIn(done), QStringList{"the merge"});
        const QString hint = foundIn(done).culprits[0].note.section("with ", 1).chopped(1);
        QCOMPARE(culpritsIn(box.results(QStringList{"bisect"} + hint.split(' '))), QStringList{"c1"});
    }

    void badRangesNameTheFix()
    {
        History box;
        box.addTimes({100, 120});
        VERIFY_CONTAINS(box.run({"bisect", "--good", "c1", "--bad", "c0"}).text, "c1 is not an ancestor of c0");
        VERIFY_CONTAINS(box.run({"bisect", "--good", "HEAD"}).text, "the same commit");
        VERIFY_CONTAINS(box.run({"bisect", "--good", "nowhere"}).text, "has no commit nowhere");
        COMPARE_EXIT(box.run({"bisect"}), 2);
    }

    void theCommitThatBrokeAKernelsOutputIsFound()
    {
        History box;
        box.define("benchmarks: [{name: k, source: k.cl, kernel: twice, block: 64, grid: 1, check: {against: plain},\n"
                   "  args: {x: {size: 64}, y: {size: 64, role: out}}}]");
        for (const char* value : {"2 * x[i]", "x[i] * 2", "2 *", "2.0f * x[i]", "3 * x[i]", "x[i] * 3"}) {
            const QByteArray head = "(__global const float* x, __global float* y) { int i = get_global_id(0); y[i] = ";
            box.write("k.cl", "__kernel void plain" + head + "x[i] + x[i]; }\n__kernel void twice" + head + value + "; }\n");
            box.add({});
        }
        const Finished done = box.bisect({"-n", "3", "-w", "1"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(culpritsIn(done), QStringList{"c4"});
        VERIFY_CONTAINS(foundIn(done).culprits[0].rows.at(0).cause, "wrong output");
        VERIFY_CONTAINS(foundIn(done).culprits[0].changedFiles.at(0).after, "3 * x[i]");
        VERIFY_CONTAINS(box.run({"bisect", "--good", "c4", "-n", "3"}).text, "does not pass at");
    }

    void aLevelShiftPrintsACommandThatFindsItsCommit()
    {
        History box;
        for (const int time : {1000, 1000, 1000, 1015, 1015, 1015}) {
            box.addTimes({time, time});
            COMPARE_EXIT(box.test(), 0);
        }
        const QString command = box.run({"history", "show"}).text.section("To find the commit: gpuci-app ", 1).section('\n', 0, 0);
        QCOMPARE(culpritsIn(box.results(command.split(' '))), QStringList{"c6"});
    }
};

QTEST_GUILESS_MAIN(BisectTest)
#include "bisect_test.moc"
