#include "remote/http.h"

#include "remote/curl.h"
#include "remote/text.h"

#include <arpa/inet.h>

namespace gpuci::remote {
namespace {

struct Received {
    qint64 mostBytes = 0;
    QByteArray body = {};
};

size_t keepBody(char* bytes, size_t /*one*/, size_t count, void* context)
{
    auto* received = static_cast<Received*>(context);
    return received->body.append(bytes, static_cast<qsizetype>(count)).size() > received->mostBytes ? 0 : count;
}

int noteConnection(void* connected, char* /*serverAddress*/, char* /*ownAddress*/, int /*serverPort*/, int /*ownPort*/)
{
    *static_cast<bool*>(connected) = true;
    return CURL_PREREQFUNC_OK;
}

bool isThisMachine(const QString& host)
{
    return host == "localhost" || host == "::1" || (host.startsWith("127.") && inet_addr(qUtf8Printable(host)) != INADDR_NONE);
}

} // namespace

HttpReply sendHttp(const HttpRequest& request, const std::stop_token& stop)
{
    throwIfStopped(stop);
    Curl curl(request.url, request.timeout);
    QStringList lines{"User-Agent: gpuci-app", "Expect:", "Content-Type:"}; // an empty one turns libcurl's own off
    for (const auto& [name, value] : request.headers.asKeyValueRange()) {
        if (value.contains('\n') || value.contains('\r'))
            throw HttpError(text("the {} header holds a line break. Remove it from the value.", QString(name)), false);
        lines << name + ": " + value;
    }
    curl.setList(CURLOPT_HTTPHEADER, lines);
    curl.set(CURLOPT_PROTOCOLS_STR, "http,https");
    curl.set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1)); // under HTTP/2, it may send a request again
    curl.set(CURLOPT_CUSTOMREQUEST, request.method.constData());
    curl.set(CURLOPT_ACCEPT_ENCODING, ""); // all that it can unpack
    if (isThisMachine(request.url.host()))
        curl.set(CURLOPT_PROXY, ""); // a proxy would see plain HTTP, and its secrets
    if (request.method != "GET" || !request.body.isEmpty()) {
        curl.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
        curl.set(CURLOPT_POSTFIELDS, request.body.constData());
    }

    Received received{request.mostBytes};
    bool connected = false; // through any proxy and TLS; until then, nothing of the request has left
    curl.set(CURLOPT_PREREQFUNCTION, noteConnection);
    curl.set(CURLOPT_PREREQDATA, &connected);
    curl.set(CURLOPT_WRITEFUNCTION, keepBody);
    curl.set(CURLOPT_WRITEDATA, &received);
    const CURLcode code = curl.perform(stop);

    const QString server = request.url.host();
    if (received.body.size() > request.mostBytes)
        throw HttpError(text("the reply of {} is longer than {} bytes", server, request.mostBytes), true);
    if (code == CURLE_OPERATION_TIMEDOUT)
        throw HttpError(text("{} did not reply in {:g} s", server, std::chrono::duration<double>(request.timeout).count()), connected);
    if (!connected)
        throw HttpError(text("cannot reach {}: {}", server, curl.problem(code)), false);
    long status = 0;
    if (code != CURLE_OK || curl_easy_getinfo(curl.handle(), CURLINFO_RESPONSE_CODE, &status) != CURLE_OK)
        throw HttpError(text("the connection to {} broke before it had replied", server), true);
    HttpReply reply{static_cast<int>(status), received.body};
    for (curl_header* header = nullptr; (header = curl_easy_nextheader(curl.handle(), CURLH_HEADER, -1, header)) != nullptr;)
        reply.headers[QByteArray(header->name).toLower()].append(header->index > 0 ? ", " : "").append(header->value);
    return reply;
}

bool keepsSecrets(const QUrl& url)
{
    return !url.host().isEmpty() && (url.scheme() == "https" || (url.scheme() == "http" && isThisMachine(url.host())));
}

} // namespace gpuci::remote
