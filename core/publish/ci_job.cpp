#include "core/publish/ci_job.h"

#include "core/report/markdown_text.h"
#include "core/report/writers.h"
#include "remote/text.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace gpuci {
namespace {

std::optional<int> positive(int number)
{
    return number > 0 ? std::optional(number) : std::nullopt;
}

CiJob githubJob()
{
    static const QRegularExpression pullRef(R"(^refs/pull/(\d+)/)");
    QFile file(qEnvironmentVariable("GITHUB_EVENT_PATH"));
    const QJsonDocument event = QJsonDocument::fromJson(file.exists() && file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray());
    const QJsonValue pull = event["pull_request"];

    CiJob job;
    job.isCi = !qEnvironmentVariableIsEmpty("GITHUB_ACTIONS") || event.isObject();
    job.repository = qEnvironmentVariable("GITHUB_REPOSITORY");
    job.branch = pull["head"]["ref"].toString(qEnvironmentVariable("GITHUB_REF_NAME"));
    job.commit = pull["head"]["sha"].toString(qEnvironmentVariable("GITHUB_SHA"));
    job.author = pull["user"]["login"].toString(qEnvironmentVariable("GITHUB_ACTOR"));
    if (const QString id = qEnvironmentVariable("GITHUB_RUN_ID"); !id.isEmpty())
        job.link = text("{}/{}/actions/runs/{}", qEnvironmentVariable("GITHUB_SERVER_URL", "https://github.com"), job.repository, id);
    for (const int number : {pull["number"].toInt(), event["issue"]["pull_request"].isObject() ? event["issue"]["number"].toInt() : 0,
             event["workflow_run"]["pull_requests"][0]["number"].toInt(),
             pullRef.match(qEnvironmentVariable("GITHUB_REF")).captured(1).toInt()})
        job.pullRequest = job.pullRequest ? job.pullRequest : positive(number);
    job.readOnly = (pull.isObject() && pull["head"]["repo"]["full_name"].toString() != job.repository) || job.author == "dependabot[bot]";
    return job;
}

CiJob gitlabJob()
{
    CiJob job;
    job.isCi = !qEnvironmentVariableIsEmpty("GITLAB_CI");
    job.repository = qEnvironmentVariable("CI_PROJECT_PATH");
    job.branch = qEnvironmentVariable("CI_COMMIT_REF_NAME");
    job.commit = qEnvironmentVariable("CI_COMMIT_SHA");
    job.author = qEnvironmentVariable("CI_COMMIT_AUTHOR");
    job.link = qEnvironmentVariable("CI_JOB_URL");
    return job;
}

} // namespace

CiJob currentCiJob()
{
    return qEnvironmentVariableIsEmpty("GITHUB_REPOSITORY") ? gitlabJob() : githubJob();
}

QByteArray reportFor(const report::Findings& findings, const CiJob& job)
{
    const QString link = job.link.toString(QUrl::FullyEncoded);
    if (!job.link.scheme().startsWith("http") || link.size() > 500)
        return report::markdown(findings);
    const QString commit = job.commit.isEmpty() ? "" : " for " + report::md::code(job.commit.left(10));
    return report::markdown(findings) + text("\nFrom [this CI run](<{}>){}.\n", link, commit).toUtf8();
}

} // namespace gpuci
