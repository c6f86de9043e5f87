#include "core/publish/comment.h"

#include "core/format/wording.h"
#include "remote/text.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace gpuci {
namespace {

using remote::HttpReply;

constexpr int mostPages = 1000;
constexpr int mostAttempts = 3;

class Commenter {
public:
    Commenter(const Thread& thread, const QString& key, const Notify& notify, const std::stop_token& stop)
        : m_thread(thread)
        , m_api(thread.forge, thread.api, thread.headers, notify, stop)
        , m_marker(text("<!-- {} -->", joined({"gpuci-app", QUrl::toPercentEncoding(key.left(100), {}, "-")}, " ")))
    {
    }

    Posted keep(const QByteArray& markdown)
    {
        const QByteArray json = QJsonDocument(QJsonObject{{"body", m_marker + '\n' + markdown}}).toJson(QJsonDocument::Compact);
        // Each attempt looks again, since a comment whose reply was lost may have been posted all the same.
        for (int attempt = 1;; ++attempt) {
            try {
                return write(find(), json);
            } catch (const ServerTrouble& trouble) {
                if (attempt == mostAttempts)
                    throw;
                m_api.wait(std::chrono::seconds(attempt), trouble.what());
            }
        }
    }

private:
    QJsonDocument contentOf(const HttpReply& reply) const
    {
        if (reply.succeeded())
            return QJsonDocument::fromJson(reply.body);
        if (reply.status == 403)
            throw ReadOnly(text("{}. {}", m_api.describe(reply), m_thread.permission));
        throw PublishError(m_api.describe(reply)
            + (reply.status == 401        ? ". Is the token right, and not expired?"
                    : reply.status == 404 ? text(". Does request {} exist there, and may the token see it?", m_thread.number)
                                          : "."));
    }

    /// Anyone can paste the marker, so the author must be right too.
    std::optional<qint64> find()
    {
        // A workflow's token is no user's, and may not ask who it is. It writes as a bot.
        const HttpReply self = m_api.send("GET", m_api.urlOf("/user"));
        const QJsonValue ownId = self.succeeded() ? QJsonDocument::fromJson(self.body)["id"] : QJsonValue();
        std::optional<QUrl> page = m_api.urlOf(m_thread.comments + "?per_page=100");
        for (int pages = 0; page; ++pages) {
            const HttpReply reply = m_api.send("GET", *page);
            const QJsonDocument comments = contentOf(reply);
            if (!comments.isArray() || pages == mostPages)
                throw PublishError(text("what {} sent is no list of comments with an end. Check the API's URL.", m_thread.api.host()));
            for (const auto& value : comments.array()) {
                const QJsonObject comment = value.toObject();
                const QJsonValue author = comment[m_thread.author];
                if (comment["body"].toString().startsWith(m_marker) && (ownId.isDouble() ? author["id"] == ownId : author["type"] == "Bot"))
                    return comment["id"].toInteger();
            }
            page = m_api.nextPage(*page, reply);
        }
        return std::nullopt;
    }

    Posted write(std::optional<qint64> id, const QByteArray& json)
    {
        if (id) {
            const HttpReply reply = m_api.send(m_thread.update, m_api.urlOf(m_thread.comment + QString::number(*id)), json);
            if (reply.status != 404) // else it was deleted just now
                return {true, contentOf(reply)["html_url"].toString()};
        }
        return {false, contentOf(m_api.send("POST", m_api.urlOf(m_thread.comments), json))["html_url"].toString()};
    }

    const Thread& m_thread;
    ForgeApi m_api;
    QString m_marker;
};

} // namespace

Posted keepComment(const Thread& thread, const QString& key, const QByteArray& markdown, const Notify& notify, const std::stop_token& stop)
{
    return Commenter(thread, key, notify, stop).keep(markdown);
}

} // namespace gpuci
