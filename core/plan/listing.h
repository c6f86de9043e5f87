#pragma once

#include "core/plan/source_tree.h"

namespace gpuci {

/// Paths lead from the project's folder.
struct Listing {
    QStringList files;
    QStringList folders; ///< Those that were looked through.
    QStringList ignored; ///< The files and folders that rules left out.
    std::vector<remote::File> ruleFiles; ///< The .gitignore and .gpuciignore files that had a say.
};

/// The files in a folder, or those that a glob matches, less what ignore rules leave out.
Listing listFiles(const QString& folderOrGlob, const SourceTree& tree, const QDir& project);

} // namespace gpuci
