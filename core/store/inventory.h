#pragma once

// Changes to the user's machines.yml. Each reads the file afresh, and keeps its comments. Each
// throws InputError and leaves the file as it was, if the result would not be valid.

#include "core/project/document.h"

namespace gpuci::inventory {

/// The machine as it is written, with every key. `name` is the one that readInventory() gives it.
Node entry(const QString& name);
void add(const std::vector<Node>& machines);
/// Writes the keys in which `after` differs from `before`, so that an edit made elsewhere meanwhile stays.
void change(const QString& name, const Node& before, const Node& after);
void remove(const QString& name);

/// The hosts that an ssh_config and the files it includes name outright, without patterns.
QStringList sshAliases(const QString& configFile);

} // namespace gpuci::inventory
