#pragma once

#include "remote/error.h"

#include <QScopeGuard>
#include <QUrl>
#include <array>
#include <curl/curl.h>

namespace gpuci::remote {

/// One transfer by libcurl, on a connection of its own.
class Curl {
public:
    Curl(const QUrl& url, std::chrono::milliseconds timeout)
    {
        [[maybe_unused]] static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
        m_handle.reset(curl_easy_init());
        set(CURLOPT_URL, url.toEncoded().constData());
        set(CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
        set(CURLOPT_NOSIGNAL, 1L); // signal handlers belong to all threads
        set(CURLOPT_QUICK_EXIT, 1L); // or a stop would wait for a name lookup
        set(CURLOPT_ERRORBUFFER, m_problem.data());
    }

    CURL* handle() const { return m_handle.get(); }
    template <class Value> void set(CURLoption option, Value value) { curl_easy_setopt(handle(), option, value); }

    void setList(CURLoption option, const QStringList& lines)
    {
        curl_slist* list = nullptr;
        for (const QString& line : lines)
            list = curl_slist_append(list, qUtf8Printable(line));
        set(option, m_lists.emplace_back(list, curl_slist_free_all).get());
    }

    /// Blocks. Unlike curl_easy_perform(), it wakes at a stop, and throws Cancelled unless the transfer had ended.
    CURLcode perform(const std::stop_token& stop) const
    {
        const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> loop(curl_multi_init(), curl_multi_cleanup);
        const auto removal = qScopeGuard([&] { curl_multi_remove_handle(loop.get(), handle()); });
        const std::stop_callback wake(stop, [&] { curl_multi_wakeup(loop.get()); });
        CURLMcode state = curl_multi_add_handle(loop.get(), handle());
        for (int count = 0; state == CURLM_OK && curl_multi_perform(loop.get(), &count) == CURLM_OK;) {
            if (const CURLMsg* end = curl_multi_info_read(loop.get(), &count))
                return end->data.result;
            throwIfStopped(stop);
            state = curl_multi_poll(loop.get(), nullptr, 0, 1000, nullptr);
        }
        return CURLE_FAILED_INIT;
    }

    /// Without a full stop. libcurl's words for a bad proxy would quote its URL, with any password.
    QString problem(CURLcode code) const
    {
        const QString words = m_problem.front() != 0 ? m_problem.data() : curl_easy_strerror(code);
        return words.startsWith("Unsupported proxy") ? "the proxy's URL is not valid" : words.chopped(words.endsWith('.') ? 1 : 0);
    }

private:
    std::array<char, CURL_ERROR_SIZE> m_problem{};
    std::vector<std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>> m_lists;
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> m_handle{nullptr, curl_easy_cleanup};
};

} // namespace gpuci::remote
