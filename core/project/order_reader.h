#pragma once

#include "core/project/fields.h"
#include "core/project/target.h"

namespace gpuci {

/// Reads the keys of a cloud target whose name and provider are known. Sets its `order`, or else `unsupported`.
void readOrder(Fields& fields, Target& target, QStringList& warnings);

/// The keys that have an effect with this provider, beside `gpu`.
QStringList orderKeys(Provider provider);

} // namespace gpuci
