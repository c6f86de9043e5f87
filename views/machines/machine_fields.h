#pragma once

// The keys of a target that the machine dialog offers, and how each is shown as text.

#include "core/project/target.h"

namespace gpuci::views {

enum class MachinePage { Machine, Environment, Container, Slurm };

struct MachineField {
    enum class Kind {
        Text,
        File,
        Choice, ///< `hint` lists the values, the default first.
        Words, ///< A list, with commas between its items.
        Lines, ///< A list, with an item to a line.
        Variables, ///< A map, as lines of NAME=VALUE.
    };

    MachinePage page;
    QString key;
    QString label;
    QString hint = {};
    Kind kind = Kind::Text;

    /// The key of the map that holds it, or "" for the target itself.
    QString group() const;
    bool appliesTo(Provider provider) const;

    QString read(const Node& machine) const;
    /// An empty text removes the key. Throws InputError if the text has not the field's form.
    void write(Node& machine, const QString& words) const;
};

/// All but `provider`, in the dialog's order.
const std::vector<MachineField>& machineFields();

Node scalarNode(const QString& key, const QString& value);

} // namespace gpuci::views
