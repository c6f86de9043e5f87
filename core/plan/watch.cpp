#include "core/plan/watch.h"

#include <thread>

namespace gpuci {
namespace {

constexpr std::chrono::milliseconds shortestPoll{10};
constexpr std::chrono::microseconds pollForEachFile{200};

std::pair<QDateTime, qint64> stampOf(const QString& path)
{
    const QFileInfo file(path);
    return {file.lastModified(), file.size()};
}

QStringList filesOf(const Side& side)
{
    QStringList files = side.payload.paths();
    for (QString& path : files)
        path = side.project.folder.absoluteFilePath(path);
    return files;
}

} // namespace

Watch::Watch(const Side& side)
{
    add(side);
}

void Watch::add(const Side& side)
{
    for (const QString& path : filesOf(side) + QStringList{side.project.document.where.file})
        if (!path.isEmpty())
            m_stamps.try_emplace(path, stampOf(path));
}

QStringList Watch::takeChanges()
{
    QStringList changed;
    for (auto& [path, stamp] : m_stamps)
        if (const Stamp now = stampOf(path); std::exchange(stamp, now) != now)
            changed << path;
    return changed;
}

bool Watch::waitForChange(const std::stop_token& stop)
{
    const auto pollInterval = shortestPoll + (pollForEachFile * std::min<size_t>(m_stamps.size(), 2000));
    // A save can be several writes, so it waits for one quiet interval.
    for (bool saving = false; !stop.stop_requested(); std::this_thread::sleep_for(pollInterval)) {
        const QStringList changed = takeChanges();
        if (saving && changed.isEmpty())
            return true;
        saving = !changed.isEmpty();
        m_changed << changed;
    }
    return false;
}

std::shared_ptr<const Side> Watch::affected(const Side& side)
{
    add(side);
    const QStringList changed = std::exchange(m_changed, {});
    const DiskTree tree(side.project.folder);
    Project part = side.project;
    if (!changed.contains(side.project.document.where.file)) {
        Project one = part;
        std::erase_if(part.benchmarks, [&](const Benchmark& benchmark) {
            one.benchmarks = {benchmark};
            return std::ranges::none_of(filesOf(Side(one, tree)), [&](const QString& path) { return changed.contains(path); });
        });
    }
    return std::make_shared<Side>(part.benchmarks.empty() ? side.project : part, tree);
}

} // namespace gpuci
