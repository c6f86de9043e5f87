#pragma once

#include "core/plan/payload.h"

namespace gpuci {

/// What builds for one device.
struct Toolchain {
    Backend backend = Backend::Cuda;
    QString arch;
    QString deviceUuid; ///< For OpenCL, whose compiler is the device's driver,
    QString deviceVersion; ///< and changes with it.
    bool lineInfo = false; ///< For NVIDIA's tools. It leaves the instructions as they are.
};

/// One run of a compiler on the host: the files of a folder for build.sh.
struct Unit {
    std::vector<remote::File> files;
    const Sources* sources = nullptr;

    /// The same, made into a listing of its device code.
    Unit listing() const;
    /// Follows from all that goes into it.
    QString name() const;
};

/// The harness's sources, which every unit also sees.
const remote::Parcel& harnessParcel();
/// The sh functions of kernels/harness/scripts, as a file for a task to read first.
remote::File harnessScripts();

/// Writes the units that turn a variant's files, unedited, into something that the harness can load.
class UnitWriter {
public:
    UnitWriter(Toolchain toolchain, const Side& side, const Variant& variant, const Parameters& scope);

    /// One of the harness's own files of kernels.
    static Unit builtIn(const Toolchain& toolchain, const QString& header);

    /// Python gpuci includes <algorithm> for every file. It is slow to compile, so only those that may need it get it.
    void includeAlgorithm() { m_algorithm = true; }

    Unit tokens() const;
    /// An entry is a kernel's name, perhaps with template arguments or a parameter list.
    Unit kernels(const QStringList& entries) const;
    Unit library(const QString& entry, const QString& init, const std::vector<size_t>& initPositions) const;
    Unit program(bool link) const;

    /// The flags and defines, for the record.
    QString settings() const;
    /// Compiler output, with the user's own paths in place of ours.
    QString withUserPaths(QString log) const;

private:
    bool forOpenClDevice() const;
    QString suffix() const;
    QString prologue() const;
    QString wholeSource() const;
    QString symbolMarkers() const;
    Unit linked(const QString& make, const QString& main) const;
    Unit unit(const QString& make, const QString& main, const QStringList& libraries = {}) const;

    Toolchain m_toolchain;
    const Variant& m_variant;
    const Sources& m_sources;
    QDir m_folder;
    QStringList m_flags;
    Parameters m_defines;
    bool m_algorithm = false;
};

} // namespace gpuci
