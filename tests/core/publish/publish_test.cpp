// The real program against stand-ins for GitHub and GitLab, and against a real SMTP server.

#include "core/result/result_json.h"
#include "tests/core/report/scripted_runs.h"
#include "tests/support/forge.h"
#include "tests/support/sandbox.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

using namespace gpuci;
using namespace gpuci::testing;
using remote::HttpReply;
using Kind = ForgeStandIn::Kind;
using Token = ForgeStandIn::Token;
using Author = ForgeStandIn::Author;

namespace {

/// A folder with a result that passed and one with a regression, and none of the variables of the CI that runs this test.
struct Job : Sandbox {
    Job()
    {
        for (const QString& name : environment.keys().filter(QRegularExpression("^(GITHUB|GH|GITLAB|CI|GPUCI_SMTP)_|(?i)_proxy$")))
            environment.remove(name);
        write("passed.json", toJson(judged({scriptedRow("copy", steady(1))}, {scriptedRow("copy", steady(1))})));
        write("slower.json", toJson(regressedRun()));
    }

    explicit Job(const ForgeStandIn& forge)
        : Job()
    {
        environment.insert(forge.environment());
    }
};

QString output(const ForgeStandIn& forge, const QString& name)
{
    return forge.written("GITHUB_OUTPUT").section(QRegularExpression("(^|\n)" + name + "="), -1).section('\n', 0, 0);
}

class MailServer {
public:
    MailServer(const QString& mode, const Sandbox& keys, Job& job)
    {
        m_process.start(
            "/usr/bin/python3", {GPUCI_SOURCE_DIR "/tests/core/publish/mail_server.py", mode, keys.path("cert"), keys.path("key")});
        while (!m_process.canReadLine() && m_process.waitForReadyRead(300'000)) { }
        job.environment.insert(
            "GPUCI_SMTP_URL", text("{}://127.0.0.1:{}", mode == "smtps" ? "smtps" : "smtp", m_process.readLine().trimmed().toInt()));
        job.environment.insert("GPUCI_SMTP_USER", "ci@example.com");
        job.environment.insert("GPUCI_SMTP_PASSWORD", "pa55 word");
        job.environment.insert("GPUCI_SMTP_CA_FILE", keys.path("cert"));
    }

    Q_DISABLE_COPY_MOVE(MailServer)
    ~MailServer() { stop(); }

    /// Gives all that it has received.
    std::vector<QJsonDocument> stop()
    {
        m_process.closeWriteChannel();
        m_process.waitForFinished(300'000);
        std::vector<QJsonDocument> letters;
        while (m_process.canReadLine())
            letters.push_back(QJsonDocument::fromJson(m_process.readLine()));
        return letters;
    }

private:
    QProcess m_process;
};

} // namespace

class PublishTest : public QObject {
    Q_OBJECT

    Sandbox m_keys;

private Q_SLOTS:
    void initTestCase()
    {
        QCOMPARE(QProcess::execute("openssl",
                     QString("req -x509 -newkey ed25519 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1").split(' ')
                         + QStringList{"-keyout", m_keys.path("key"), "-out", m_keys.path("cert")}),
            0);
    }

    void oneCommentIsKeptUpToDate_data()
    {
        QTest::addColumn<bool>("github");
        QTest::addColumn<bool>("personal");
        QTest::newRow("GitHub, a workflow's token") << true << false;
        QTest::newRow("GitHub, a personal token") << true << true;
        QTest::newRow("GitLab") << false << true;
    }

    void oneCommentIsKeptUpToDate()
    {
        QFETCH(const bool, github);
        QFETCH(const bool, personal);
        ForgeStandIn forge(github ? Kind::GitHub : Kind::GitLab, personal ? Token::Personal : Token::Workflow);
        const Job job(forge);
        const QString flag = github ? "--github" : "--gitlab";
        const auto chatter = [&] {
            for (int i = 0; i < 210; ++i)
                forge.add("<!-- gpuci-app -->\nI pasted this", Author::Stranger);
        };
        chatter();
        COMPARE_EXIT(job.run({"publish", "slower.json", flag}), 3);
        VERIFY_CONTAINS(forge.comments().back().body, "Regression: 6 compared with main");
        VERIFY_CONTAINS(forge.comments().back().body, "/99>)");
        chatter();
        const Finished second = job.run({"publish", "passed.json", flag});
        COMPARE_EXIT(second, 0);
        VERIFY_CONTAINS(second.text, "Updated the comment");
        QVERIFY(!second.text.contains(ForgeStandIn::secret));
        const auto comments = forge.comments();
        QCOMPARE(comments.size(), 421U);
        VERIFY_CONTAINS(comments[210].body, "Passed: 1 compared");
        QCOMPARE(std::ranges::count_if(comments, [](const auto& each) { return each.body.endsWith("I pasted this"); }), 420);

        for (int i = 0; i < 2; ++i)
            COMPARE_EXIT(job.run({"publish", "slower.json", flag, "--key", "amd --> jobs"}), 3);
        QCOMPARE(forge.comments().size(), 422U);
        VERIFY_CONTAINS(forge.comments()[210].body, "Passed");
    }

    void theStepGetsSummaryAnnotationsAndOutputs()
    {
        const ForgeStandIn forge(Kind::GitHub);
        Job job(forge);
        job.environment.remove("GITHUB_TOKEN");
        job.environment.insert("GITHUB_WORKSPACE", job.path());
        const Finished finished = job.run({"publish", "slower.json", "--github", "--no-comment"});
        COMPARE_EXIT(finished, 3);
        QVERIFY(forge.requests().empty());
        VERIFY_CONTAINS(forge.written("GITHUB_STEP_SUMMARY"), "### Slower");
        VERIFY_CONTAINS(forge.written("GITHUB_STEP_SUMMARY"), "for `0123456789`");
        VERIFY_CONTAINS(finished.text, "\n::error file=kernels/gemm.cu,title=gemm on h100::slower: 13.00 µs against 10.00 µs, +30.0%25");
        QCOMPARE(output(forge, "passed") + output(forge, "exit-code"), "false3");
        const Run results = runFromJson(output(forge, "results").toUtf8(), "results");
        QCOMPARE(results.results.size(), 6U);
        QCOMPARE(results.results.front().benchmark, "gemm");
        QCOMPARE(results.results.front().metrics.front().value(), 13e-6);
    }

    void aHugeRunFitsEveryLimit()
    {
        const ForgeStandIn forge(Kind::GitHub);
        const Job job(forge);
        job.write("huge.json", toJson(largeRun(1500, 1)));
        const Finished finished = job.run({"publish", "huge.json", "--github"});
        COMPARE_EXIT(finished, 1);
        QVERIFY(forge.comments().at(0).body.size() < 60'000);
        QCOMPARE(finished.text.count("\n::error"), 10);
        const QByteArray results = output(forge, "results").toUtf8();
        QVERIFY(results.size() <= 100'000);
        const QJsonDocument json = QJsonDocument::fromJson(results);
        QCOMPARE(json["results"].toArray().size() + json["left_out"].toInt(), 1500);
        QCOMPARE(output(forge, "comment-url").section('-', -1), "3000000000");
    }

    void aForkFallsBackToTheSummary()
    {
        const ForgeStandIn forge(Kind::GitHub, Token::ReadOnly);
        Job job(forge);
        const Finished finished = job.run({"publish", "passed.json", "--github"});
        COMPARE_EXIT(finished, 0);
        VERIFY_CONTAINS(finished.text, "from a fork is read-only. The report is in the step summary");
        VERIFY_CONTAINS(forge.written("GITHUB_STEP_SUMMARY"), "Passed");
        QCOMPARE(output(forge, "passed"), "true");
        job.environment.remove("GITHUB_TOKEN");
        COMPARE_EXIT(job.run({"publish", "passed.json", "--github"}), 0);
        job.environment.remove("GITHUB_STEP_SUMMARY");
        COMPARE_EXIT(job.run({"publish", "passed.json", "--github"}), 1);
    }

    void theRequestComesFromTheEventTheRefOrTheFlag()
    {
        const ForgeStandIn forge(Kind::GitHub);
        Job job(forge);
        job.environment.insert("GITHUB_EVENT_PATH", job.path("event.json"));
        const auto says = [&](const QByteArray& event, const QString& ref, const QStringList& flags = {}) {
            job.write("event.json", event);
            job.environment.insert("GITHUB_REF", ref);
            const Finished finished = job.run(QStringList{"publish", "passed.json", "--github"} + flags);
            return finished.code == 0 ? finished.text : QString();
        };
        VERIFY_CONTAINS(says("{\"issue\": {\"number\": 7}}", "refs/heads/main"), "belongs to no pull request");
        QVERIFY(forge.requests().empty());
        VERIFY_CONTAINS(says("{\"issue\": {\"number\": 7, \"pull_request\": {}}}", "refs/heads/main"), "Posted");
        VERIFY_CONTAINS(says("{}", "refs/pull/7/merge"), "Updated");
        VERIFY_CONTAINS(says("{}", "refs/heads/main", {"--pr", "7"}), "Updated");
    }

    void rateLimitsAreWaitedOut()
    {
        ForgeStandIn forge(Kind::GitHub);
        const Job job(forge);
        const auto spentUntil = [](qint64 seconds) {
            return HttpReply{403, {},
                {{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", QByteArray::number(QDateTime::currentSecsSinceEpoch() + seconds)}}};
        };
        forge.interfere("GET", spentUntil(2));
        forge.interfere("POST", HttpReply{403, "{\"message\": \"secondary rate limit\"}", {{"retry-after", "1"}}});
        forge.interfere("POST", HttpReply{429, {}, {{"retry-after", "1"}}});
        COMPARE_EXIT(job.run({"publish", "passed.json", "--github"}), 0);
        QCOMPARE(forge.comments().size(), 1U);
        QCOMPARE(forge.offences(), QStringList());

        forge.interfere("PATCH", spentUntil(3600));
        const Finished finished = job.run({"publish", "passed.json", "--github"});
        COMPARE_EXIT(finished, 1);
        VERIFY_CONTAINS(finished.text, "too long to wait");
    }

    void aLostReplyPostsNoSecondComment()
    {
        ForgeStandIn forge(Kind::GitHub);
        forge.interfere("POST", std::nullopt, true);
        forge.interfere("PATCH", HttpReply{502});
        COMPARE_EXIT(Job(forge).run({"publish", "passed.json", "--github"}), 0);
        QCOMPARE(forge.comments().size(), 1U);
    }

    void theTokenGoesToNoOtherServer()
    {
        const HttpServer other([](const remote::HttpRequest&) { return HttpReply{200, "[]"}; });
        ForgeStandIn forge(Kind::GitHub);
        const Job job(forge);
        forge.interfere("POST", HttpReply{307, {}, {{"location", other.url().toUtf8()}}});
        VERIFY_CONTAINS(job.run({"publish", "passed.json", "--github"}).text, "pointed to another server");
        forge.interfere("GET", HttpReply{403});
        forge.interfere("GET", HttpReply{200, "[]", {{"link", '<' + other.url().toUtf8() + ">; rel=\"next\""}}});
        VERIFY_CONTAINS(job.run({"publish", "passed.json", "--github"}).text, "pointed to another server");
        QVERIFY(other.requests().empty());

        forge.interfere("POST", HttpReply{307, {}, {{"location", "/api/v3/repositories/5/issues/7/comments"}}});
        COMPARE_EXIT(job.run({"publish", "passed.json", "--github"}), 0);
        QCOMPARE(forge.comments().size(), 1U);
    }

    void aFailureToPublishHidesNothing()
    {
        const ForgeStandIn forge(Kind::GitHub);
        Job job(forge);
        job.environment.insert("GITHUB_TOKEN", "expired-t0ken");
        const QByteArray before = job.read("slower.json");
        const Finished finished = job.run({"publish", "slower.json", "--github", "--email", "a@example.com"});
        COMPARE_EXIT(finished, 3);
        for (const char* words : {"401 (Bad credentials)", "set GPUCI_SMTP_URL", "spills 0 B -> 96 B", "Regression:"})
            VERIFY_CONTAINS(finished.text, words);
        QVERIFY(!finished.text.contains("t0ken"));
        QCOMPARE(job.read("slower.json"), before);
        VERIFY_CONTAINS(forge.written("GITHUB_STEP_SUMMARY"), "Regression");
        QCOMPARE(output(forge, "exit-code"), "3");
        COMPARE_EXIT(job.run({"publish", "passed.json", "--github"}), 1);
        COMPARE_EXIT(job.run({"publish", "passed.json"}), 2);
    }

    void aRunWithoutAResultReplacesTheGreenComment()
    {
        const ForgeStandIn forge(Kind::GitLab);
        Job job(forge);
        COMPARE_EXIT(job.run({"publish", "passed.json", "--gitlab"}), 0);
        job.write("log", "error: gpuci.yml:3: no such key\n```\n/merge\n");
        COMPARE_EXIT(job.run({"publish", "missing.json", "--gitlab", "--log", "log"}), 1);
        QCOMPARE(forge.comments().size(), 1U);
        VERIFY_CONTAINS(forge.comments().front().body, "gpuci.yml:3: no such key");
        QCOMPARE(forge.offences(), QStringList());
        job.environment.remove("GITLAB_TOKEN");
        VERIFY_CONTAINS(job.run({"publish", "passed.json", "--gitlab"}).text, "CI_JOB_TOKEN cannot comment");
    }

    void mailArrivesOverTls_data()
    {
        QTest::addColumn<QString>("mode");
        QTest::newRow("starttls") << "starttls";
        QTest::newRow("smtps") << "smtps";
    }

    void mailArrivesOverTls()
    {
        QFETCH(const QString, mode);
        const ForgeStandIn forge(Kind::GitHub);
        Job job(forge);
        MailServer server(mode, m_keys, job);
        Run slower = regressedRun();
        slower.comparison->baseline = "café 😀\r\nBcc: x@example.com";
        slower.commit.subject = "one\r\n.\r\nQUIT";
        job.write("slower.json", toJson(slower));
        COMPARE_EXIT(job.run({"publish", "slower.json", "--email", "a@example.com", "--email", "b@example.com", "--only-failures"}), 3);
        COMPARE_EXIT(job.run({"publish", "passed.json", "--email", "a@example.com", "--only-failures"}), 0);
        COMPARE_EXIT(job.run({"publish", "passed.json", "--email", "a@example.com"}), 0);

        const auto letters = server.stop();
        QCOMPARE(letters.size(), 2U);
        QCOMPARE(letters[0]["recipients"].toArray(), QJsonArray({"a@example.com", "b@example.com"}));
        QCOMPARE(letters[0]["headers"]["Subject"].toString(),
            "[gpuci acme/kernels faster-gemm] Regression: 6 compared with café 😀 Bcc: x@example.com (4 same, 2 slower), 0 failed");
        QVERIFY(letters[0]["headers"]["Bcc"].isUndefined() && letters[0]["headers"]["Date"].isString());
        for (const char* words : {"Repository: acme/kernels", "Branch: faster-gemm", "Commit: fedcba9876543210 one . QUIT",
                 "Author: An Author", "/acme/kernels/actions/runs/99", "gemm on h100", "spills 0 B -> 96 B"})
            VERIFY_CONTAINS(letters[0]["text"].toString(), words);
        VERIFY_CONTAINS(letters[0]["files"]["report.html"].toString(), "<h2>Slower");
        VERIFY_CONTAINS(letters[1]["headers"]["Subject"].toString(), "Passed");
    }

    void mailIsRefusedWhereItIsNotSafe()
    {
        Job job;
        const auto says = [&](const QString& address = "a@example.com") {
            const Finished finished = job.run({"publish", "passed.json", "--email", address});
            return finished.code == 1 && !finished.text.contains("pa55") ? finished.text : QString();
        };
        MailServer plain("plain", m_keys, job);
        VERIFY_CONTAINS(says(), "must offer TLS");
        QVERIFY(plain.stop().empty());

        MailServer secure("starttls", m_keys, job);
        VERIFY_CONTAINS(says("a@example.com\r\nRCPT TO:<b@example.com>"), "must be a plain address");
        job.environment.insert("GPUCI_SMTP_PASSWORD", "pa55 wrong");
        VERIFY_CONTAINS(says(), "Check GPUCI_SMTP_USER");
        job.environment.remove("GPUCI_SMTP_CA_FILE");
        VERIFY_CONTAINS(says(), "GPUCI_SMTP_CA_FILE");
        QVERIFY(secure.stop().empty());
    }
};

QTEST_GUILESS_MAIN(PublishTest)
#include "publish_test.moc"
