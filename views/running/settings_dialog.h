#pragma once

#include "views/running/runner.h"

class QDialog;

namespace gpuci::views {

/// Edits what is remembered of how this project's runs measure and judge.
QDialog* settingsDialog(const QString& projectFile, QWidget* parent);

/// Puts that into the order, and gives it a fresh seed.
void applySettings(const QString& projectFile, RunOrder& order);
/// The same as words for the command line.
QStringList settingsAsFlags(const RunOrder& order);

} // namespace gpuci::views
