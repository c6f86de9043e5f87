#pragma once

#include "core/plan/data_file.h"
#include "core/plan/source_tree.h"
#include "core/project/project.h"
#include "core/result/result.h"

#include <QSet>
#include <map>

namespace gpuci {

/// What Python sources import, by top-level names.
struct PythonModules {
    std::map<QString, QString> own; ///< With the folder that holds each.
    QSet<QString> frameworks;
};

/// A kernel's source files with the local headers that they include, or a program's `files`.
struct Sources {
    remote::FileBundle bundle;
    QString root; ///< Where the project's folder lies in the bundle.
    QStringList files; ///< `source` and then `sources`, from the root.
    QStringList includeDirs; ///< From the root.
    QStringList hostIncludeDirs; ///< Absolute ones that gave nothing here, so they are the host's.
    QStringList paths; ///< Of all its files, from the project's folder.
    QStringList absoluteIncludes; ///< These are not sent, so they too are the host's.
    PythonModules modules = {};
};

struct DataFile {
    remote::FileBundle bundle; ///< Holds it as "data".
    DataLayout layout;
};

/// All the files that a project's benchmarks send to a host.
class Payload {
public:
    /// Throws InputError for a missing file, or for more than a benchmark may send.
    Payload(const Project& project, const SourceTree& tree);

    // For BenchmarkKind::addFiles():
    /// Sends the variant's files, and the local headers that they include.
    void addWithHeaders(const Variant& variant, const SourceTree& tree);
    /// Sends the variant's files and folders whole, but for what ignore rules leave out.
    void addWithFolders(const Variant& variant, const Location& where, const SourceTree& tree);
    /// Sends just these files, of which the source is the first.
    void addModules(const Variant& variant, const QStringList& paths, PythonModules modules, const SourceTree& tree);
    void addData(const QString& path, const Location& where, const SourceTree& tree);
    /// Keeps a file that is not sent, such as a golden one. Without `required`, a missing one is left out.
    void addLocal(const QString& path, const std::optional<Location>& required, const SourceTree& tree);

    const QDir& folder() const { return m_folder; }
    /// The clean path from there.
    QString fromFolder(const QString& path) const;

    /// Null if it sends nothing.
    const Sources* findSources(const Variant& variant) const;
    const Sources& sources(const Variant& variant) const { return m_sources.at(keyOf(variant)); }
    const DataFile& data(const QString& path) const { return m_data.at(path); }
    /// A file that stays here, such as a golden one, by the path that the project gives. Null if there is none.
    const remote::File* file(const QString& path) const;
    std::vector<const remote::FileBundle*> bundles() const;

    /// The paths of all that a variant sends: its sources, and its data files.
    QStringList pathsOf(const Variant& variant) const;
    /// As a result keeps them.
    std::vector<StoredFile> storedFiles() const;
    /// Where each lies from the project's folder, and the folders in which a new file would be sent too.
    QStringList paths() const;

private:
    using Key = std::tuple<const BenchmarkKind*, QStringList, QStringList>;

    static Key keyOf(const Variant& variant) { return {variant.kind, variant.files, variant.includeDirs}; }
    void add(const Variant& variant, Sources sources);
    remote::File require(const QString& path, const Location& where, const SourceTree& tree);

    QDir m_folder;
    QString m_projectFile;
    bool m_ordered = false; ///< The order of the files' modification times matters.
    qint64 m_bytes = 0; ///< That the benchmark being added sends.
    std::map<Key, Sources> m_sources;
    std::map<QString, DataFile> m_data;
    std::map<QString, remote::File> m_files;
    QStringList m_folders; ///< Those that are sent whole.
};

QString fileHash(const remote::File& file);

/// Marks the files that git does not manage as private, and takes the targets out of project files.
void keepPrivate(std::vector<StoredFile>& files, const QDir& project);

} // namespace gpuci
