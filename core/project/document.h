#pragma once

#include "core/text/input_error.h"

#include <vector>

namespace gpuci {

/// A YAML value with its aliases and merge keys resolved, which remembers where it was written.
struct Node {
    enum class Kind { Null, Scalar, List, Map };

    Kind kind = Kind::Null;
    QString key = {}; ///< Set on the children of a map.
    QString value = {};
    std::vector<Node> children = {};
    Location where = {};

    const Node* find(const QString& name) const;
    /// Replaces the child with the same key, or adds it.
    void set(Node child);
    void remove(const QString& name);
};

inline constexpr qint64 documentLimitMebibytes = 4;

/// Throws InputError for bad syntax, a duplicate key, or a document beyond the limit.
Node parseYaml(const QByteArray& content, const QString& file);
QString toYaml(const Node& node);

} // namespace gpuci
