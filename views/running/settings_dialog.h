#pragma once

#include "views/running/run_order.h"

class QDialog;

namespace gpuci::views {

/// Edits what is remembered of how this project's runs measure and judge.
QDialog* settingsDialog(const QString& projectFile, QWidget* parent);

/// Puts that into the order, and gives it a fresh seed.
void applySettings(const QString& projectFile, RunOrder& order);
/// The command that does the same in a terminal, from the project's folder.
QString commandOf(const RunOrder& order);

} // namespace gpuci::views
