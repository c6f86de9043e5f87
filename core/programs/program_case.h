#pragma once

#include "core/executor/case_run.h"
#include "core/host/program_messages.h"
#include "core/programs/settings/program_spec.h"

namespace gpuci {

inline const ProgramSpec& programOf(const CaseRun& run)
{
    return programOf(run.variant());
}

/// Only its matrix values: the device fact CC would override the C compiler's variable.
inline Parameters valuesOf(const CaseRun& run)
{
    Parameters values = run.planned.shown;
    std::erase_if(values, [](const Parameter& parameter) { return parameter.name == "variant"; });
    values.insert(values.end(), run.planned.hidden.begin(), run.planned.hidden.end());
    return values;
}

/// One of its steps, with these matrix values.
inline Command commandOf(const Step& step, const Parameters& values, const CaseRun& run)
{
    Command command{step.command, step.env, step.timeout.value_or(run.timeout)};
    command.env.insert(command.env.end(), values.begin(), values.end());
    return command;
}

} // namespace gpuci
