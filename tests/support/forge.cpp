#include "tests/support/forge.h"

#include "core/text/input_error.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QUrlQuery>

namespace gpuci::testing {
namespace {

using remote::HttpReply;
using remote::HttpRequest;

constexpr int ourId = 41;

HttpReply reply(int status, const QJsonObject& body)
{
    return {status, QJsonDocument(body).toJson(), {{"x-ratelimit-remaining", "990"}, {"x-ratelimit-reset", "4000000000"}}};
}

HttpReply refusal(int status, const char* message)
{
    return reply(status, {{"message", message}});
}

} // namespace

ForgeStandIn::ForgeStandIn(Kind kind, Token token)
    : m_github(kind == Kind::GitHub)
    , m_token(token)
    , m_server([this](const HttpRequest& request) { return receive(request); })
{
    const QJsonObject head{{"ref", "faster-gemm"}, {"sha", "0123456789abcdef0123456789abcdef01234567"},
        {"repo", QJsonObject{{"full_name", token == Token::ReadOnly ? "fork/kernels" : "acme/kernels"}}}};
    writeFile(m_folder.filePath("GITHUB_EVENT_PATH"),
        QJsonDocument(QJsonObject{{"pull_request", QJsonObject{{"number", 7}, {"head", head}}}}).toJson());
    writeFile(m_folder.filePath("GITHUB_STEP_SUMMARY"), {});
    writeFile(m_folder.filePath("GITHUB_OUTPUT"), {});
}

QProcessEnvironment ForgeStandIn::environment() const
{
    using Variables = std::map<QString, QString>;
    const Variables github{{"GITHUB_ACTIONS", "true"}, {"GITHUB_TOKEN", secret}, {"GITHUB_API_URL", m_server.url() + "/api/v3"},
        {"GITHUB_SERVER_URL", m_server.url()}, {"GITHUB_REPOSITORY", "acme/kernels"}, {"GITHUB_RUN_ID", "99"},
        {"GITHUB_REF", "refs/pull/7/merge"}, {"GITHUB_EVENT_PATH", m_folder.filePath("GITHUB_EVENT_PATH")},
        {"GITHUB_STEP_SUMMARY", m_folder.filePath("GITHUB_STEP_SUMMARY")}, {"GITHUB_OUTPUT", m_folder.filePath("GITHUB_OUTPUT")}};
    const Variables gitlab{{"GITLAB_CI", "true"}, {"GITLAB_TOKEN", secret}, {"CI_JOB_TOKEN", "job"},
        {"CI_API_V4_URL", m_server.url() + "/api/v4"}, {"CI_PROJECT_PATH", "acme/kernels"}, {"CI_PROJECT_ID", "13"},
        {"CI_MERGE_REQUEST_PROJECT_ID", "12"}, {"CI_MERGE_REQUEST_IID", "7"}, {"CI_MERGE_REQUEST_ID", "7007"},
        {"CI_COMMIT_REF_NAME", "faster-gemm"}, {"CI_JOB_URL", m_server.url() + "/acme/kernels/-/jobs/99"}};
    QProcessEnvironment environment;
    for (const auto& [name, value] : m_github ? github : gitlab)
        environment.insert(name, value);
    return environment;
}

QString ForgeStandIn::written(const QString& variable) const
{
    return readInputFile(m_folder.filePath(variable), 16);
}

void ForgeStandIn::add(const QString& body, Author author)
{
    const std::scoped_lock lock(m_mutex);
    m_comments.push_back({3'000'000'000 + std::ssize(m_comments), body, author}); // past 32 bits
}

std::vector<ForgeStandIn::Comment> ForgeStandIn::comments() const
{
    const std::scoped_lock lock(m_mutex);
    return m_comments;
}

void ForgeStandIn::interfere(const QByteArray& method, const std::optional<HttpReply>& reply, bool served)
{
    const std::scoped_lock lock(m_mutex);
    m_interferences.push_back({method, reply, served});
}

QStringList ForgeStandIn::offences() const
{
    const std::scoped_lock lock(m_mutex);
    return m_offences;
}

std::optional<HttpReply> ForgeStandIn::receive(const HttpRequest& request)
{
    const std::scoped_lock lock(m_mutex);
    if (m_closedUntil.isValid() && QDateTime::currentDateTimeUtc() < m_closedUntil)
        m_offences << "a request came too early";
    const auto found = std::ranges::find(m_interferences, request.method, &Interference::method);
    if (found == m_interferences.end())
        return serve(request);
    const Interference interference = std::move(*found);
    m_interferences.erase(found);
    if (interference.served)
        serve(request);
    if (const remote::HttpHeaders headers = interference.reply.value_or(HttpReply()).headers; headers.contains("retry-after"))
        m_closedUntil = QDateTime::currentDateTimeUtc().addMSecs((1000 * headers["retry-after"].toInt()) - 100);
    else if (headers.value("x-ratelimit-remaining") == "0")
        m_closedUntil = QDateTime::fromSecsSinceEpoch(headers["x-ratelimit-reset"].toLongLong());
    return interference.reply;
}

HttpReply ForgeStandIn::serve(const HttpRequest& request)
{
    static const QRegularExpression githubPath(R"(^/api/v3/(?:repos/acme/kernels|repositories/5)/issues/(?:7/comments|comments/(\d+))$)");
    static const QRegularExpression gitlabPath(R"(^/api/v4/projects/12/merge_requests/7/notes(?:/(\d+))?$)");
    if (m_github && !request.headers.contains("user-agent"))
        return refusal(403, "Request forbidden by administrative rules");
    if (request.headers.value(m_github ? "authorization" : "private-token") != (m_github ? "Bearer " : "") + QByteArray(secret))
        return refusal(401, "Bad credentials");
    if (request.url.path() == (m_github ? "/api/v3/user" : "/api/v4/user"))
        return m_github && m_token != Token::Personal ? refusal(403, "Resource not accessible by integration")
                                                      : reply(200, {{"id", ourId}});

    const QRegularExpressionMatch path = (m_github ? githubPath : gitlabPath).match(request.url.path());
    if (path.hasMatch() && !path.hasCaptured(1) && request.method == "GET")
        return list(request.url);
    if (path.hasMatch() && request.method == (!path.hasCaptured(1) ? "POST" : m_github ? "PATCH" : "PUT"))
        return write(request, path.hasCaptured(1) ? std::optional(path.captured(1).toLongLong()) : std::nullopt);
    return refusal(404, "Not Found");
}

HttpReply ForgeStandIn::list(const QUrl& url) const
{
    const QUrlQuery query(url);
    const int asked = query.hasQueryItem("per_page") ? query.queryItemValue("per_page").toInt() : 20;
    const auto size = static_cast<size_t>(std::min(asked, m_github ? 100 : 60)); // a short page of GitLab's need not be the last
    const auto page = static_cast<size_t>(std::max(query.queryItemValue("page").toInt(), 1));
    QJsonArray items;
    for (size_t i = (page - 1) * size; i < std::min(page * size, m_comments.size()); ++i)
        items << toJson(m_comments[m_github ? i : m_comments.size() - 1 - i]);
    HttpReply answer{200, QJsonDocument(items).toJson()};
    const bool more = page * size < m_comments.size();
    const QString pages = text("{}/api/v3/repositories/5/issues/7/comments?per_page={}&page=", m_server.url(), size);
    if (!m_github)
        answer.headers["x-next-page"] = more ? QByteArray::number(qint64(page) + 1) : "";
    else if (more)
        answer.headers["link"] = text(R"(<{0}1>; rel="first", <{0}{1}>; rel="next")", pages, page + 1).toUtf8();
    return answer;
}

HttpReply ForgeStandIn::write(const HttpRequest& request, std::optional<qint64> id)
{
    static const QRegularExpression quickAction(R"(^/\w+)", QRegularExpression::MultilineOption);
    const QString body = QJsonDocument::fromJson(request.body)["body"].toString();
    if (m_token == Token::ReadOnly)
        return refusal(403, "Resource not accessible by integration");
    if (body.isEmpty() || body.size() > (m_github ? 65'536 : 1'000'000) || request.headers.value("content-type") != "application/json")
        return refusal(422, "Validation Failed");
    if (!m_github && body.contains(quickAction))
        m_offences << "a quick action ran";
    if (!id) {
        add(body, Author::Ours);
        return reply(201, toJson(m_comments.back()));
    }
    const auto found = std::ranges::find(m_comments, *id, &Comment::id);
    if (found == m_comments.end())
        return refusal(404, "Not Found");
    if (!m_github && found->author != Author::Ours) // GitHub lets anyone with write access edit
        return refusal(403, "403 Forbidden");
    found->body = body;
    return reply(200, toJson(*found));
}

QJsonObject ForgeStandIn::toJson(const Comment& comment) const
{
    const bool ours = comment.author == Author::Ours;
    if (!m_github)
        return {{"id", comment.id}, {"body", comment.body}, {"author", QJsonObject{{"id", ours ? ourId : 1}}}};
    return {{"id", comment.id}, {"body", comment.body},
        {"html_url", text("{}/acme/kernels/pull/7#issuecomment-{}", m_server.url(), comment.id)},
        {"user", QJsonObject{{"id", ours ? ourId : 1}, {"type", ours && m_token != Token::Personal ? "Bot" : "User"}}}};
}

} // namespace gpuci::testing
