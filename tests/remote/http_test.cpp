#include "tests/support/http_server.h"
#include "tests/support/sandbox.h"

#include <future>

using namespace gpuci;
using namespace gpuci::remote;
using namespace gpuci::testing;

namespace {

HttpError failureOf(const HttpRequest& request)
{
    try {
        throw std::logic_error(std::to_string(sendHttp(request).status) + " came instead of a failure");
    } catch (const HttpError& error) {
        return error;
    }
}

} // namespace

class HttpTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        for (const char* name : {"http_proxy", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"})
            qunsetenv(name);
    }

    void returnsAnyStatusOnAnyThread()
    {
        const HttpServer server([](const HttpRequest& request) {
            return HttpReply{request.url.path().mid(1).toInt(), request.method + request.headers["x-note"] + request.body, {{"X-Up", "1"}}};
        });
        const QByteArray body = QByteArray("café ").repeated(50'000);
        for (const int status : {201, 400, 401, 404, 429, 503}) {
            const HttpRequest request{"PUT", server.url() + '/' + QString::number(status), {{"X-Note", "!"}}, body};
            const HttpReply reply = std::async(std::launch::async, [&] { return sendHttp(request); }).get();
            QCOMPARE(reply.status, status);
            QVERIFY(reply.body == "PUT!" + body);
            QCOMPARE(reply.headers["x-up"], "1");
        }
        QCOMPARE(server.requests().size(), 6);
    }

    void neverRepeatsARequestWhoseReplyWasLost()
    {
        const HttpServer server([](const HttpRequest&) { return std::nullopt; });
        QVERIFY(failureOf({"POST", server.url(), {}, "one machine, please"}).mayHaveArrived());
        QCOMPARE(server.requests().size(), 1);
    }

    void knowsWhenNothingArrived()
    {
        const LoopbackPort closed;
        QVERIFY(!failureOf({"POST", "http://127.0.0.1:" + QString::number(closed.number), {}, "x"}).mayHaveArrived());
        const HttpServer server([](const HttpRequest&) { return HttpReply{}; });
        QVERIFY(!failureOf({"GET", server.url(), {{"Authorization", "a\r\nb: c"}}}).mayHaveArrived());
        QVERIFY(server.requests().empty());
    }

    void sendsOnlyTheHeadersThatARequestNeeds()
    {
        const HttpServer server([](const HttpRequest&) { return HttpReply{200, {}, {{"Link", "<a>"}, {"link", "<b>"}}}; });
        QCOMPARE(sendHttp({"POST", server.url()}).headers["link"], "<a>, <b>");
        sendHttp({"PUT", server.url(), {{"Content-Type", "application/json"}}, QByteArray(2 << 20, '1')});
        const std::vector<HttpRequest> requests = server.requests();
        QCOMPARE(requests[0].headers["content-length"], "0");
        QCOMPARE(requests[0].headers["user-agent"], "gpuci-app");
        QCOMPARE(requests[1].headers["content-type"], "application/json");
        QVERIFY(!requests[0].headers.contains("content-type") && !requests[1].headers.contains("expect"));
    }

    void speaksOnlyHttp()
    {
        const Sandbox user;
        user.write("file", "text");
        QVERIFY(!failureOf({.url = QUrl::fromLocalFile(user.path("file"))}).mayHaveArrived());
    }

    void showsAProxyNoSecrets()
    {
        const HttpServer proxy([](const HttpRequest&) { return HttpReply{403}; });
        const HttpServer server([](const HttpRequest&) { return HttpReply{}; });
        const auto reset = qScopeGuard([] { qunsetenv("all_proxy"); });
        qputenv("all_proxy", proxy.url().toUtf8());
        QCOMPARE(sendHttp({"GET", server.url(), {{"Authorization", "secret"}}}).status, 200);
        QVERIFY(proxy.requests().empty());

        const HttpRequest far{"POST", QUrl("https://api.invalid/"), {{"Authorization", "secret"}}, "x"};
        QVERIFY(!failureOf(far).mayHaveArrived());
        QCOMPARE(proxy.requests().at(0).method, "CONNECT");
        QVERIFY(!proxy.requests().at(0).headers.contains("authorization"));

        qputenv("all_proxy", "odd://ada:secret@127.0.0.1:" + QByteArray::number(proxy.port()));
        QCOMPARE(failureOf(far).what(), "cannot reach api.invalid: the proxy's URL is not valid");
    }

    void followsNoRedirect()
    {
        const HttpServer other([](const HttpRequest&) { return HttpReply{}; });
        const HttpServer server([&](const HttpRequest&) { return HttpReply{307, {}, {{"location", other.url().toUtf8()}}}; });
        QCOMPARE(sendHttp({"GET", server.url(), {{"Authorization", "Bearer secret"}}}).status, 307);
        QVERIFY(other.requests().empty());
    }

    void refusesAReplyThatIsTooLongOrCutShort()
    {
        const HttpServer large([](const HttpRequest&) { return HttpReply{200, QByteArray(1 << 20, 'x')}; });
        VERIFY_CONTAINS(failureOf({.url = large.url(), .mostBytes = 1000}).what(), "longer than 1000 bytes");
        const HttpServer cut([](const HttpRequest&) { return HttpReply{200, "half", {{"content-length", "8"}}}; });
        QVERIFY(failureOf({"POST", cut.url(), {}, "x"}).mayHaveArrived());
    }

    void givesUpOnSilence()
    {
        std::stop_source stop;
        std::promise<void> over;
        const HttpServer server([&, ended = over.get_future().share()](const HttpRequest&) {
            stop.request_stop();
            ended.wait();
            return std::nullopt;
        });
        const auto release = qScopeGuard([&] { over.set_value(); });
        QVERIFY_THROWS_EXCEPTION(Cancelled, sendHttp({.url = server.url(), .timeout = std::chrono::hours(1)}, stop.get_token()));
        VERIFY_CONTAINS(failureOf({.url = server.url(), .timeout = std::chrono::milliseconds(50)}).what(), "did not reply in 0.05 s");
    }

    void knowsWhereSecretsAreSafe()
    {
        for (const char* url : {"https://example.com", "http://127.0.0.1:8/v2", "http://localhost", "http://[::1]:8"})
            QVERIFY2(keepsSecrets(QUrl(url)), url);
        for (const char* url : {"http://example.com", "http://127.0.0.1.example.com", "ftp://localhost", "example.com", "https://"})
            QVERIFY2(!keepsSecrets(QUrl(url)), url);
    }
};

QTEST_GUILESS_MAIN(HttpTest)
#include "http_test.moc"
