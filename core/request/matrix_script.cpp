#include "core/request/matrix_script.h"

#include "core/project/fields.h"

#include <QDeadlineTimer>
#include <QJsonDocument>
#include <QProcess>
#include <csignal>
#include <unistd.h>

namespace gpuci {
namespace {

QByteArray outputOf(const Node& script, const QDir& folder, double timeout, const std::stop_token& stop)
{
    QProcess process;
    process.setWorkingDirectory(folder.absolutePath());
    process.setStandardInputFile(QProcess::nullDevice());
    process.setChildProcessModifier([] { setsid(); }); // so that all it starts can be ended
    process.start("/bin/sh", {"-c", asText(script)});
    if (!process.waitForStarted())
        throw InputError(script.where, text("cannot start matrix_from ({})", process.errorString()));

    const QDeadlineTimer deadline(static_cast<qint64>(timeout * 1000));
    QByteArray errors;
    for (bool running = true; running;) {
        running = !process.waitForFinished(50) && process.state() != QProcess::NotRunning;
        errors = (errors + process.readAllStandardError()).right(4000);
        const bool flood = process.bytesAvailable() > documentLimitMebibytes << 20;
        if (!flood && !(running && (deadline.hasExpired() || stop.stop_requested())))
            continue;
        if (running)
            kill(-static_cast<pid_t>(process.processId()), SIGKILL);
        process.waitForFinished();
        throw InputError(script.where,
            flood                       ? text("matrix_from printed more than the limit of {} MiB", documentLimitMebibytes)
                : stop.stop_requested() ? QString("matrix_from was stopped")
                                        : text("matrix_from did not finish in {} s. If it is only slow, raise timeout.", timeout));
    }
    if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0)
        throw InputError(
            script.where, text("matrix_from failed with status {}:\n{}", process.exitCode(), QString::fromUtf8(errors)).trimmed());
    return process.readAllStandardOutput();
}

/// A map is a matrix as the project file has it, and a list is its `include`.
Node matrixIn(QByteArray output, const Node& script)
{
    QJsonParseError error;
    QJsonDocument::fromJson(output, &error);
    if (error.error != QJsonParseError::NoError)
        throw InputError(script.where,
            text("matrix_from must print JSON and nothing else ({}). It printed: {}", error.errorString(),
                QString::fromUtf8(output.left(200))));
    // YAML's reader keeps the order of keys and the spelling of numbers, but takes no tab for indentation.
    Node listed = parseYaml(output.replace('\t', ' '), script.where.describe("the output of matrix_from"));
    const Node* include = listed.find("include");
    if (listed.children.empty() || (listed.children.size() == 1 && include != nullptr && include->children.empty()))
        throw InputError(script.where, "matrix_from listed no case");
    if (listed.kind == Node::Kind::Map)
        return listed;
    listed.key = "include";
    return {.kind = Node::Kind::Map, .children = {listed}, .where = script.where};
}

void forEachVariant(Node& benchmark, const std::function<void(Node&)>& change)
{
    for (Node& child : benchmark.children)
        if (child.key == "variants")
            std::ranges::for_each(child.children, change);
}

void adopt(Node& old, const Node* current)
{
    if (old.find("matrix_from") != nullptr) {
        old.remove("matrix_from");
        old.remove("matrix");
        if (const Node* matrix = current != nullptr ? current->find("matrix") : nullptr)
            old.set(*matrix);
    }
    const Node* variants = current != nullptr ? current->find("variants") : nullptr;
    forEachVariant(old, [&](Node& variant) { adopt(variant, variants != nullptr ? variants->find(variant.key) : nullptr); });
}

} // namespace

void runMatrixScripts(Node& benchmark, const QDir& folder, double timeout, const std::stop_token& stop)
{
    forEachVariant(benchmark, [&](Node& variant) { runMatrixScripts(variant, folder, timeout, stop); });
    const Node* script = benchmark.find("matrix_from");
    if (script == nullptr || script->kind == Node::Kind::Null)
        return;
    Node matrix = matrixIn(outputOf(*script, folder, timeout, stop), *script);
    matrix.key = "matrix";
    const Node* written = benchmark.find("matrix");
    for (Node entry : written != nullptr ? asMap(*written) : std::vector<Node>()) {
        if (const Node* listed = matrix.find(entry.key)) {
            std::vector<Node> both = asList(*listed);
            std::ranges::move(asList(entry), std::back_inserter(both));
            entry = {.kind = Node::Kind::List, .key = entry.key, .children = both, .where = entry.where};
        }
        matrix.set(entry);
    }
    benchmark.remove("matrix_from");
    benchmark.set(matrix);
}

void adoptMatrices(Node& document, const Node& current)
{
    const auto nameOf = [](const Node& benchmark) {
        const Node* name = benchmark.find("name") != nullptr ? benchmark.find("name") : benchmark.find("source");
        return name != nullptr ? name->value : QString();
    };
    const std::vector<Node> now = current.find("benchmarks") != nullptr ? current.find("benchmarks")->children : std::vector<Node>();
    for (Node& list : document.children) {
        if (list.key != "benchmarks")
            continue;
        for (Node& benchmark : list.children) {
            const auto namesake = std::ranges::find(now, nameOf(benchmark), nameOf);
            adopt(benchmark, namesake != now.end() ? &*namesake : nullptr);
        }
    }
}

} // namespace gpuci
