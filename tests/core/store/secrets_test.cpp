// Secrets stay at home.

#include "core/plan/secrets.h"
#include "tests/support/repository.h"

#include <QDirIterator>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

const QStringList everyReport{
    "--json", "../r.json", "--markdown", "../r.md", "--html", "../r.html", "--junit", "../r.xml", "--csv", "../r.csv", "-v"};

/// All that a run left for others to read.
QString published(const Repository& user, const Finished& done)
{
    QString all = done.text + user.run({"history", "export", "--json", "-"}).text;
    for (const char* name : {"../r.json", "../r.md", "../r.html", "../r.xml", "../r.csv"})
        all += user.read(name);
    for (QDirIterator files(user.path(".gpuci"), QDir::Files, QDirIterator::Subdirectories); files.hasNext();)
        all += user.read(QDir(user.path()).relativeFilePath(files.next()));
    return all;
}

} // namespace

class SecretsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aTargetsValuesReachNothing()
    {
        const Repository user;
        user.write("../tokens.sh", "export REGISTRY_PASSWORD=HUSH-sourced\n");
        user.define(R"(x-shared: &shared {HF_TOKEN: hf_HUSH123}
targets:
  - name: box
    provider: local
    env: {<<: *shared, BUCKET: HUSH-bucket, HIP_VISIBLE_DEVICES: 0}
    setup: [export API_KEY=HUSH456, ". 'HERE/../tokens.sh'"]
benchmarks:
  - {name: a, files: [.], run: sh a.sh, METRIC}
  - {name: loud, run: 'seq 200; echo "said $HF_TOKEN $BUCKET $API_KEY $REGISTRY_PASSWORD 100"; false'})");
        user.says("a.sh", 10);
        user.commit();
        user.replace("gpuci.yml", "hf_HUSH123", "hf_HUSH789");
        const Finished done = user.run(QStringList{"test", "--against", "main", "--save-baseline", "m"} + everyReport);
        VERIFY_CONTAINS(done.text, "said $HF_TOKEN $BUCKET *** *** 100");
        VERIFY_CONTAINS(done.text, "Saved 1 row");
        QVERIFY2(!published(user, done).contains("HUSH"), qPrintable(published(user, done).section("HUSH", 0, 0).right(300)));
        COMPARE_EXIT(user.run({"test", "a", "--baseline", "m"}), 0);
    }

    void ignoredFilesAreNamedByHashAndKeptInTheHistory()
    {
        const Repository user;
        user.write(".gitignore", ".env\n");
        user.write(".git/info/exclude", "made.sh\n");
        user.write(".env", "DATABASE=HUSH-first\n");
        user.write("made.sh", "echo t: 10 ms # HUSH\n");
        user.define("benchmarks: [{name: a, files: [made.sh, .env], run: cat .env; sh made.sh, METRIC}]");
        user.commit();
        COMPARE_EXIT(user.run({"test", "--save-baseline", "m"}), 0);

        user.write(".env", "DATABASE=HUSH-second\n");
        user.says("made.sh", 50);
        const Finished done = user.run(QStringList{"test", "--baseline", "m"} + everyReport);
        COMPARE_EXIT(done, 3);
        QVERIFY2(!published(user, done).contains("HUSH"), qPrintable(published(user, done).section("HUSH", 0, 0).right(300)));

        const QString history = user.environment.value("XDG_DATA_HOME") + "/gpuci-app/history.sqlite";
        QCOMPARE(QFile::permissions(history) & (QFile::ReadGroup | QFile::ReadOther), QFile::Permissions());
        QFile::remove(history);
        COMPARE_EXIT(user.run({"test", "--baseline", "m"}), 4);
    }

    void whatOnlyTheHostOrAnotherFileHoldsIsHiddenToo()
    {
        const Repository user;
        user.write(".gitignore", "local/\n");
        user.write("local/settings", "DATABASE=HUSH-ignored\n");
        user.write("../tokens.sh", "export REGISTRY_PASSWORD=HUSH-sourced\n");
        user.write("nightly.yml", "targets: [{name: a, host: b, env: {HF_TOKEN: HUSH-nightly}}]\nbenchmarks: []\n");
        user.define(R"(targets:
  - {name: box, provider: local}
  - {name: broken, provider: local, setup: [". 'HERE/../tokens.sh'", 'echo "refused $REGISTRY_PASSWORD"; false']}
benchmarks: [{name: a, files: [.], data: {d: 'HERE/local'}, run: cat d/settings nightly.yml; false}])");
        user.commit();
        const Finished done = user.run(QStringList{"test"} + everyReport);
        VERIFY_CONTAINS(done.text, "setup failed: refused ***");
        QVERIFY2(!published(user, done).contains("HUSH"), qPrintable(published(user, done).section("HUSH", 0, 0).right(300)));
    }

    void maskingUsesJudgement()
    {
        Target target;
        target.environment.variables = {{"HIP_VISIBLE_DEVICES", "0"}, {"OMP_NUM_THREADS", "16"}, {"MODE", "on"}, {"PIN", "x1y2"},
            {"ANYTHING", "ghp_a1B2c3D4e5F6g7H8i9J0"}, {"INDEX", "https://me:sesame@example.com/simple"}};
        target.environment.setup = "module load cuda/12.4 &&\nlogin --password opensaysme";
        Secrets secrets;
        secrets.add(target);
        const QString harmless = "0 errors on 16 threads with cuda/12.4 in 10.0 ms";
        QCOMPARE(secrets.hidden(harmless), harmless);
        QCOMPARE(secrets.hidden("x1y2, sesame, opensaysme"), "$PIN, ***, ***");
        QCOMPARE(secrets.hidden("cut short: ghp_a1B2c3D4e5"), "cut short: $ANYTHING");
    }
};

QTEST_GUILESS_MAIN(SecretsTest)
#include "secrets_test.moc"
