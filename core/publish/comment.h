#pragma once

#include "core/publish/forge_api.h"

namespace gpuci {

/// The token may read the thread, but not write to it.
class ReadOnly : public PublishError {
public:
    using PublishError::PublishError;
};

/// The comments of a pull or merge request, with all in which GitHub and GitLab differ.
struct Thread {
    QString forge;
    int number = 0;
    QUrl api;
    remote::HttpHeaders headers;
    QString comments; ///< The path that lists and creates them.
    QString comment; ///< The path of one, less its id.
    QByteArray update; ///< The method that edits one.
    QString author; ///< The key of a comment's author.
    QString permission; ///< What to do about a token that may not write.
};

// Both read the environment. They give nothing if the job has no such request, and throw PublishError for what is missing.
std::optional<Thread> githubThread(std::optional<int> number);
std::optional<Thread> gitlabThread(std::optional<int> number);

struct Posted {
    bool updated = false;
    QString url;
};

/// Makes `markdown` the text of the one comment that this token keeps under `key`. Throws PublishError.
Posted keepComment(const Thread& thread, const QString& key, const QByteArray& markdown, const Notify& notify, const std::stop_token& stop);

} // namespace gpuci
