#include "remote/cloud/ledger.h"

#include "remote/cloud/credentials.h"
#include "remote/text.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSaveFile>
#include <QStandardPaths>
#include <fcntl.h>
#include <sys/file.h>

namespace gpuci::remote {
namespace {

QDir ledger()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/gpuci-app/rentals";
}

/// The system drops a lock with its process, however that ends.
Descriptor openLock(const Marker& rental, int flags)
{
    return Descriptor(open(QFile::encodeName(folderOf(rental) + "/lock").constData(), flags | O_CLOEXEC, 0600));
}

Error unwritable(const QString& path, const QString& reason)
{
    return {Step::Route, text("cannot record the rental in {} ({}). Make room there, or set XDG_DATA_HOME.", path, reason)};
}

} // namespace

double LiveRental::dollarsSoFar() const
{
    return dollarsPerHour * static_cast<double>(started.secsTo(QDateTime::currentDateTimeUtc())) / 3600;
}

QString LiveRental::warning(const QString& reason) const
{
    return text("{} instance {} MAY STILL BE RUNNING, and cost money. Run \"gpuci-app cloud reap\", or terminate it in the provider's "
                "console. The cause: {}",
        provider, instance.isEmpty() ? name : instance, reason);
}

std::vector<LiveRental> recordedRentals()
{
    std::vector<LiveRental> rentals;
    for (const QString& name : ledger().entryList(QDir::Dirs)) {
        const auto marker = Marker::parse(name);
        QFile file(ledger().filePath(name + "/intent.json"));
        if (!marker || !file.open(QIODevice::ReadOnly))
            continue;
        const QJsonDocument json = QJsonDocument::fromJson(file.readAll());
        if (cloudProviders.contains(json["provider"].toString()))
            rentals.push_back({*marker, json["provider"].toString(), json["instance"].toString(), json["dollars_per_hour"].toDouble(),
                json["target"].toString(), json["account"].toString(), json["unanswered"].toBool(),
                flock(openLock(*marker, O_RDONLY).get(), LOCK_SH | LOCK_NB) == 0});
    }
    std::ranges::stable_sort(rentals, {}, &LiveRental::started);
    return rentals;
}

QString folderOf(const Marker& rental)
{
    return ledger().filePath(rental.name);
}

void forget(const Marker& rental)
{
    QFile::remove(folderOf(rental) + "/intent.json"); // first, since a record without its lock would never count as abandoned
    QDir(folderOf(rental)).removeRecursively();
}

RentalRecord::RentalRecord(LiveRental first)
    : rental(std::move(first))
{
    ledger().mkpath(".");
    QDir().mkdir(folderOf(rental), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    m_lock = openLock(rental, O_RDWR | O_CREAT);
    if (m_lock.get() < 0 || flock(m_lock.get(), LOCK_EX) != 0)
        throw unwritable(ledger().path(), qt_error_string(errno));
    save();
}

void RentalRecord::save() const
{
    const QJsonObject record{{"provider", rental.provider}, {"instance", rental.instance}, {"dollars_per_hour", rental.dollarsPerHour},
        {"target", rental.target}, {"account", rental.account}, {"unanswered", rental.unanswered}};
    QSaveFile file(folderOf(rental) + "/intent.json");
    if (!file.open(QIODevice::WriteOnly) || file.write(QJsonDocument(record).toJson()) < 0 || !file.commit())
        throw unwritable(file.fileName(), file.errorString());
}

} // namespace gpuci::remote
