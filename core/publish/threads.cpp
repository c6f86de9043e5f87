// Where GitHub and GitLab keep a request's comments.

#include "core/publish/comment.h"
#include "remote/text.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

QUrl apiFrom(const char* variable, const QString& fallback)
{
    const QUrl url(qEnvironmentVariableIsEmpty(variable) ? fallback : qEnvironmentVariable(variable));
    if (!remote::keepsSecrets(url))
        throw PublishError(text("{} must be an https:// URL, since the token is sent there.", variable));
    return url;
}

/// A secret that was pasted often ends in a line break.
QByteArray tokenFrom(const char* variable)
{
    QByteArray token = qgetenv(variable).trimmed();
    if (std::ranges::any_of(token, [](char letter) { return letter <= ' ' || letter > '~'; }))
        throw PublishError(text("{} holds spaces or characters that no token has. Set it to the token alone.", variable));
    return token;
}

} // namespace

std::optional<Thread> githubThread(std::optional<int> number)
{
    static const QRegularExpression ownerAndName(QRegularExpression::anchoredPattern(R"([\w-][\w.-]*/(?!\.+$)[\w.-]+)"));
    const CiJob job = currentCiJob();
    const QString repository = qEnvironmentVariable("GITHUB_REPOSITORY");
    if (!repository.contains(ownerAndName))
        throw PublishError("set GITHUB_REPOSITORY to OWNER/NAME.");
    if (!number && !job.pullRequest)
        return std::nullopt;
    const QByteArray token = tokenFrom(qEnvironmentVariableIsEmpty("GITHUB_TOKEN") ? "GH_TOKEN" : "GITHUB_TOKEN");
    if (token.isEmpty() && job.readOnly)
        throw ReadOnly("a pull request from a fork gets no token that can comment.");
    if (token.isEmpty())
        throw PublishError("set GITHUB_TOKEN. In a workflow, add to the step's env: GITHUB_TOKEN: ${{ github.token }}");

    const int pull = number ? *number : *job.pullRequest;
    return Thread{"GitHub", pull, apiFrom("GITHUB_API_URL", "https://api.github.com"),
        {{"Authorization", "Bearer " + token}, {"Accept", "application/vnd.github+json"}, {"X-GitHub-Api-Version", "2022-11-28"}},
        text("/repos/{}/issues/{}/comments", repository, pull), text("/repos/{}/issues/comments/", repository), "PATCH", "user",
        job.readOnly ? "The token of a pull request from a fork is read-only." : "Give the job the permission pull-requests: write."};
}

std::optional<Thread> gitlabThread(std::optional<int> number)
{
    const int request = number.value_or(qEnvironmentVariable("CI_MERGE_REQUEST_IID").toInt());
    if (request < 1)
        return std::nullopt;
    // A fork's pipeline has the fork's id as its own, but the request belongs to the project it aims at.
    const QString project = qEnvironmentVariable("CI_MERGE_REQUEST_PROJECT_ID", qEnvironmentVariable("CI_PROJECT_ID"));
    if (project.isEmpty())
        throw PublishError("set CI_PROJECT_ID to the project's id or path.");
    const QByteArray token = tokenFrom("GITLAB_TOKEN");
    if (token.isEmpty())
        throw PublishError("set GITLAB_TOKEN to an access token with the scope api. CI_JOB_TOKEN cannot comment.");

    const QString notes = text("/projects/{}/merge_requests/{}/notes", QString(QUrl::toPercentEncoding(project)), request);
    return Thread{"GitLab", request, apiFrom("CI_API_V4_URL", "https://gitlab.com/api/v4"), {{"PRIVATE-TOKEN", token}}, notes, notes + '/',
        "PUT", "author", "GITLAB_TOKEN needs the scope api, and a role that may comment."};
}

} // namespace gpuci
