#pragma once

#include "core/project/benchmark_reader.h"

#include <map>
#include <span>

namespace gpuci {

// A kind is called from every layer, so its interface names types that lie above this one.
class Executor;
class Loosenings;
class OwnCopies;
class Payload;
class SourceTree;
struct Borrowed;
struct DeviceContext;
struct Project;

/// What a variant names, for following it from one version of a project to the next.
struct Outline {
    QStringList runFiles = {}; ///< The files that hold what is timed.
    QStringList buildFiles = {}; ///< Further code that its build takes.
    QStringList dataFiles = {}; ///< Sent apart from Variant::files.
    QStringList checkFiles = {};
    QStringList hostPaths = {}; ///< Files that it reads on the host without sending them.
    QStringList arguments = {};
    std::map<QString, QString> metrics = {}; ///< How each is read, by its name.
};

/// A kind of benchmark: how its keys are read, what it sends, and what runs it. It has no state.
class BenchmarkKind {
public:
    BenchmarkKind() = default;
    Q_DISABLE_COPY_MOVE(BenchmarkKind)
    virtual ~BenchmarkKind() = default;

    /// Whether a variant with these keys is of this kind.
    virtual bool claims(const Node& keys) const = 0;
    /// Reads its own keys. The variant has its matrix already.
    virtual void read(Fields& fields, const VariantNodes& nodes, Variant& variant) const = 0;
    virtual Outline outline(const Variant& variant) const = 0;
    virtual void addFiles(const Variant& variant, Payload& payload, const SourceTree& tree) const = 0;
    virtual std::unique_ptr<Executor> makeExecutor(DeviceContext& context) const = 0;

    /// False only if the matrix parameter cannot change what is built or run.
    virtual bool uses(const Variant& /*variant*/, const QString& /*parameter*/) const { return true; }
    /// The same, going by its files too.
    virtual bool reads(const Variant& variant, const QString& parameter, const Payload& /*payload*/) const
    {
        return uses(variant, parameter);
    }

    /// Has the variant's output compared with the reference's, which is of this kind. False if it has another reference, or can take none.
    virtual bool checkAgainst(Variant& /*variant*/, const Variant& /*reference*/) const { return false; }
    /// Keeps the variant's own reference at the tuned values of `present`'s trials, where it would follow the variant's.
    virtual void pinReference(Variant& /*variant*/, const Matrix& /*present*/) const { }

    // For comparing two versions of a variant:
    virtual void renameMetric(Variant& /*variant*/, const QString& /*from*/, const QString& /*to*/) const { }
    /// Adds each way in which its own keys let it pass more easily.
    virtual void addLoosenings(const Variant& /*old*/, const Variant& /*now*/, Loosenings& /*found*/) const { }
    /// Leads its absolute paths into the work tree to this version's copy, and notes those that it cannot.
    virtual void redirect(Variant& /*variant*/, Project& /*project*/, const OwnCopies& /*copies*/, Borrowed& /*borrowed*/) const { }
};

/// Listed in core/kinds/. The first that claims a variant gets it.
std::span<const BenchmarkKind* const> kinds();

} // namespace gpuci
