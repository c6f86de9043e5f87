#pragma once

#include <QStringList>
#include <optional>

namespace gpuci::remote {

enum class ContainerRuntime { Docker, Podman, Apptainer };
inline const QStringList containerRuntimeNames{"docker", "podman", "apptainer"};

/// The image in which every step of a job runs.
struct Container {
    QString image;
    QStringList options; ///< More words for the runtime's `run`.
    std::optional<ContainerRuntime> runtime; ///< By default the first that the host has.

    bool operator==(const Container&) const = default;
};

} // namespace gpuci::remote
