#pragma once

#include "core/kernels/build/binding.h"

namespace gpuci {

/// One Python function, model or script, at one point of its matrix.
struct PythonCall {
    const ProjectSnapshot& snapshot;
    const Variant& variant;
    const Parameters& scope;
    QString entry;
    Parameters spec = {}; ///< A GPU MODE benchmark's.
};

/// Its launch, with the buffers of `args` and the request that gpuci_host/request.py reads. A reference gets the `subject`'s
/// buffers too, where its own keys do not say more.
Binding bindPython(const PythonCall& call, const Binding* subject = nullptr);

/// For a subject or a reference that is Python. Only the host can say which buffers they share.
harness::Check bindPythonCheck(
    const CheckSpec& spec, const harness::Launch& subject, const std::optional<harness::Launch>& reference, const Payload& payload);

/// For a problem, which brings its own.
harness::Check problemsCheck();

} // namespace gpuci
