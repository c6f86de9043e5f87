#pragma once

#include "core/kernels/build/binding.h"

namespace gpuci {

/// A reference that is launched alike may name its parameters differently. This gives them the
/// subject's names, by position, where nothing else says what they are.
void adoptNames(Function& reference, const Variant& variant, const Function& subject);

/// Pairs the subject's buffers with the reference's or, without one, with the check's file.
/// Throws InputError if that leaves nothing to compare.
harness::Check bindCheck(
    const CheckSpec& spec, const harness::Launch& subject, const std::optional<harness::Launch>& reference, const Payload& payload);

} // namespace gpuci
