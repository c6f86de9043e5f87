#pragma once

// What a step of GitHub Actions can tell its runner. None of it needs a token.

#include "core/report/findings.h"

namespace gpuci::github {

bool isActions();

/// False if there is no step summary. Throws PublishError.
bool appendSummary(const QByteArray& markdown);

/// Writes results, passed, exit-code, headline and comment-url, if the step has outputs. Throws PublishError.
void appendOutputs(const report::Findings& findings, const QString& commentUrl);

/// Workflow commands for standard output, about the worst rows.
QByteArray annotations(const report::Findings& findings);

/// A valid result on one line, small enough for an environment variable: the worst rows first, and one figure for each process.
QByteArray resultsOutput(const report::Findings& findings);

} // namespace gpuci::github
