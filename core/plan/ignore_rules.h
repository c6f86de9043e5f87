#pragma once

#include <QRegularExpression>
#include <vector>

namespace gpuci {

/// A regular expression for the paths that a glob names. Only `**` crosses folders.
QString globExpression(const QString& glob);

/// The rules of .gitignore files. They are read here, and not by git, so that they also hold
/// outside a repository and for the files of a baseline.
class IgnoreRules {
public:
    /// Later rules win, so outer folders come first. Paths are absolute and clean.
    void add(const QString& folder, const QByteArray& content);
    /// It does not look at the folders above: whoever walks a tree stays out of an ignored one.
    bool ignores(const QString& path, bool isFolder) const;

private:
    struct Rule {
        QRegularExpression paths;
        bool ignores;
        bool foldersOnly;
    };

    std::vector<Rule> m_rules;
};

} // namespace gpuci
