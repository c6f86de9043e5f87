#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "app/terminal/result_view.h"
#include "core/format/plain_text.h"
#include "core/publish/comment.h"
#include "core/publish/github_step.h"
#include "core/publish/mail.h"

namespace gpuci::commands {
namespace {

/// For a run that ended before it had a result, so that an earlier green comment does not stay up.
Run failureFrom(const QString& log)
{
    Run run;
    CaseResult& row = run.results.emplace_back();
    row.benchmark = "gpuci-app";
    row.status = Status::RuntimeError;
    row.error = report::excerpt(QString::fromUtf8(readInputFile(log, 512)), 20'000).trimmed();
    if (row.error.isEmpty())
        row.error = "it ended before it wrote a result";
    return run;
}

/// Tries each destination whatever became of the others.
class Publisher {
public:
    Publisher(const Run& run, const Options& options)
        : m_findings(run)
        , m_options(options)
        , m_markdown(reportFor(m_findings, m_job))
    {
    }

    /// False if a destination did not get it.
    bool publish()
    {
        if (m_options.github) {
            attempt("the step summary", [&] { m_summarised = github::appendSummary(m_markdown); });
            if (github::isActions())
                console::writeReport("-", github::annotations(m_findings));
            if (m_options.comment)
                attempt("the GitHub comment", [&] { commentOnGitHub(); });
            attempt("the step's outputs", [&] { github::appendOutputs(m_findings, m_commentUrl); });
        }
        if (m_options.gitlab)
            attempt("the GitLab comment", [&] { comment(gitlabThread(m_options.pullRequest), "merge request"); });
        if (!m_options.recipients.isEmpty())
            attempt("the mail", [&] { mail(); });
        return m_delivered;
    }

private:
    void attempt(const char* what, const std::function<void()>& action)
    {
        try {
            action();
        } catch (const remote::Cancelled&) {
            throw;
        } catch (const std::runtime_error& error) {
            m_delivered = false;
            console::error(text("{} was not published: {}", what, error.what()));
        }
    }

    void comment(const std::optional<Thread>& thread, const char* kind)
    {
        if (!thread) {
            const QString none = text("this job belongs to no {}. Name one with --pr NUMBER.", kind);
            if (!m_job.isCi)
                throw PublishError(none);
            console::note("No comment: " + none);
            return;
        }
        const Posted posted = keepComment(*thread, m_options.commentKey, m_markdown, console::note, interruption());
        m_commentUrl = posted.url;
        console::say(
            text("{} the comment on {} {}. {}", posted.updated ? "Updated" : "Posted", kind, thread->number, posted.url).trimmed());
    }

    void commentOnGitHub()
    {
        try {
            comment(githubThread(m_options.pullRequest), "pull request");
        } catch (const ReadOnly& error) {
            if (!m_summarised)
                throw;
            console::warn({text("{} The report is in the step summary instead.", error.what())});
        }
    }

    void mail()
    {
        if (m_options.mailOnlyFailures && m_findings.outcome.code == ExitCode::Passed) {
            console::note("No mail: the run passed.");
            return;
        }
        const Smtp server = smtpFromEnvironment();
        sendMail(server, m_options.recipients, letterFor(m_findings, m_job, renderWithPlots(Format::Html, m_findings.run)), interruption());
        console::say("Mailed it to " + m_options.recipients.join(", "));
    }

    report::Findings m_findings;
    const Options& m_options;
    CiJob m_job = currentCiJob();
    QByteArray m_markdown;
    QString m_commentUrl;
    bool m_summarised = false;
    bool m_delivered = true;
};

} // namespace

ExitCode publish(const Options& options)
{
    if (options.operands.size() != 1)
        throw InputError("publish takes one result. Merge shards first: gpuci-app report PART... --json all.json");
    if (!options.github && !options.gitlab && options.recipients.isEmpty())
        throw InputError("say where to publish it: --github, --gitlab or --email ADDRESS");
    const QString& name = options.operands.first();
    Run run = !options.log.isEmpty() && QFileInfo(name).size() == 0 ? failureFrom(options.log) : findResult(name, options);
    run.allowsInconclusive |= options.settings.allowInconclusive;

    const Outcome outcome(run);
    console::say(outcome.headline, report::toneOf(outcome.code));
    if (Publisher(run, options).publish())
        return outcome.code;
    console::say(text("\nThe result itself, which is still in {}:\n", name));
    present(run, options);
    return outcome.code == ExitCode::Passed ? ExitCode::Failed : outcome.code;
}

} // namespace gpuci::commands
