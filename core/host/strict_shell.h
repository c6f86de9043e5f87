#pragma once

#include <QString>

namespace gpuci {

/// The script, made to fail wherever one of its commands does, unless the script tests that status itself.
/// It stops at the first failure that `set -e` sees, and writes any other to the file $GPUCI_FAILED.
/// `set -o pipefail` would not do: dash lacks it, and it fails `| head`.
QString strictScript(const QString& script);

} // namespace gpuci
