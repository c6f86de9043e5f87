#include "core/store/history.h"

#include "core/result/result_json.h"
#include "core/text/input_error.h"

#include <QCryptographicHash>
#include <QDir>
#include <QSqlError>
#include <QStandardPaths>
#include <QUuid>
#include <cmath>

namespace gpuci {
namespace {

constexpr int historyFormat = 3;
constexpr int applicationId = 0x67707563; // "gpuc"

// Samples live in a table of their own, so that queries never read past them.
constexpr auto schema = R"(
    CREATE TABLE runs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project TEXT NOT NULL, started INTEGER NOT NULL,
        commit_hash TEXT, branch TEXT, subject TEXT, modified INTEGER, complete INTEGER NOT NULL, note TEXT);
    CREATE TABLE headers (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, json BLOB NOT NULL);
    CREATE TABLE series (number INTEGER PRIMARY KEY, project TEXT NOT NULL, key BLOB NOT NULL, benchmark TEXT NOT NULL,
        target TEXT, unit TEXT, json BLOB NOT NULL, UNIQUE (project, key));
    CREATE TABLE cases (number INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        series INTEGER NOT NULL REFERENCES series, status TEXT NOT NULL, value REAL, toolchain TEXT, key BLOB NOT NULL, UNIQUE (run, key));
    CREATE INDEX cases_by_series ON cases (series, run, value, toolchain);
    CREATE INDEX cases_by_run ON cases (run, status);
    CREATE TABLE samples (number INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE, json BLOB NOT NULL))";

// Format 2 adds this. A run's header only names its files, so that each is stored once.
constexpr auto contentsSchema = "CREATE TABLE contents (hash TEXT PRIMARY KEY, content BLOB NOT NULL)";

// Format 3 adds these to the runs, so that a list of them need not read their rows.
constexpr std::array outcomeColumns{"name TEXT", "exit_code INTEGER", "headline TEXT", "machines TEXT"};

QByteArray hashOf(const QStringList& parts)
{
    return QCryptographicHash::hash(parts.join('\n').toUtf8(), QCryptographicHash::Sha256).left(16);
}

/// What makes rows comparable over time. A renamed target keeps its series if its card has a UUID.
CaseResult seriesIdentity(const CaseResult& row, size_t position)
{
    CaseResult kept;
    std::tie(kept.benchmark, kept.params, kept.target, kept.device, kept.inputs, kept.timer, kept.cache, kept.threshold) =
        std::tie(row.benchmark, row.params, row.target, row.device, row.inputs, row.timer, row.cache, row.threshold);
    std::tie(kept.timerMode, kept.regime) = std::tie(row.timerMode, row.regime);
    if (position < row.metrics.size()) {
        Metric& metric = kept.metrics.emplace_back(row.metrics[position]);
        metric.processes.clear();
        metric.comparison.reset();
        metric.relative.reset();
    }
    return kept;
}

} // namespace

History::History(QString path)
    : m_path(std::move(path))
    , m_connection(QUuid::createUuid().toString())
{
}

History::~History()
{
    if (m_database.isValid()) {
        m_database = {};
        QSqlDatabase::removeDatabase(m_connection);
    }
}

QString History::defaultPath()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/gpuci-app/history.sqlite";
}

void History::open()
{
    QDir().mkpath(QFileInfo(m_path).path());
    // It holds private files. SQLite gives its side files the same permissions.
    constexpr auto ownerOnly = QFile::ReadOwner | QFile::WriteOwner;
    QFile(m_path).open(QIODevice::WriteOnly | QIODevice::NewOnly, ownerOnly);
    for (const char* suffix : {"", "-wal", "-shm"})
        QFile::setPermissions(m_path + suffix, QFile::permissions(m_path + suffix) & ownerOnly);
    m_database = QSqlDatabase::addDatabase("QSQLITE", m_connection);
    m_database.setDatabaseName(m_path);
    m_database.setConnectOptions("QSQLITE_BUSY_TIMEOUT=30000");
    if (!m_database.open())
        throw InputError({m_path}, text("cannot open the history ({})", m_database.lastError().text()));

    const auto isNew = [this] {
        QSqlQuery facts = run(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id");
        facts.next();
        if (facts.value(2).toInt() > 0 && facts.value(1).toInt() != applicationId)
            throw InputError({m_path}, "it is not a gpuci-app history, and was left as it is. Move it away to start a new one.");
        if (facts.value(0).toInt() > historyFormat)
            throw InputError({m_path},
                text("this history has format {}, and this version reads up to {}. It was left as it is; upgrade gpuci-app.",
                    facts.value(0).toInt(), historyFormat));
        return facts.value(2).toInt() == 0;
    };
    if (isNew()) {
        inTransaction([&] {
            if (!isNew())
                return; // another program was quicker
            for (const QString& statement : QString(schema).split(';'))
                run(statement);
            run(contentsSchema);
            addOutcomes();
            run(text("PRAGMA user_version = {}", historyFormat));
            run(text("PRAGMA application_id = {}", applicationId));
        });
        // It fails while another program has the file open, which only costs speed.
        QSqlQuery(m_database).exec("PRAGMA journal_mode = WAL");
    }
    migrate();
    run("PRAGMA foreign_keys = ON");
    run("PRAGMA synchronous = NORMAL");
}

void History::migrate()
{
    const auto format = [this] {
        QSqlQuery version = run("PRAGMA user_version");
        return version.next() ? version.value(0).toInt() : 0;
    };
    if (format() == historyFormat)
        return;
    inTransaction([&] {
        const int old = format(); // another program may have been quicker
        if (old < 2)
            moveContentsOutOfHeaders();
        if (old < 3)
            addOutcomes();
        run(text("PRAGMA user_version = {}", historyFormat));
    });
    // It fails while another program reads the file, whose free pages then serve later runs.
    QSqlQuery(m_database).exec("VACUUM");
}

void History::moveContentsOutOfHeaders()
{
    run(contentsSchema);
    QVariantList numbers;
    for (QSqlQuery rows = run("SELECT run FROM headers"); rows.next();)
        numbers << rows.value(0);
    for (const QVariant& number : numbers) {
        QSqlQuery old = run("SELECT json FROM headers WHERE run = ?", {number});
        old.next();
        Run header = runFromJson(qUncompress(old.value(0).toByteArray()), m_path);
        old.finish();
        run("UPDATE headers SET json = ? WHERE run = ?", {storeContents(std::move(header)), number});
    }
}

void History::addOutcomes()
{
    for (const char* column : outcomeColumns)
        run(text("ALTER TABLE runs ADD {}", column));
    std::vector<qint64> numbers;
    for (QSqlQuery rows = run("SELECT number FROM runs"); rows.next();)
        numbers.push_back(rows.value(0).toLongLong());
    for (const qint64 number : numbers)
        storeOutcome(number, load(number));
}

QSqlQuery History::run(const QString& sql, const QVariantList& values)
{
    if (!m_database.isValid()) {
        try {
            open();
        } catch (const InputError&) {
            m_database = {};
            QSqlDatabase::removeDatabase(m_connection);
            throw;
        }
    }
    QSqlQuery query(m_database);
    query.setForwardOnly(true);
    if (query.prepare(sql)) {
        for (const QVariant& value : values)
            query.addBindValue(value.typeId() == QMetaType::QString && value.toString().isNull() ? "" : value); // not NULL
        query.exec();
    }
    if (query.lastError().isValid())
        throw InputError({m_path},
            text("cannot use the history ({}). It was left as it is; if it is damaged, move it away to start a new one.",
                query.lastError().databaseText()));
    return query;
}

void History::inTransaction(const std::function<void()>& work)
{
    run("BEGIN IMMEDIATE");
    try {
        work();
        run("COMMIT");
    } catch (...) {
        m_database.rollback();
        throw;
    }
}

qint64 History::storeRun(const Run& header, bool complete)
{
    const Commit& commit = header.commit;
    QSqlQuery named = run("SELECT name FROM runs WHERE id = ?", {header.id}); // it may get one while it goes
    const QVariant name = named.next() && !named.isNull(0) ? named.value(0) : QVariant();
    named.finish();
    QStringList machines;
    std::ranges::transform(header.targets, std::back_inserter(machines), &TargetFingerprint::name);
    run("DELETE FROM runs WHERE id = ?", {header.id});
    const qint64 number = run("INSERT INTO runs (id, project, started, commit_hash, branch, subject, modified, complete, name, machines) "
                              "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {header.id, header.project, header.started.toMSecsSinceEpoch(), commit.hash, commit.branch, commit.subject, commit.modified,
            complete, name, machines.join(", ")})
                              .lastInsertId()
                              .toLongLong();
    Run bare = header;
    bare.results.clear();
    bare.interrupted = header.interrupted || !complete;
    run("INSERT INTO headers VALUES (?, ?)", {number, storeContents(std::move(bare))});
    return number;
}

void History::storeOutcome(qint64 number, const Run& whole)
{
    QStringList machines;
    for (const CaseResult& row : whole.results)
        if (!row.target.isEmpty() && !machines.contains(row.target))
            machines << row.target;
    const Outcome outcome(whole);
    run("UPDATE runs SET exit_code = ?, headline = ?, machines = ? WHERE number = ?",
        {static_cast<int>(outcome.code), outcome.headline, machines.join(", "), number});
}

void History::storeRow(qint64 runNumber, const QString& project, const CaseResult& row)
{
    run("INSERT INTO samples VALUES (?, ?)", {storePoint(runNumber, project, row, 0), qCompress(toJson(row), 1)});
    for (size_t position = 1; position < row.metrics.size(); ++position)
        storePoint(runNumber, project, row, position);
}

/// A row's first metric stands for the row. Each further one is a case with the status "metric", and no samples of its own.
QVariant History::storePoint(qint64 runNumber, const QString& project, const CaseResult& row, size_t position)
{
    const Device& device = row.device;
    const Metric metric = row.metrics.empty() ? Metric() : row.metrics[position];
    const QString card = device.uuid.count('-') > 1 ? device.uuid : row.target;
    const QByteArray seriesKey = hashOf({row.caseId().key(), device.name, card, row.timerWithMode(),
        row.cache + (row.sustained() ? " sustained" : ""), identity(row.inputs), metric.name, metric.unit});
    QSqlQuery series = run("INSERT INTO series (project, key, benchmark, target, unit, json) VALUES (?, ?, ?, ?, ?, ?) "
                           "ON CONFLICT DO UPDATE SET target = excluded.target, json = excluded.json RETURNING number",
        {project, seriesKey, row.benchmark, row.target, metric.unit, toJson(seriesIdentity(row, position))});
    series.next();
    const QVariant seriesNumber = series.value(0);
    series.finish();

    const QByteArray key =
        hashOf({row.caseId().key(), row.target, device.name, position > 0 ? device.uuid + ' ' + metric.name : device.uuid});
    // A profile times another build, just after the profiler has loaded the card.
    const bool usable = row.status == Status::Pass && !row.disturbed() && !row.profile && std::isfinite(metric.value());
    run("DELETE FROM cases WHERE run = ? AND key = ?", {runNumber, key});
    return run("INSERT INTO cases (run, series, status, value, toolchain, key) VALUES (?, ?, ?, ?, ?, ?)",
        {runNumber, seriesNumber, position > 0 ? "metric" : nameOf(row.status), usable ? QVariant(metric.value()) : QVariant(),
            text("driver {}, {}", device.driver, device.compiler), key})
        .lastInsertId();
}

void History::begin(const Run& header)
{
    inTransaction([&] { storeRun(header, false); });
}

void History::add(const Run& header, const CaseResult& row)
{
    inTransaction([&] {
        QSqlQuery found = run("SELECT number FROM runs WHERE id = ?", {header.id});
        const qint64 number = found.next() ? found.value(0).toLongLong() : storeRun(header, false);
        found.finish();
        storeRow(number, header.project, row);
    });
}

void History::complete(const Run& finished)
{
    inTransaction([&] {
        const qint64 number = storeRun(finished, !finished.interrupted);
        for (const CaseResult& row : finished.results)
            storeRow(number, finished.project, row);
        storeOutcome(number, finished);
        if (finished.isSearch()) // its rows are of other commits or configurations, so they belong in no trend
            run("UPDATE cases SET value = NULL WHERE run = ?", {number});
    });
}

void History::keep(Run kept, const QString& note)
{
    if (kept.id.isEmpty())
        kept.id = "baseline-" + hashOf({toJson(kept)}).left(4).toHex();
    if (!kept.started.isValid())
        kept.started = QDateTime::currentDateTimeUtc();
    if (!run("SELECT 1 FROM runs WHERE id = ?", {kept.id}).next())
        complete(kept);
    // Its rows were measured in several runs, which have their own points in the trends.
    if (!kept.earlier.empty())
        run("UPDATE cases SET value = NULL WHERE run = (SELECT number FROM runs WHERE id = ?)", {kept.id});
    run("UPDATE runs SET note = coalesce(note || '; ', '') || ? WHERE id = ?", {note, kept.id});
}

void History::rename(const QString& id, const QString& project, const QString& name)
{
    run("UPDATE runs SET name = nullif(?, '') WHERE number = ?", {name.simplified(), numberOf(id, project)});
}

void History::remove(const QString& id, const QString& project)
{
    removeRuns("number = ?", {numberOf(id, project)});
}

int History::prune(const QString& project, const QDateTime& before, int keepNewest)
{
    const int removed = removeRuns("number IN (SELECT number FROM runs WHERE ? IN ('', project) ORDER BY started DESC, number DESC "
                                   "LIMIT -1 OFFSET ?) AND started < ? AND note IS NULL AND name IS NULL",
        {project, keepNewest, before.toMSecsSinceEpoch()});
    if (removed > 0)
        run("VACUUM");
    return removed;
}

int History::removeRuns(const QString& condition, const QVariantList& values)
{
    int removed = 0;
    inTransaction([&] {
        QStringList projects;
        for (QSqlQuery rows = run("SELECT DISTINCT project FROM runs"); rows.next();)
            projects << rows.value(0).toString();
        removed = run("DELETE FROM runs WHERE " + condition, values).numRowsAffected();
        run("DELETE FROM series WHERE NOT EXISTS (SELECT 1 FROM cases WHERE series = series.number)");
        if (removed > 0)
            dropUnusedContents(projects);
    });
    return removed;
}

} // namespace gpuci
