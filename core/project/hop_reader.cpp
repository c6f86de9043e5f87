#include "core/project/hop_reader.h"

#include <QProcess>
#include <QRegularExpression>
#include <cmath>

namespace gpuci {
namespace {

constexpr int mostJobs = 64;

/// A list gives its items as they are. A line, or an item such as "-v /a:/b", is split as on a command line.
QStringList asWords(const Node& node)
{
    static const QRegularExpression optionAndValue(R"(^-[^\s=]+\s)");
    QStringList words;
    for (const QString& item : asTexts(node))
        words += node.kind != Node::Kind::List || item.contains(optionAndValue) ? QProcess::splitCommand(item) : QStringList{item};
    return words;
}

/// Reads options for another program, but none of those that match `ours`.
QStringList readOptions(Fields& fields, const QString& key, const QString& ours, const QString& reason)
{
    const Node* node = fields.find(key);
    const QStringList words = node != nullptr ? asWords(*node) : QStringList();
    if (const QStringList refused = words.filter(QRegularExpression(text("^({})(=|$)", ours))); !refused.isEmpty())
        throw InputError(node->where, text("remove {} from {}: {}", refused.first(), key, reason));
    return words;
}

QString asImage(const Node& node)
{
    QString image = asText(node).trimmed();
    if (image.isEmpty() || image.startsWith('-'))
        throw InputError(node.where, "a container's image must be a name such as ubuntu:24.04. Put the runtime's flags under options.");
    return image;
}

remote::Container readContainer(const Node& node, QStringList& warnings)
{
    if (node.kind != Node::Kind::Map)
        return {asImage(node), {}, {}};
    Fields fields(node, warnings);
    remote::Container container;
    container.image = asImage(fields.require("image", "a container"));
    container.options = readOptions(fields, "options", "-t|-it|-ti|--tty|-d|--detach|--name|--entrypoint",
        "gpuci-app names and starts the container itself, and talks to it through a pipe.");
    container.runtime = fields.read(
        "runtime", [](const Node& each) { return static_cast<remote::ContainerRuntime>(asChoice(each, remote::containerRuntimeNames)); });
    fields.warnOfUnknownKeys();
    return container;
}

int asJobCount(const Node& node)
{
    const int count = asCount(node, 1);
    if (count > mostJobs)
        throw InputError(node.where, text("max_jobs must be from 1 to {}", mostJobs));
    return count;
}

std::chrono::seconds asReconnect(const Node& node)
{
    const double seconds = std::ceil(asSeconds(node));
    if (seconds < 10 || seconds > 86400)
        throw InputError(node.where, "reconnect must be from 10 seconds to a day");
    return std::chrono::seconds(static_cast<qint64>(seconds));
}

remote::Allocation readAllocation(const Node& node, QStringList& warnings)
{
    Fields fields(node, warnings);
    remote::Allocation allocation;
    allocation.partition = fields.text("partition");
    allocation.account = fields.text("account");
    allocation.gres = fields.text("gres");
    allocation.constraint = fields.text("constraint");
    allocation.time = fields.text("time");
    allocation.arguments =
        readOptions(fields, "args", "-a|--array|-W|--wait|--wrap|-J|--job-name|-o|--output|-e|--error|-D|--chdir|--requeue",
            "gpuci-app names, starts and follows its jobs itself. max_jobs sets the size of an array.");
    allocation.maxJobs = fields.read("max_jobs", asJobCount).value_or(allocation.maxJobs);
    allocation.reconnect = fields.read("reconnect", asReconnect).value_or(allocation.reconnect);
    fields.warnOfUnknownKeys();
    return allocation;
}

} // namespace

void readHops(Fields& fields, Target& target, QStringList& warnings)
{
    if (const Node* node = fields.find("container"))
        target.container = readContainer(*node, warnings);
    const Node* slurm = fields.find("slurm");
    if (slurm == nullptr)
        return;
    target.slurm = readAllocation(*slurm, warnings);
    if (target.provider != Provider::Ssh && target.provider != Provider::Local)
        throw InputError(slurm->where, "slurm needs a login node. Use the provider ssh or local.");
    if (target.device == "all")
        throw InputError(slurm->where, "Slurm chooses the GPU, so remove \"device: all\". max_jobs spreads the cases over several.");
}

} // namespace gpuci
