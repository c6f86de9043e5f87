#include "remote/container/container_host.h"

#include "remote/script.h"
#include "remote/text.h"

#include <QDeadlineTimer>

namespace gpuci::remote {
namespace {

/// A runtime may copy a large image before its first start, and says nothing meanwhile.
constexpr std::chrono::minutes longestSilence{10};

QString fixFor(const QString& complaint)
{
    if (complaint.contains("nvidia.com/gpu"))
        return "Install the NVIDIA Container Toolkit on the host, and run: sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml";
    if (complaint.contains("could not select device driver") || complaint.contains("nvidia-container"))
        return "Install the NVIDIA Container Toolkit on the host, and check that its driver is new enough for the image.";
    return "Check the container's options, and that the image has env and sh.";
}

} // namespace

ContainerHost::ContainerHost(std::unique_ptr<Host> outer, Container container, const std::vector<Variable>& variables, Notice progress)
    : m_outer(std::move(outer))
    , m_container(std::move(container))
    , m_variables(variablesMatching(variables, "^(GPUCI_|DOCKER_|CONTAINERS?_|REGISTRY_|APPTAINER_)"))
    , m_progress(std::move(progress))
{
}

std::unique_ptr<Stream> ContainerHost::start(const QString& command, const std::stop_token& stop)
{
    std::unique_ptr<Stream> stream = m_outer->start(readAndRun, stop);
    m_progress("starting a container of " + m_container.image);
    stream->send(oneLine(script(command)));
    awaitReady(*stream, stop);
    return stream;
}

QString ContainerHost::script(const QString& command) const
{
    const QString runtimes =
        m_container.runtime ? containerRuntimeNames[static_cast<qsizetype>(*m_container.runtime)] : containerRuntimeNames.join(' ');
    return exports(m_variables)
        + text("id={} image={} runtimes={} command={}\nset -- {}\n", newId(), quote(m_container.image), quote(runtimes), quote(command),
            quote(m_container.options))
        + bundledScripts({"messages", "cache", "lease", "container"});
}

void ContainerHost::awaitReady(Stream& stream, const std::stop_token& stop) const
{
    QByteArray received;
    QString chatter;
    QString activity;
    const auto failure = [&](const QString& what) {
        const QString complaint = (chatter + QString::fromUtf8(received)).trimmed();
        return Error(Step::Container, text("the container of {} {}: {}\n{}", m_container.image, what, complaint, fixFor(complaint)));
    };
    for (QDeadlineTimer silence(longestSilence); !silence.hasExpired();) {
        throwIfStopped(stop);
        try {
            received += stream.exchange(waitSlice);
        } catch (const Error& error) {
            if (error.step() != Step::Link || chatter.trimmed().isEmpty())
                throw;
            throw failure("did not start");
        }
        for (qsizetype end = 0; (end = received.indexOf('\n')) >= 0; received.remove(0, end + 1)) {
            const QString line = QString::fromUtf8(received.first(end));
            const QString key = line.startsWith("@gpuci ") ? line.section(' ', 1, 1) : QString();
            const QString value = line.section(' ', 2);
            if (key == "ready")
                return; // nothing follows until the command is spoken to
            if (key == "refused" || key == "fatal")
                throw Error(key == "fatal" ? Step::Folder : Step::Container, value);
            if (key == "hello")
                chatter.clear(); // that was the login's
            if (key == "progress" && std::exchange(activity, value) != value)
                m_progress(value);
            if (key.isEmpty() && !line.isEmpty())
                chatter = (chatter + line + '\n').right(1000);
            silence.setRemainingTime(longestSilence);
        }
    }
    throw failure(text("did not start in {} minutes", longestSilence.count()));
}

} // namespace gpuci::remote
