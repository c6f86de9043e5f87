#include "core/publish/mail.h"

#include "remote/curl.h"
#include "remote/text.h"

#include <QRegularExpression>
#include <QUuid>

namespace gpuci {
namespace {

/// An address goes into commands and headers as it is, so it may be nothing more.
QString checked(const QString& address, const char* source)
{
    static const QRegularExpression plain(QRegularExpression::anchoredPattern(R"([\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+)"));
    if (!address.contains(plain))
        throw PublishError(text("{} must be a plain address such as team@example.com, and not \"{}\".", source, address));
    return address;
}

/// RFC 2047's encoded words, unless it is plain ASCII.
QString headerText(const QString& words)
{
    if (std::ranges::all_of(words, [](QChar letter) { return letter >= u' ' && letter <= u'~'; }) && !words.contains("=?"))
        return words;
    constexpr qsizetype lettersPerWord = 9; // at 4 bytes each, a line stays within 76 characters
    const std::u32string letters = words.toStdU32String();
    QStringList encoded;
    for (size_t at = 0; at < letters.size(); at += lettersPerWord)
        encoded << "=?UTF-8?B?" + QString::fromStdU32String(letters.substr(at, lettersPerWord)).toUtf8().toBase64() + "?=";
    return encoded.join("\r\n ");
}

void addPart(curl_mime* mime, const QByteArray& content, const char* type, const char* fileName)
{
    curl_mimepart* part = curl_mime_addpart(mime);
    curl_mime_data(part, content.constData(), static_cast<size_t>(content.size()));
    curl_mime_type(part, type);
    curl_mime_filename(part, fileName);
    curl_mime_encoder(part, fileName != nullptr ? "base64" : "quoted-printable");
}

const char* fixFor(CURLcode code)
{
    switch (code) {
    case CURLE_USE_SSL_FAILED: return "The server must offer TLS; for port 465, write smtps://.";
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE: return "For a private authority, name its certificate in GPUCI_SMTP_CA_FILE.";
    case CURLE_LOGIN_DENIED: return "Check GPUCI_SMTP_USER and GPUCI_SMTP_PASSWORD.";
    case CURLE_SEND_ERROR: return "Check the addresses, and whether the server needs GPUCI_SMTP_USER and GPUCI_SMTP_PASSWORD.";
    default: return "Check GPUCI_SMTP_URL.";
    }
}

} // namespace

Smtp smtpFromEnvironment()
{
    const QUrl url(qEnvironmentVariable("GPUCI_SMTP_URL").trimmed());
    if (url.host().isEmpty() || (url.scheme() != "smtp" && url.scheme() != "smtps"))
        throw PublishError("set GPUCI_SMTP_URL to smtps://HOST:465, or to smtp://HOST:587 for STARTTLS.");
    Smtp server{url.adjusted(QUrl::RemoveUserInfo), qEnvironmentVariable("GPUCI_SMTP_USER", url.userName()),
        qEnvironmentVariable("GPUCI_SMTP_PASSWORD", url.password()), qEnvironmentVariable("GPUCI_SMTP_FROM").trimmed(),
        qEnvironmentVariable("GPUCI_SMTP_CA_FILE")};
    if (server.sender.isEmpty() && !server.user.contains('@'))
        throw PublishError("set GPUCI_SMTP_FROM to the sender's address.");
    server.sender = checked(server.sender.isEmpty() ? server.user : server.sender, "GPUCI_SMTP_FROM");
    return server;
}

void sendMail(const Smtp& server, const QStringList& recipients, const Letter& letter, const std::stop_token& stop)
{
    QStringList addresses;
    for (const QString& address : recipients.join(',').split(',', Qt::SkipEmptyParts))
        addresses << checked(address.trimmed(), "--email");
    if (addresses.isEmpty())
        throw PublishError("--email needs an address.");

    remote::Curl curl(server.url, std::chrono::minutes(3));
    curl.setList(CURLOPT_MAIL_RCPT, addresses);
    curl.setList(CURLOPT_HTTPHEADER,
        {"Date: " + QDateTime::currentDateTimeUtc().toString(Qt::RFC2822Date), text("From: gpuci-app <{}>", server.sender),
            "To: " + addresses.join(",\r\n "), "Subject: " + headerText(letter.subject),
            text("Message-ID: <{}@{}>", QUuid::createUuid().toString(QUuid::Id128), server.sender.section('@', -1)),
            "Auto-Submitted: auto-generated"});
    const std::unique_ptr<curl_mime, decltype(&curl_mime_free)> mime(curl_mime_init(curl.handle()), curl_mime_free);
    addPart(mime.get(), QString(letter.body).replace('\n', "\r\n").toUtf8(), "text/plain; charset=utf-8", nullptr);
    if (!letter.report.isEmpty())
        addPart(mime.get(), letter.report, "text/html; charset=utf-8", "report.html");

    curl.set(CURLOPT_USE_SSL, static_cast<long>(CURLUSESSL_ALL));
    if (!server.certificates.isEmpty())
        curl.set(CURLOPT_CAINFO, qUtf8Printable(server.certificates));
    if (!server.user.isEmpty()) {
        curl.set(CURLOPT_USERNAME, qUtf8Printable(server.user));
        curl.set(CURLOPT_PASSWORD, qUtf8Printable(server.password));
    }
    curl.set(CURLOPT_MAIL_FROM, qUtf8Printable(server.sender));
    curl.set(CURLOPT_MIMEPOST, mime.get());
    curl.set(CURLOPT_CONNECTTIMEOUT, 30L);
    if (const CURLcode code = curl.perform(stop); code != CURLE_OK)
        throw PublishError(text("{}: {}. {}", server.url.host(), curl.problem(code), fixFor(code)));
}

} // namespace gpuci
