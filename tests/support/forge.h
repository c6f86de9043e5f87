#pragma once

#include "tests/support/http_server.h"

#include <QDateTime>
#include <QJsonObject>
#include <QProcessEnvironment>
#include <QTemporaryDir>

namespace gpuci::testing {

/// GitHub Enterprise or GitLab on loopback, with request 7 of the repository acme/kernels. It refuses what their documents say they do.
class ForgeStandIn {
public:
    enum class Kind { GitHub, GitLab };
    enum class Token { Workflow, Personal, ReadOnly };
    enum class Author { Ours, Stranger };

    struct Comment {
        qint64 id;
        QString body;
        Author author;
    };

    static constexpr auto secret = "t0ken-s3cret";

    explicit ForgeStandIn(Kind kind, Token token = Token::Workflow);

    /// What a job for that request has. With Token::ReadOnly, it is from a fork.
    QProcessEnvironment environment() const;
    /// What the job has appended to a file such as GITHUB_OUTPUT.
    QString written(const QString& variable) const;

    void add(const QString& body, Author author);
    std::vector<Comment> comments() const;
    std::vector<remote::HttpRequest> requests() const { return m_server.requests(); }

    /// The next request with this method gets this reply, or none. With `served`, it has had its effect all the same.
    void interfere(const QByteArray& method, const std::optional<remote::HttpReply>& reply, bool served = false);
    /// Requests before an asked-for wait was over, and GitLab quick actions.
    QStringList offences() const;

private:
    struct Interference {
        QByteArray method;
        std::optional<remote::HttpReply> reply;
        bool served;
    };

    std::optional<remote::HttpReply> receive(const remote::HttpRequest& request);
    remote::HttpReply serve(const remote::HttpRequest& request);
    remote::HttpReply list(const QUrl& url) const;
    remote::HttpReply write(const remote::HttpRequest& request, std::optional<qint64> id);
    QJsonObject toJson(const Comment& comment) const;

    bool m_github;
    Token m_token;
    QTemporaryDir m_folder;
    mutable std::recursive_mutex m_mutex;
    std::vector<Comment> m_comments;
    std::vector<Interference> m_interferences;
    QDateTime m_closedUntil;
    QStringList m_offences;
    HttpServer m_server;
};

} // namespace gpuci::testing
