#include "core/publish/forge_api.h"

#include "core/format/plain_text.h"
#include "remote/cloud/pace.h"
#include "remote/text.h"

#include <QJsonDocument>
#include <QRegularExpression>
#include <QUrlQuery>

namespace gpuci {
namespace {

using remote::HttpReply;
using std::chrono::seconds;

/// A CI runner is paid for while it waits.
constexpr seconds longestWait(300);
constexpr int mostTries = 8;

std::optional<qint64> numberIn(const HttpReply& reply, const QByteArray& header)
{
    bool valid = false;
    const qint64 number = reply.headers.value(header).toLongLong(&valid);
    return valid ? std::optional(std::clamp<qint64>(number, 0, 1LL << 40)) : std::nullopt;
}

/// How long the server wants to be left alone. A 403 can mean this too, and not a missing permission.
std::optional<seconds> rateLimitIn(const HttpReply& reply, int earlierTries)
{
    if (reply.status != 403 && reply.status != 429)
        return std::nullopt;
    if (const auto after = numberIn(reply, "retry-after"))
        return seconds(*after);
    for (const QByteArray prefix : {"x-ratelimit-", "ratelimit-"})
        if (const auto reset = numberIn(reply, prefix + "reset"); reset && numberIn(reply, prefix + "remaining") == 0)
            return seconds(std::max<qint64>(*reset - QDateTime::currentSecsSinceEpoch(), 0) + 1);
    if (reply.status == 429 || reply.body.toLower().contains("rate limit"))
        return seconds(60 << earlierTries);
    return std::nullopt;
}

} // namespace

ForgeApi::ForgeApi(QString name, QUrl base, remote::HttpHeaders headers, Notify notify, std::stop_token stop)
    : m_name(std::move(name))
    , m_base(std::move(base))
    , m_headers(std::move(headers))
    , m_notify(std::move(notify))
    , m_stop(std::move(stop))
{
    m_headers.insert("Content-Type", "application/json");
}

QUrl ForgeApi::urlOf(const QString& path) const
{
    return {m_base.toString(QUrl::StripTrailingSlash | QUrl::FullyEncoded).remove(QRegularExpression("/$")) + path};
}

HttpReply ForgeApi::send(const QByteArray& method, QUrl url, const QByteArray& json)
{
    for (int tries = 0; tries < mostTries; ++tries) {
        HttpReply reply;
        try {
            reply = remote::sendHttp({method, url, m_headers, json}, m_stop);
        } catch (const remote::HttpError& error) {
            throw ServerTrouble(error.what());
        }
        if (reply.status >= 500)
            throw ServerTrouble(describe(reply));
        if (const auto pause = rateLimitIn(reply, tries))
            wait(*pause, text("{}'s rate limit is reached", m_name));
        else if (reply.status / 100 == 3 && reply.headers.contains("location")) // a repository that was renamed
            url = onOwnServer(url, reply.headers["location"]);
        else
            return reply;
    }
    throw PublishError(text("{} still asked to wait or to go elsewhere after {} tries. Publish again later.", m_name, mostTries));
}

std::optional<QUrl> ForgeApi::nextPage(const QUrl& url, const HttpReply& reply) const
{
    static const QRegularExpression next(R"(<([^>]*)>\s*;\s*rel="?next\b)");
    // Behind a proxy, GitLab's links may name another host. Its page numbers always work.
    if (const auto page = numberIn(reply, "x-next-page")) {
        QUrlQuery query(url);
        query.removeAllQueryItems("page");
        query.addQueryItem("page", QString::number(*page));
        QUrl numbered = url;
        numbered.setQuery(query);
        return numbered;
    }
    const QRegularExpressionMatch match = next.match(QString::fromUtf8(reply.headers.value("link")));
    return match.hasMatch() ? std::optional(onOwnServer(url, match.captured(1).toUtf8())) : std::nullopt;
}

void ForgeApi::wait(seconds time, const QString& why)
{
    m_waited += time;
    if (m_waited > longestWait)
        throw PublishError(text("{}, for another {} s. That is too long to wait, so publish again later.", why, time.count()));
    m_notify(text("{}; waiting {} s.", why, time.count()));
    remote::Pace{m_stop}.pause(static_cast<double>(time.count()));
}

QString ForgeApi::describe(const HttpReply& reply) const
{
    const QJsonDocument body = QJsonDocument::fromJson(reply.body);
    const QString message = report::oneLine(body["message"].toString(body["error"].toString()));
    return text("{} answered {}{}", m_name, reply.status, message.isEmpty() ? "" : " (" + message + ")");
}

QUrl ForgeApi::onOwnServer(const QUrl& from, const QByteArray& reference) const
{
    const auto server = [](const QUrl& url) { return std::tuple(url.scheme(), url.host(), url.port(url.scheme() == "https" ? 443 : 80)); };
    const QUrl url = from.resolved(QUrl::fromEncoded(reference));
    if (server(url) != server(m_base))
        throw PublishError(
            text("{} pointed to another server ({}), to which the token is not sent. Check the API's URL.", m_name, url.host()));
    return url;
}

} // namespace gpuci
